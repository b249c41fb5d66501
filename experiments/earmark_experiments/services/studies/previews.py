"""Lets an experimenter take one list in the real player.

A preview is a study of its own, with a random slug, a new key and that list alone. So its
answers lie apart from the real ones, and nothing cached under a key ever changes.
"""

import secrets
from datetime import timedelta
from itertools import islice

from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_experiments.apps.listening.lists import pack_lists, read_steps, save_lists
from earmark_experiments.apps.stimuli.models import StoredStimulus
from earmark_experiments.apps.stimuli.versions import make_versions
from earmark_experiments.apps.studies.locking import locked, require_unchanged
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.apps.studies.previews import discard_previews
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import PlannedList
from earmark_experiments.services.studies.readiness import require_ready

LIFETIME = timedelta(hours=3)
#: Keys about who gets in, and about where they go next.
_LEFT_OUT = ("invited_only", "not_after", "only_after", "panel", "rounds", "stop_early")


def start_preview(study: Study, number: int) -> Study:
    clips = list(study.stimuli.all())
    planned = _list(study, [clip.as_stimulus(study.attributes) for clip in clips], number)
    heard = {clip.file for step in planned.steps for clip in step.trial.stimuli}
    clips = [clip for clip in clips if clip.file in heard or clip.role != "test"] or clips[:1]
    keys = {k: v for k, v in study.protocol.model_dump(mode="json").items() if k not in _LEFT_OUT}
    slug = f"preview-{secrets.token_hex(16)}"
    title = f"Preview: {study}"[:500]
    protocol = Protocol.model_validate(keys | {"slug": slug, "title": title})
    stimuli = [clip.as_stimulus(study.attributes) for clip in clips]
    make_versions(protocol, stimuli, clips)
    lists = pack_lists([planned], protocol, stimuli)
    with locked(study.pk) as current:
        require_unchanged(current, study)
        twin = current.previews.create(
            slug=slug,
            state=Study.State.OPEN,
            opened_at=timezone.now(),
            protocol_json=protocol.model_dump_json(),
            attributes=study.attributes,
            sample_rate=study.sample_rate,
            usual_loudness=study.usual_loudness,
        )
        for clip in clips:
            clip.pk, clip.study = None, twin
        StoredStimulus.objects.bulk_create(clips)
        save_lists(twin, lists)
    return twin


def _list(study: Study, stimuli: list[Stimulus], number: int) -> PlannedList:
    protocol, found = study.protocol, None
    if study.state == Study.State.DRAFT:
        require_ready(study)
        lists = Plan(protocol, stimuli).lists(protocol.listeners)
        found = next(islice(lists, number - 1, None), None) if number > 0 else None
    elif row := study.lists.filter(number=number).first():
        found = PlannedList(number, row.group, list(read_steps(row.pk, protocol, stimuli)))
    if found is None:
        raise InputError(f"The study has no list {number}.")
    return found


def discard_old_previews() -> None:
    old = Study.objects.filter(created_at__lt=timezone.now() - LIFETIME)
    discard_previews(old.exclude(preview_of=None))
