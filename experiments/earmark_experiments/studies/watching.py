"""How far a study has come, in a number of queries that does not grow with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from earmark_analysis.errors import InputError, listing
from earmark_experiments.forms.words import as_words
from earmark_experiments.listening.given import answered_steps
from earmark_experiments.listening.joining import invite
from earmark_experiments.listening.library import library_by_key
from earmark_experiments.listening.models import Answer, Listener, TrialList
from earmark_experiments.listening.places import FINISHED, UNDER_WAY, at_work, tally
from earmark_experiments.stimuli.models import StoredStimulus
from earmark_experiments.studies.models import Study


@dataclass(frozen=True)
class Headway:
    lists: int
    lists_finished: int
    #: Those who hold a list, and have not begun it.
    invited: int
    at_work: int
    dropped_out: int
    excluded: int
    flagged: int
    answers: int
    #: Of those who finished.
    median_minutes: float | None


def headway(study: Study) -> Headway:
    listeners = list(study.listeners.all())
    minutes = [taken for one in listeners if (taken := minutes_taken(one)) is not None]
    counts = tally(study)
    invited = sum(one.state == Listener.State.INVITED and not one.excluded for one in listeners)
    return Headway(
        lists=counts.lists,
        lists_finished=counts.lists_finished,
        invited=invited,
        at_work=counts.at_work - invited,
        dropped_out=counts.dropped_out,
        excluded=sum(one.excluded for one in listeners),
        flagged=sum(bool(one.flags) for one in listeners),
        answers=Answer.objects.filter(listener__study=study).count(),
        median_minutes=median(minutes) if minutes else None,
    )


def minutes_taken(listener: Listener) -> float | None:
    if listener.state != Listener.State.FINISHED or not (
        listener.joined_at and listener.finished_at
    ):
        return None
    return (listener.finished_at - listener.joined_at).total_seconds() / 60


def roster(study: Study, *, only: str = "", participant: str = "") -> QuerySet[Listener]:
    """Listeners with `answered`, and with `standing`, which tells drop-outs from those at work."""
    answers = Answer.objects.filter(listener=OuterRef("pk")).values("listener")
    chosen = study.listeners.filter(
        {"flagged": ~Q(flags=[]), "excluded": Q(excluded=True)}.get(only, Q()),
        participant__contains=participant.replace("\0", ""),
    )
    return chosen.select_related("trial_list").annotate(
        answered=Coalesce(Subquery(answers.annotate(n=Count("position")).values("n")), 0),
        standing=Case(
            When(UNDER_WAY & ~at_work(study), then=Value("dropped-out")), default=F("state")
        ),
    )


class GivenAnswer(NamedTuple):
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


def answers_of(study: Study, listener: Listener) -> list[GivenAnswer]:
    stimuli = library_by_key(study.key).stimuli
    answered = list(answered_steps(listener, study.protocol, stimuli, "rt_ms"))
    heard = {clip.file for step, *_ in answered for clip in step.trial.stimuli}
    clips = {clip.file: clip for clip in study.stimuli.filter(file__in=heard)}
    return [
        GivenAnswer(
            step.position,
            step.part,
            step.trial.role,
            step.trial.expected,
            [clips[clip.file] for clip in step.trial.stimuli],
            content,
            rt_ms,
        )
        for step, content, rt_ms in answered
    ]


def invitations(study: Study) -> QuerySet[Listener]:
    return study.listeners.filter(invited=True).exclude(return_key="")


def invite_listeners(study: Study, names: Sequence[str], by: str) -> list[Listener]:
    if not names:
        raise InputError("Give a name for each listener to invite.")
    invited = invite(study, names)
    study.events.create(by=by, text=f"Invited {listing(invited)}.")
    return invited


def with_list_counts(studies: QuerySet[Study]) -> QuerySet[Study]:
    """Adds `list_count` and `finished_count`."""
    finishers = Listener.objects.filter(FINISHED, study=OuterRef("pk")).values("study")
    finished = finishers.annotate(n=Count("trial_list", distinct=True)).values("n")
    # A join to the lists would count the finishers again for every list.
    lists = TrialList.objects.filter(study=OuterRef("pk")).values("study")
    return studies.annotate(
        list_count=Coalesce(Subquery(lists.annotate(n=Count("pk")).values("n")), 0),
        finished_count=Coalesce(Subquery(finished), 0),
    )
