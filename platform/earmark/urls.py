from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularJSONAPIView

from earmark import api_errors, health

admin.site.site_header = admin.site.site_title = "Earmark"
admin.site.site_url = None

urlpatterns = [
    path("", include("earmark_experiments.listening.urls")),
    path("", RedirectView.as_view(url="/admin/")),
    path("healthz", health.healthz),
    path("admin/", include("earmark_experiments.admin.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", include("earmark_experiments.api.urls")),
    path("api/v1/schema", SpectacularJSONAPIView.as_view()),
]

handler404 = api_errors.not_found
handler500 = api_errors.server_error
