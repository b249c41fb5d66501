"""A study goes from draft to open to closed, and may be paused or reopened."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from django.contrib.auth.models import User
from django.utils import timezone

from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.progress import Progress, unwatched
from earmark_experiments.apps.accounts.access import visible_studies
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.listening.availability import FINISHED, is_complete, tally
from earmark_experiments.apps.listening.drawing import DrawnLists, drawn
from earmark_experiments.apps.stimuli.loudness import refuse_uneven_loudness
from earmark_experiments.apps.stimuli.models import StoredStimulus, pictures_among
from earmark_experiments.apps.stimuli.versions import make_versions
from earmark_experiments.apps.stopping.models import keep_look, next_look, plan_looks, stopping_of
from earmark_experiments.apps.studies.locking import locked, require_state, require_unchanged
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.protocol.planning.stopping import lists_at_looks
from earmark_experiments.protocol.review.dead_ends import refuse_dead_ends
from earmark_experiments.protocol.review.pictures import lost_pictures
from earmark_experiments.protocol.rounds.cascade import checked_plan, numbered_after
from earmark_experiments.services.reports.status import request_report
from earmark_experiments.services.screening import screen_finishers
from earmark_experiments.services.studies.dealing import all_lists
from earmark_experiments.services.studies.readiness import require_ready
from earmark_experiments.services.studies.top_up import require_no_looks_under_way, top_up

#: The kind of job that opens a large study, or adds listeners to it.
LISTS_JOB = "lists"


class Opening(NamedTuple):
    lists: DrawnLists
    #: How many of them are finished at each look, if the study may stop early.
    looks: list[int]


@contextmanager
def prepared_opening(
    study: Study, clips: Sequence[StoredStimulus], progress: Progress | None
) -> Iterator[Opening]:
    """Check that the study may open, and draw its lists. Only `open_with` keeps them."""
    refuse_dead_ends(study.protocol)
    stimuli = [clip.as_stimulus(study.attributes) for clip in clips]
    if lost := lost_pictures(study.protocol, stimuli, pictures_among(clips)):
        raise InputError(lost)
    plan = checked_plan(study.protocol, stimuli)
    refuse_uneven_loudness(study.protocol, stimuli, clips)
    planned = all_lists(plan, study.protocol.listeners, progress)
    make_versions(study.protocol, stimuli, clips)
    looks = lists_at_looks(plan, study.protocol.listeners) if study.protocol.stop_early else []
    with drawn(planned, study.protocol, stimuli) as lists:
        yield Opening(lists, looks)


def open_with(study: Study, opening: Opening, by: str) -> None:
    """Open a locked draft. From here on, its protocol is frozen."""
    _require_earlier_studies(study, by)
    _give(opening.lists, study)
    plan_looks(study, opening.looks)
    study.state, study.opened_at = Study.State.OPEN, timezone.now()
    parts = map(study.protocol.as_analyzed, study.protocol.listening_parts.values())
    study.plans_at_opening = {part.name: part.planned_options() for part in parts}
    study.save()
    text = f"Opened, with {opening.lists.count:,} lists."
    if opening.looks:
        text += f" The first look comes after {opening.looks[0]:,}, and the rest are held back."
    study.log(Event.Kind.OPENED, text, by)


def _give(lists: DrawnLists, study: Study) -> None:
    lists.give_to(study)
    study.jobs.filter(kind=LISTS_JOB, state=Job.State.FAILED).delete()


def _require_earlier_studies(study: Study, by: str) -> None:
    """A misspelt slug would keep nobody out, and a stranger's would tell who took part in it."""
    opener = User.objects.filter(username=by).first()
    studies = visible_studies(opener) if opener else Study.objects.all()
    known = list(studies.exclude(pk=study.pk).values_list("slug", flat=True))
    for key in ("not_after", "only_after"):
        for slug in getattr(study.protocol, key):
            if slug not in known:
                raise InputError(f"{key}: there is no study '{slug}'. {suggestion(slug, known)}")


def open_study(draft: Study, by: str = "", *, progress: Progress | None = unwatched) -> None:
    """For `progress`, see `all_lists`."""
    require_state(draft, Study.State.DRAFT, "opened")
    require_ready(draft)
    clips = list(draft.stimuli.all())
    with prepared_opening(draft, clips, progress) as opening, locked(draft.pk) as study:
        require_state(study, Study.State.DRAFT, "opened")
        require_unchanged(study, draft)
        require_ready(study)
        open_with(study, opening, by)


def close_study(study: Study, by: str = "") -> None:
    """Stop new listeners, and queue the report. Closing twice is the same as closing once."""
    with locked(study.pk) as current:
        if current.state != Study.State.CLOSED:
            if current.state != Study.State.PAUSED:
                require_state(current, Study.State.OPEN, "closed")
            close_locked(current, by, "Closed.")


def pause_study(study: Study, by: str = "") -> None:
    """Turn new listeners away for now. Those under way go on, and no report is written."""
    with locked(study.pk) as current:
        require_state(current, Study.State.OPEN, "paused")
        current.state = Study.State.PAUSED
        current.save(update_fields=["state"])
        current.log(Event.Kind.PAUSED, "Paused.", by)


def reopen_study(study: Study, by: str = "") -> None:
    """Take listeners again, after a pause or after closing."""
    with locked(study.pk) as current:
        if current.state != Study.State.PAUSED:
            require_state(current, Study.State.CLOSED, "reopened")
            if is_complete(current):
                raise InputError("Every list is finished. Add listeners, which reopens the study.")
        _reopen(current, by)


def _reopen(study: Study, by: str) -> None:
    was_closed = study.state == Study.State.CLOSED
    study.state, study.closed_at = Study.State.OPEN, None
    study.save(update_fields=["state", "closed_at"])
    if was_closed:
        _keep_look_between(study)
        # Collecting more after seeing a report bears on its p-values, so the next one says so.
        study.log(Event.Kind.REOPENED, "Reopened after closing.", by, reported=True)
    else:
        study.log(Event.Kind.RESUMED, "Resumed.", by)


def _keep_look_between(study: Study) -> None:
    """The report of a study that was closed between two looks has spent its part of the 5%."""
    if stopping := stopping_of(study):
        listeners = study.listeners.filter(FINISHED).count()
        look = stopping.look_between(tally(study).lists_finished, listeners)
        # One that was due is about to be taken, on the same answers.
        if look and not look.planned:
            keep_look(study, look)


def close_complete_studies() -> None:
    for study in Study.objects.filter(state=Study.State.OPEN, preview_of=None):
        if is_complete(study):
            # Its exclusions free lists, and then the study stays open.
            screen_finishers(study)
            with locked(study.pk) as current:
                if current.state == Study.State.OPEN and is_complete(current):
                    close_locked(current, "", "Closed by itself: every list is finished.")


def close_locked(study: Study, by: str, text: str) -> None:
    study.state, study.closed_at = Study.State.CLOSED, timezone.now()
    study.save(update_fields=["state", "closed_at"])
    study.log(Event.Kind.CLOSED, text, by)
    request_report(study)


def add_listeners(
    study: Study,
    wanted: int,
    by: str = "",
    *,
    exact: bool = False,
    progress: Progress | None = unwatched,
) -> int:
    """Add to each group the lists that `top_up` foretells. Returns how many.

    A closed study reopens, and a paused one stays paused. For `progress`, see `all_lists`.
    """
    more = top_up(study, wanted, exact=exact)
    before, after = study.protocol.listeners, more.total
    new = islice(all_lists(more.plan, after, progress), before * len(more.plan.groups), None)
    numbered = numbered_after(study.lists.count(), new)
    with drawn(numbered, study.protocol, more.stimuli) as lists, locked(study.pk) as current:
        require_unchanged(current, study)
        require_no_looks_under_way(current)
        if next_look(current):
            plan_looks(current, lists_at_looks(more.plan, after))
        if current.state == Study.State.CLOSED:
            _reopen(current, by)
        _give(lists, current)
        revised = current.protocol.model_copy(update={"listeners": after})
        current.protocol_json = revised.model_dump_json()
        current.save(update_fields=["protocol_json"])
        text = f"The number of listeners wanted rose from {before} to {after}."
        current.log(Event.Kind.LISTENERS_ADDED, text, by, reported=True)
    return after - before
