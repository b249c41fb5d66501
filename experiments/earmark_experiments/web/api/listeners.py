"""A study's listeners as its experimenters see them."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.listening.models import Listener
from earmark_experiments.apps.listening.roster import (
    ONLY,
    ROSTER_FILTERS,
    answers_of,
    invited_listeners,
    roster,
)
from earmark_experiments.services.listening import outcomes
from earmark_experiments.services.listening.invitations import cancel_invitation, invite
from earmark_experiments.web.api.base import Listing, Shape, StudyEndpoint
from earmark_experiments.web.links import invitation_path, public_link
from earmark_experiments.web.listeners.api import JoinView

_join = JoinView.as_view()


class ListenerReply(Shape):
    number = serializers.IntegerField()
    listener = serializers.CharField(source="__str__", help_text="As in the exports.")
    participant = serializers.CharField()
    group = serializers.CharField(source="trial_list.group")
    list = serializers.IntegerField(source="trial_list.number")
    state = serializers.CharField(source="status", help_text="Its state, or `dropped-out`.")
    answered = serializers.IntegerField()
    total = serializers.IntegerField(source="trial_list.length")
    excluded = serializers.BooleanField()
    outcome = serializers.CharField(help_text="As in listeners.csv.")
    reason = serializers.CharField()
    flags = serializers.ListField(child=serializers.CharField(), source="flag_texts")
    attributes = serializers.DictField()
    code = serializers.CharField(help_text="The completion code that they were given.")
    joined_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)


class AnswerDetailReply(Shape):
    position = serializers.IntegerField()
    part = serializers.CharField()
    role = serializers.CharField()
    expected = serializers.CharField()
    files = serializers.ListField(child=serializers.CharField(), source="clips")
    content = serializers.DictField()
    rt_ms = serializers.FloatField(allow_null=True)


class Reason(Shape):
    reason = serializers.CharField()


class Invitees(Shape):
    names = serializers.ListField(child=serializers.CharField())


class InvitationReply(Shape):
    number = serializers.IntegerField()
    participant = serializers.CharField()
    link = serializers.SerializerMethodField()

    def get_link(self, listener: Listener) -> str:
        return public_link(self.context["request"], invitation_path(listener))


@extend_schema(
    parameters=[
        OpenApiParameter("only", enum=list(ONLY)),
        OpenApiParameter("search", description="A listener's number, or any part of an id."),
        OpenApiParameter("participant", description="Any part of an id."),
    ]
)
class Listeners(Listing, StudyEndpoint):
    """The study's listeners."""

    serializer_class = ListenerReply

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        return (_join if request.method == "POST" else super().dispatch)(request, *args, **kwargs)

    def rows(self) -> Any:
        asked = {name: self.request.query_params.get(name, "") for name in ROSTER_FILTERS}
        return roster(self.study, **asked)


class ListenerEndpoint(StudyEndpoint):
    serializer_class: Any = ListenerReply

    def listener(self) -> Listener:
        return get_object_or_404(roster(self.study), number=self.kwargs["number"])


class OneListener(ListenerEndpoint):
    def get(self, request: Request, slug: str, number: int) -> Response:
        """One listener."""
        return Response(ListenerReply(self.listener()).data)

    def delete(self, request: Request, slug: str, number: int) -> Response:
        """Erase their answers and their id, for good."""
        outcomes.erase(self.listener(), self.access.by)
        return Response(status=204)


class Answers(Listing, ListenerEndpoint):
    """One listener's answers, in the order of their list."""

    serializer_class = AnswerDetailReply

    def rows(self) -> Any:
        return answers_of(self.study, self.listener())


class Exclusion(ListenerEndpoint):
    @extend_schema(request=Reason)
    def put(self, request: Request, slug: str, number: int) -> Response:
        """Leave the listener out of the analysis."""
        outcomes.exclude(self.listener(), self.asked(Reason)["reason"], self.access.by)
        return Response(ListenerReply(self.listener()).data)

    def delete(self, request: Request, slug: str, number: int) -> Response:
        """Restore the listener."""
        outcomes.restore(self.listener(), self.access.by)
        return Response(status=204)


class Invitations(Listing, StudyEndpoint):
    """Personal links. Whoever has one can answer as that listener."""

    reads = Role.EDITOR
    serializer_class = InvitationReply

    def rows(self) -> Any:
        return invited_listeners(self.study)

    @extend_schema(request=Invitees, responses={201: dict})
    def post(self, request: Request, slug: str) -> Response:
        """Reserve a list for each name. The reply's `results` are their invitations."""
        names = self.asked(Invitees)["names"]
        invited = invite(self.study, names, self.access.by)
        return Response({"results": self.get_serializer(invited, many=True).data}, 201)


class OneInvitation(ListenerEndpoint):
    def delete(self, request: Request, slug: str, number: int) -> Response:
        """Cancel it. The link stops working, its list is free, and any answers stay."""
        cancel_invitation(self.listener(), self.access.by)
        return Response(status=204)
