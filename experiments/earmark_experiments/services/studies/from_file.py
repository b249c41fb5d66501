"""Stores a checked study and its audio: all of it, or nothing."""

from contextlib import nullcontext

from django.db import IntegrityError, transaction

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, unwatched
from earmark_experiments.apps.jobs.leftovers import discard, provisional
from earmark_experiments.apps.stimuli.loudness import usual_loudness
from earmark_experiments.apps.stimuli.models import Intake, StoredStimulus
from earmark_experiments.apps.studies.locking import write_turn
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.apps.studies.previews import discard_previews
from earmark_experiments.protocol.checked_study import CheckedStudy
from earmark_experiments.protocol.review.dead_ends import refuse_dead_ends
from earmark_experiments.protocol.study.sources import refuse
from earmark_experiments.services.stimuli.audio_import import import_audio
from earmark_experiments.services.studies.lifecycle import open_with, prepared_opening


def load_study(
    checked: CheckedStudy, *, opened: bool = False, by: str = "", progress: Progress = unwatched
) -> Study:
    """Replaces a draft of the same slug, and refuses any other."""
    protocol = checked.protocol
    _refuse_unless_draft(Study.objects.filter(slug=protocol.slug).first())
    if opened:
        refuse_dead_ends(protocol)
    study = Study(
        slug=protocol.slug,
        protocol_json=protocol.model_dump_json(),
        attributes=list(next(iter(checked.sources.paths)).attributes),
        sample_rate=checked.sources.rate,
        prepared_bit_depth=protocol.bit_depth,
    )
    target = study.prepared_loudness = study.target_loudness
    with provisional(study.folder) as files:
        # The slow work comes before the transaction, which holds up listeners' answers.
        earlier = StoredStimulus.objects.filter(study__slug=study.slug)
        clips, faults = import_audio(
            checked.sources, target, protocol.bit_depth, study.folder, progress, earlier
        )
        refuse(faults)
        study.usual_loudness = usual_loudness(clips, study.usual_loudness)
        drawing = prepared_opening(study, clips, progress) if opened else nullcontext()
        with drawing as opening, write_turn(), transaction.atomic():
            _save(study, clips)
            Intake.objects.filter(study=study).delete()
            Intake.objects.create(
                study=study,
                unlisted=checked.unlisted,
                pattern_typed=True,
                given_title=protocol.title,
            )
            study.log(Event.Kind.LOADED, f"Loaded, with {len(clips):,} stimuli.", by)
            if opening is not None:
                open_with(study, opening, by)
            files.keep()
    return study


def _save(study: Study, clips: list[StoredStimulus]) -> None:
    if draft := Study.objects.select_for_update().filter(slug=study.slug).first():
        _refuse_unless_draft(draft)
        # It takes the draft's row, so that whatever refers to the draft still does.
        study.pk, study.created_at = draft.pk, draft.created_at
        draft.stimuli.all().delete()
        discard_previews(draft.previews.all())
        draft.runs.all().delete()
        draft.jobs.all().delete()
        discard(draft.folder)
    try:
        study.save()
    except IntegrityError:
        raise InputError(f"'{study.slug}' was loaded by someone else just now.") from None
    for clip in clips:
        clip.study = study
    StoredStimulus.objects.bulk_create(clips)


def _refuse_unless_draft(study: Study | None) -> None:
    if study and study.state != Study.State.DRAFT:
        raise InputError(
            f"slug: the study '{study.slug}' is {study.state}, and only a draft can be replaced. "
            "Give this one another slug."
        )
