from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache

from earmark_experiments.studies.models import Study


@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Study.objects.exists()
    except (DatabaseError, InterfaceError):
        return JsonResponse({"database": "down"}, status=503)
    return JsonResponse({"database": "up"})
