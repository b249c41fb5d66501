"""What every endpoint shares: tokens, roles and pages."""

from typing import Any, ClassVar

from django.contrib.auth.models import User
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication, TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, ValidationError
from rest_framework.generics import GenericAPIView
from rest_framework.mixins import ListModelMixin
from rest_framework.pagination import PageNumberPagination
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from earmark_analysis.errors import suggestion
from earmark_experiments.apps.accounts.access import Access, access_to, experimenter
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.accounts.tokens import holder_of
from earmark_experiments.web.parsing import FormParser, JSONParser, MultiPartParser


class PersonalToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := holder_of(key):
            return user, None
        raise AuthenticationFailed("This token is unknown or revoked.")


class PersonalTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = PersonalToken
    name = "personalToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


class Shape(serializers.Serializer[Any]):
    """A request or a reply. A misspelt key is an error."""

    def to_internal_value(self, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in self.fields:
                raise ValidationError(
                    {key: f"there is no such key. {suggestion(key, self.fields)}"}
                )
        return super().to_internal_value(data)


class Endpoint(GenericAPIView[Any]):
    """For any experimenter."""

    authentication_classes = (PersonalToken, SessionAuthentication)
    parser_classes = (JSONParser, FormParser, MultiPartParser)
    pagination_class: Any = Pages
    metadata_class = None
    default_response_headers = {"Cache-Control": "no-store"}

    @property
    def user(self) -> User:
        return experimenter(self.request)

    def asked(self, shape: type[Shape]) -> dict[str, Any]:
        request = shape(data=self.request.data)
        request.is_valid(raise_exception=True)
        return dict(request.validated_data)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Replies are JSON or files, whatever the request says that it accepts."""
        return super().perform_content_negotiation(request, force=True)


class StudyEndpoint(Endpoint):
    """For the members of the study that the path names."""

    reads: ClassVar[Role] = Role.VIEWER
    writes: ClassVar[Role] = Role.EDITOR
    access: Access

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        needed = self.reads if request.method in SAFE_METHODS else self.writes
        self.access = access_to(self.user, kwargs["slug"], needed)

    @property
    def study(self) -> Study:
        return self.access.study


class Listing(ListModelMixin, Endpoint):
    """Answers GET with a page of `rows`, each in the shape of `serializer_class`."""

    def rows(self) -> Any:
        raise NotImplementedError

    def get(self, request: Request, **path: Any) -> Response:
        page = self.paginate_queryset(self.rows())
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class JobReply(Shape):
    state = serializers.ChoiceField(["waiting", "running", "done", "failed"])
    share_done = serializers.FloatField()
    doing = serializers.CharField()
    error = serializers.CharField()


#: A download, for the schema.
FILE = {(200, "application/octet-stream"): bytes}
