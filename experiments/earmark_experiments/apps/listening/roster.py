"""A study's listeners and their answers, as its experimenters see them."""

import re
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from earmark_experiments.apps.listening.answers import AnswerReader
from earmark_experiments.apps.listening.availability import HAS_INVITATION, UNDER_WAY, at_work
from earmark_experiments.apps.listening.models import Answer, Listener
from earmark_experiments.apps.listening.study_audio import study_audio_by_key
from earmark_experiments.apps.stimuli.models import StoredStimulus
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.types.help_text import as_words


def minutes_taken(listener: Listener) -> float | None:
    if listener.state != Listener.State.FINISHED or not (
        listener.joined_at and listener.finished_at
    ):
        return None
    return (listener.finished_at - listener.joined_at).total_seconds() / 60


ROSTER_FILTERS = ("only", "participant", "search")
#: Whom a roster can be narrowed to, with each one's label.
ONLY = {
    "at-work": "At work",
    "dropped-out": "Dropped out",
    "finished": "Finished",
    "flagged": "Flagged",
    "excluded": "Excluded",
}


def roster(
    study: Study, *, only: str = "", participant: str = "", search: str = ""
) -> QuerySet[Listener]:
    """Listeners with `answered`, and with `status`, which tells drop-outs from those at work.

    `search` is a listener's number, as in 7 or L007, or any part of a participant id.
    """
    answers = Answer.objects.filter(listener=OuterRef("pk")).values("listener")
    narrowing = {
        "at-work": at_work(study) & Q(state=Listener.State.LISTENING),
        "dropped-out": UNDER_WAY & ~at_work(study),
        "finished": Q(state=Listener.State.FINISHED),
        "flagged": ~Q(flags=[]),
        "excluded": Q(excluded=True),
    }
    found = Q(participant__icontains=search.replace("\0", ""))
    if number := re.fullmatch(r"[Ll]?\s*([0-9]{1,9})", search):
        # A short number is part of most panels' ids.
        found = Q(number=int(number[1])) | (found if len(search) > 3 else Q(participant=search))
    chosen = study.listeners.filter(
        narrowing.get(only, Q()), found, participant__contains=participant.replace("\0", "")
    )
    return chosen.select_related("trial_list").annotate(
        answered=Coalesce(Subquery(answers.annotate(n=Count("position")).values("n")), 0),
        status=Case(
            When(UNDER_WAY & ~at_work(study), then=Value("dropped-out")), default=F("state")
        ),
    )


class AnswerDetail(NamedTuple):
    position: int
    part: str
    role: str
    expected: str
    clips: list[StoredStimulus]
    #: `answer`, and whatever was asked beside it.
    content: dict[str, Any]
    rt_ms: float | None

    @property
    def text(self) -> str:
        beside = {name: value for name, value in self.content.items() if name != "answer"}
        return "; ".join(filter(None, map(as_words, [self.content.get("answer"), beside])))


def answers_of(study: Study, listener: Listener) -> list[AnswerDetail]:
    stimuli = study_audio_by_key(study.key).stimuli
    answered = AnswerReader(study.protocol, stimuli).responses(listener)
    heard = {clip.file for step, *_ in answered for clip in step.trial.stimuli}
    clips = {clip.file: clip for clip in study.stimuli.filter(file__in=heard)}
    return [
        AnswerDetail(
            step.position,
            step.part,
            step.trial.role,
            step.trial.expected,
            [clips[clip.file] for clip in step.trial.stimuli],
            answer | ({"comment": comment} if comment else {}),
            rt_ms,
        )
        for step, answer, rt_ms, *_, comment in answered
    ]


def invited_listeners(study: Study) -> QuerySet[Listener]:
    return study.listeners.filter(HAS_INVITATION)


def listener_named(listeners: QuerySet[Listener], name: str) -> Listener | None:
    """By a participant's id, or else as in L007."""
    by_id = listeners.exclude(participant="").filter(participant=name).first()
    return by_id or next((one for one in listeners if str(one) == name), None)
