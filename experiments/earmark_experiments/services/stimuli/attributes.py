"""Corrects the attributes of a draft's stimuli. Their audio stays as it is."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from django.core.files.uploadedfile import UploadedFile
from django.db.models import Q

from earmark_analysis.errors import InputError, listing, suggestion
from earmark_experiments.apps.stimuli.models import Intake, StoredStimulus
from earmark_experiments.apps.studies.locking import locked, require_draft, require_unchanged
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.apps.studies.storage import copy_upload, scratch_folder
from earmark_experiments.protocol.planning.attributes import with_attributes_renamed
from earmark_experiments.protocol.study.file_table import FileTable
from earmark_experiments.protocol.study.stimuli_table import stimulus_from
from earmark_experiments.protocol.types.stimulus import NOT_ATTRIBUTES, UNUSED, Stimulus
from earmark_experiments.services.stimuli.file_names import (
    cells_of,
    named,
    pattern_of,
    read_typed,
    renamed_in,
    with_pattern,
)
from earmark_experiments.services.stimuli.tables import (
    forget_rows,
    intake_of,
    pattern_left,
    table_of,
    with_table,
)
from earmark_experiments.services.stimuli.uploads import audio_job, request_preparation

_RENAMED = "Changed the attributes of the stimuli."


def name_by_pattern(study: Study, pattern: str, by: str) -> None:
    """What came from a table stays. The pattern only fills its empty cells.

    If it only renames attributes, they keep their corrections, and the parts follow them.
    """
    if not (stimuli := study.read_stimuli()):
        raise InputError("The study has no stimuli yet. Upload some.")
    names, intake = read_typed([clip.file for clip in stimuli], pattern), intake_of(study)
    called = {
        was: now
        for was, now in renamed_in(pattern_of(study.protocol), pattern).items()
        if was in study.attributes and was not in intake.table_columns and now not in NOT_ATTRIBUTES
    }
    renamed = []
    for old in stimuli:
        new = named(old.file, names)
        carried = {now: old[was] for was, now in called.items()}
        new = replace(new, attributes={**new.attributes, **carried})
        kept = {name: old[name] or new[name] for name in intake.table_columns}
        attributes = kept | {name: new[name] for name in new.attributes if name not in kept}
        role = new.role if "role" in names.attributes else old.role
        renamed.append(Stimulus(old.file, attributes, role, new.expected or old.expected))
    intake.pattern_typed = True
    with changing(study, by, _RENAMED) as current:
        # Someone who moves a name to another attribute means the parts to go by the name.
        if not any(now in current.attributes for now in called.values()):
            protocol = with_attributes_renamed(current.protocol, called)
            current.protocol_json = protocol.model_dump_json()
        _rename(current, renamed, pattern, intake)


def name_by_table(study: Study, upload: UploadedFile, by: str, column: str = "") -> None:
    """`column` names the files, where that is not plain. The audio may come later."""
    with scratch_folder() as scratch:
        table = FileTable.read(copy_upload(upload, scratch))
    with changing(study, by, _RENAMED) as current:
        apply_table(current, _with_column(table, column) if column else table)


def pick_column(study: Study, column: str, by: str) -> None:
    """Applies the draft's table with that column as the files' names."""
    if not (table := table_of(Intake.of(study))):
        raise InputError("The study has no table yet. Upload one.")
    with changing(study, by, _RENAMED) as current:
        apply_table(current, _with_column(table, column))


def _with_column(table: FileTable, column: str) -> FileTable:
    if column.lower() not in table.columns:
        cure = suggestion(column, table.columns)
        raise InputError(f"{table.name} has no column '{column}'. {cure}")
    return replace(table, column=column.lower())


def apply_table(current: Study, table: FileTable) -> None:
    """To all the clips of a locked draft."""
    stimuli, intake = current.read_stimuli(), intake_of(current)
    stimuli = with_table(stimuli, {clip.file for clip in stimuli}, table, intake, current.protocol)
    intake.absent = [row for row in intake.absent if row["file"] not in intake.broken]
    pattern = pattern_of(current.protocol)
    if stimuli:
        pattern = pattern_left(pattern, stimuli[0].attributes, intake)
    _rename(current, stimuli, pattern, intake)
    current.revision += 1
    current.save()


def correct_clip(study: Study, clip: StoredStimulus, cells: Mapping[str, str], by: str) -> None:
    """`cells` may hold attributes, `role` and `expected`."""
    correct_clips(study, [clip.file], cells, by, f"Changed the attributes of {clip.file}.")
    clip.refresh_from_db()


def correct_clips(
    study: Study, files: Collection[str], cells: Mapping[str, str], by: str, event: str
) -> None:
    known = [*study.attributes, "role", "expected"]
    for name in cells.keys() - known:
        raise InputError(f"The stimuli have no attribute '{name}'. {suggestion(name, known)}")
    stripped, wanted = {name: value.strip() for name, value in cells.items()}, set(files)
    with changing(study, by, event) as current:
        one = current.stimuli.filter(file__in=wanted) if len(wanted) == 1 else current.stimuli.all()
        clips, intake = [clip for clip in one if clip.file in wanted], Intake.of(current)
        for clip in clips:
            _describe(clip, stimulus_from(cells_of(clip.as_stimulus(study.attributes)) | stripped))
            if clip.role != UNUSED and intake.unlisted.pop(clip.file, None):
                forget_rows(intake, clip.attributes)
        StoredStimulus.objects.bulk_update(clips, ["attributes", "role", "expected"], 500)
        if not current.stimuli.exclude(role=UNUSED).exists():
            raise InputError(f"Without {listing(files, 3)}, no clip would be left to play.")
        intake.save()
        _prepare_for_clips_put_back(current)


def remove_clip(study: Study, clip: StoredStimulus, by: str) -> None:
    """Its files stay until the study's audio is next replaced, or deleted."""
    with changing(study, by, f"Removed {clip.file}.") as current:
        if current.stimuli.count() == 1:
            raise InputError("That is the last clip. Upload others to replace it.")
        clip.delete()
        if (intake := Intake.of(current)).unlisted.pop(clip.file, None):
            intake.save()


def _describe(clip: StoredStimulus, stimulus: Stimulus) -> None:
    clip.attributes = dict(stimulus.attributes)
    clip.role, clip.expected = stimulus.role, stimulus.expected


def _rename(current: Study, stimuli: Sequence[Stimulus], pattern: str, intake: Intake) -> None:
    clips = list(current.stimuli.all())
    for clip, stimulus in zip(clips, stimuli, strict=True):
        _describe(clip, stimulus)
    # Many times quicker than updating each row.
    current.stimuli.all().delete()
    StoredStimulus.objects.bulk_create(clips)
    current.attributes = list(stimuli[0].attributes) if stimuli else []
    current.protocol_json = with_pattern(current.protocol, pattern).model_dump_json()
    intake.save()
    _prepare_for_clips_put_back(current)


def _prepare_for_clips_put_back(current: Study) -> None:
    """Clips that were left out had no say in the sample rate, or in how loud the rest may be."""
    unfit = Q(rate__gt=current.sample_rate)
    if current.prepared_loudness is not None:
        unfit |= Q(peak__gt=1)
    if current.stimuli.exclude(role=UNUSED).filter(unfit).exists():
        # No study asks for 0 bits, so the audio stays due whatever loudness is chosen next.
        current.prepared_loudness, current.prepared_bit_depth = None, 0
        request_preparation(current)


@contextmanager
def changing(study: Study, by: str, event: str) -> Iterator[Study]:
    with locked(study.pk) as current:
        require_draft(current)
        require_unchanged(current, study)
        if (job := audio_job(current)) and job.is_under_way:
            raise InputError("The audio is still being prepared. Try again when that is done.")
        yield current
        current.revision += 1
        current.save()
        current.log(Event.Kind.STIMULI_CHANGED, event, by)
