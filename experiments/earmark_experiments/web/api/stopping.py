"""The looks of a study that may stop early."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from earmark_experiments.services.stopping.status import stopping_status
from earmark_experiments.web.api.base import Shape, StudyEndpoint


class VerdictReply(Shape):
    comparison = serializers.CharField()
    verdict = serializers.CharField()
    settled = serializers.BooleanField()


class LookReply(Shape):
    lists = serializers.IntegerField()
    listeners = serializers.IntegerField()
    share = serializers.FloatField(allow_null=True, help_text="Of the whole study's information.")
    verdicts = VerdictReply(many=True)
    note = serializers.CharField(help_text="Why it has no verdicts, if so.")


class LooksReply(Shape):
    taken = LookReply(many=True)
    to_come = serializers.ListField(
        child=serializers.IntegerField(), help_text="How many lists are finished at each."
    )
    is_due = serializers.BooleanField(help_text="Whether the next look's lists are all finished.")
    held_back = serializers.IntegerField(help_text="The lists that wait for the next look.")
    stopped_early = serializers.BooleanField()


class Looks(StudyEndpoint):
    serializer_class = LooksReply

    def get(self, request: Request, slug: str) -> Response:
        """The looks that `stop_early` has taken, and those to come."""
        return Response(LooksReply(stopping_status(self.study)).data)
