from django.http import HttpResponse
from django.urls import path
from rest_framework import authentication, permissions, routers, serializers, viewsets

from benchmarks.stock_drf.models import Answer


class AnswerSerializer(serializers.ModelSerializer):
    listener = serializers.HiddenField(default=serializers.CurrentUserDefault())

    class Meta:
        model = Answer
        fields = ["listener", "step", "answer", "rt_ms", "plays"]


class AnswerViewSet(viewsets.ModelViewSet):
    authentication_classes = [authentication.TokenAuthentication]
    permission_classes = [permissions.IsAuthenticated]
    queryset = Answer.objects.all()
    serializer_class = AnswerSerializer


router = routers.SimpleRouter()
router.register("answers", AnswerViewSet)
urlpatterns = [*router.urls, path("healthz", lambda request: HttpResponse())]
