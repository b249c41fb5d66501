"""Members, the log, and tokens."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.studies.log import FILTERS, filtered
from earmark_experiments.services.accounts.sharing import share, unshare
from earmark_experiments.services.accounts.tokens import revoke_token
from earmark_experiments.web.api.base import Endpoint, Listing, Shape, StudyEndpoint


class MemberShape(Shape):
    username = serializers.CharField(source="user.username", read_only=True)
    role = serializers.ChoiceField(Role.values)


class EventReply(Shape):
    at = serializers.DateTimeField()
    by = serializers.CharField(help_text="Empty for the command line, and for Earmark itself.")
    kind = serializers.CharField(help_text="Such as `opened` or `exported`. The text may change.")
    text = serializers.CharField()
    reported = serializers.BooleanField(help_text="Whether the report mentions it.")


class TokenReply(Shape):
    id = serializers.IntegerField()
    name = serializers.CharField()
    created_at = serializers.DateTimeField()


class Members(Listing, StudyEndpoint):
    """Who has a role in the study."""

    serializer_class = MemberShape

    def rows(self) -> Any:
        return self.study.members.select_related("user")


class OneMember(StudyEndpoint):
    writes = Role.OWNER
    serializer_class = MemberShape

    def put(self, request: Request, slug: str, username: str) -> Response:
        """Give an account a role."""
        role = self.asked(MemberShape)["role"]
        share(self.study, username, role, self.access.by)
        return Response({"username": username, "role": role})

    def delete(self, request: Request, slug: str, username: str) -> Response:
        """Take it away."""
        unshare(self.study, username, self.access.by)
        return Response(status=204)


@extend_schema(parameters=[OpenApiParameter(name) for name in FILTERS])
class Log(Listing, StudyEndpoint):
    """Who did what, the oldest first."""

    serializer_class = EventReply

    def rows(self) -> Any:
        return filtered(self.study.events.all(), self.request.query_params.dict())


class Tokens(Listing):
    """Your tokens. The API makes none, so that a stolen one cannot make another."""

    serializer_class = TokenReply

    def rows(self) -> Any:
        return self.user.api_tokens.all()


class OneToken(Endpoint):
    serializer_class = TokenReply

    def delete(self, request: Request, id: int) -> Response:
        """Revoke it."""
        revoke_token(get_object_or_404(self.user.api_tokens, pk=id), self.user.username)
        return Response(status=204)
