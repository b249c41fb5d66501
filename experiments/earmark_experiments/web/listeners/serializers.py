"""The shapes of the listener API's requests and replies."""

import re
from typing import Any

from rest_framework import serializers

from earmark_experiments.protocol.types.refusals import RefusedError

_PLACEHOLDER = re.compile(r"\{.*\}|%[A-Za-z_]{3,}%")
#: MTurk's assignmentId for a worker who is only previewing.
_HIT_NOT_ACCEPTED = "ASSIGNMENT_ID_NOT_AVAILABLE"


class ArrivalRequest(serializers.Serializer[Any]):
    participant = serializers.CharField(
        max_length=200, allow_blank=True, allow_null=True, default=""
    )
    invitation = serializers.CharField(max_length=64, allow_blank=True, default="")
    join_key = serializers.CharField(
        min_length=24,
        max_length=64,
        allow_blank=True,
        default="",
        help_text="A random secret. A join repeated with it gives the same listener.",
    )
    parameters = serializers.DictField(
        child=serializers.CharField(max_length=200, allow_blank=True),
        default=dict,
        help_text="The link's parameters. Only those that the study's panel keeps are stored.",
    )

    def validate_participant(self, participant: str | None) -> str:
        if participant and _PLACEHOLDER.search(participant):
            raise serializers.ValidationError(
                "The link holds a placeholder instead of a participant id. Open the study from "
                "the panel's own page."
            )
        return participant or ""

    def validate_parameters(self, parameters: dict[str, str]) -> dict[str, str]:
        if _HIT_NOT_ACCEPTED in parameters.values():
            raise RefusedError(400, "no_participant", "Accept the HIT, and then open the study.")
        return {key: value for key, value in parameters.items() if not _PLACEHOLDER.search(value)}


class ArrivalReply(serializers.Serializer[Any]):
    token = serializers.CharField(allow_null=True, help_text="Null for a newcomer.")


class JoinRequest(ArrivalRequest):
    consent = serializers.BooleanField()
    consent_version = serializers.CharField(
        max_length=64,
        allow_blank=True,
        default="",
        help_text="From the page. The join is refused if the consent text has changed since.",
    )

    def validate_consent(self, consent: bool) -> bool:
        if not consent:
            raise serializers.ValidationError("Taking part needs consent.")
        return consent


class JoinReply(serializers.Serializer[Any]):
    token = serializers.CharField()


class StepReply(serializers.Serializer[Any]):
    id = serializers.CharField()
    position = serializers.IntegerField()
    paradigm = serializers.CharField()
    part = serializers.IntegerField(help_text="A key of `parts`.")
    audio = serializers.ListField(child=serializers.CharField())
    question = serializers.CharField(required=False, help_text="Asked in place of the part's.")
    further_questions = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text="The part's other questions, such as a follow-up, each as this step asks it.",
    )
    text = serializers.CharField(required=False, help_text="Shown with the clip.")
    labels = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Its own, in the order to show."
    )
    practice = serializers.BooleanField(required=False)
    expected = serializers.CharField(required=False, help_text="The right answer, for feedback.")
    spellings = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text="Accepted spellings of an expected transcript's words, with their standard ones.",
    )


class StatusReply(serializers.Serializer[Any]):
    state = serializers.ChoiceField(["listening", "finished", "screened-out", "withdrawn"])
    steps = StepReply(many=True)
    parts = serializers.DictField(help_text="The question and choices of each part in `steps`.")
    answered = serializers.IntegerField()
    total = serializers.IntegerField()
    completion_code = serializers.CharField(allow_null=True)
    return_url = serializers.CharField(allow_null=True)


class AnswerRequest(serializers.Serializer[Any]):
    """For the schema alone. Each paradigm checks its own answers."""

    answer = serializers.JSONField()
    confidence = serializers.IntegerField(required=False)
    follow_up = serializers.CharField(required=False)
    comment = serializers.CharField(required=False, help_text="Where the part takes one.")
    order = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Of several scales, as shown."
    )
    missed = serializers.BooleanField(required=False, help_text="True if the deadline passed.")
    rt_ms = serializers.FloatField(required=False, min_value=0)
    plays = serializers.ListField(child=serializers.IntegerField(min_value=0), required=False)


class AnswerReply(serializers.Serializer[Any]):
    stored = serializers.BooleanField()


class ErrorReply(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()
