"""A study goes from draft to open to closed."""

import math
from collections.abc import Sequence
from itertools import islice

from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_experiments.listening.lists import PackedList, pack_lists, save_lists
from earmark_experiments.listening.places import is_complete
from earmark_experiments.planning.plan import Plan
from earmark_experiments.protocol.study import MOST_LISTENERS
from earmark_experiments.results.reports import request_report
from earmark_experiments.stimuli.levels import refuse_uneven_loudness
from earmark_experiments.stimuli.models import StoredStimulus
from earmark_experiments.studies.locking import locked
from earmark_experiments.studies.models import Study


def prepare_opening(study: Study, clips: Sequence[StoredStimulus]) -> list[PackedList]:
    """Check that the study may open, and draw its lists. Stores nothing."""
    stimuli = [clip.as_stimulus(study.attributes) for clip in clips]
    levels = {s: c.loudness for s, c in zip(stimuli, clips, strict=True) if c.loudness is not None}
    plan = Plan(study.protocol, stimuli)
    refuse_uneven_loudness(study.protocol, levels)
    return pack_lists(plan.lists(study.protocol.listeners), study.protocol, stimuli)


def open_with(study: Study, lists: list[PackedList], by: str) -> None:
    """Open a locked draft. From here on, its protocol is frozen."""
    save_lists(study, lists)
    study.state, study.opened_at = Study.State.OPEN, timezone.now()
    study.save()
    study.events.create(by=by, text=f"Opened, with {len(lists):,} lists.")


def open_study(draft: Study, by: str = "") -> None:
    _require(draft, Study.State.DRAFT, "opened")
    lists = prepare_opening(draft, list(draft.stimuli.all()))
    with locked(draft.pk) as study:
        _require(study, Study.State.DRAFT, "opened")
        _require_unchanged(study, draft)
        open_with(study, lists, by)


def close_study(study: Study, by: str = "") -> None:
    """Stop new listeners, and queue the report. Closing twice is the same as closing once."""
    with locked(study.pk) as current:
        if current.state != Study.State.CLOSED:
            _require(current, Study.State.OPEN, "closed")
            _close(current, by, "Closed.")


def close_complete_studies() -> None:
    for study in Study.objects.filter(state=Study.State.OPEN):
        if is_complete(study):
            with locked(study.pk) as current:
                if current.state == Study.State.OPEN and is_complete(current):
                    _close(current, "", "Closed by itself: every list is finished.")


def _close(study: Study, by: str, text: str) -> None:
    study.state, study.closed_at = Study.State.CLOSED, timezone.now()
    study.save(update_fields=["state", "closed_at"])
    study.events.create(by=by, text=text)
    request_report(study)


def add_listeners(study: Study, wanted: int, by: str = "") -> int:
    """Add at least `wanted` lists to each group, up to whole balanced sets. Returns how many."""
    _require(study, Study.State.OPEN, "given more listeners")
    stimuli = study.read_stimuli()
    plan = Plan(study.protocol, stimuli)
    before = study.protocol.listeners
    after = math.ceil((before + wanted) / plan.set_size) * plan.set_size
    if wanted < 1 or after > MOST_LISTENERS:
        raise InputError(f"Add at least 1 listener, for at most {MOST_LISTENERS:,} in all.")
    new = islice(plan.lists(after), before * len(plan.groups), None)
    lists = pack_lists(new, study.protocol, stimuli)
    with locked(study.pk) as current:
        _require(current, Study.State.OPEN, "given more listeners")
        _require_unchanged(current, study)
        save_lists(current, lists)
        revised = current.protocol.model_copy(update={"listeners": after})
        current.protocol_json = revised.model_dump_json()
        current.save(update_fields=["protocol_json"])
        text = f"The number of listeners wanted rose from {before} to {after}."
        current.events.create(by=by, text=text, reported=True)
    return after - before


def _require(study: Study, state: Study.State, action: str) -> None:
    if study.state != state:
        raise InputError(
            f"'{study.slug}' cannot be {action}: its state is {study.state}, not {state.value}."
        )


def _require_unchanged(current: Study, seen: Study) -> None:
    if (current.key, current.protocol_json) != (seen.key, seen.protocol_json):
        raise InputError(f"Someone else changed '{current.slug}' just now. Try again.")
