"""The worker's side of a draft's audio. A broken file is left out and noted, and the rest stay."""

import posixpath
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.core.files.storage import default_storage

from earmark_analysis.document.wording import count
from earmark_analysis.errors import InputError, listing
from earmark_analysis.progress import Progress
from earmark_experiments.apps.jobs.leftovers import discard, provisional
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.stimuli.loudness import usual_loudness
from earmark_experiments.apps.stimuli.models import Intake, StoredStimulus
from earmark_experiments.apps.studies.locking import locked, require_draft
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.apps.studies.previews import discard_previews
from earmark_experiments.apps.studies.storage import readable, remove_folder, scratch_folder
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.study.sources import Sources, inspect_sources, refuse
from earmark_experiments.protocol.study.stimuli_table import find_stimuli, visible_files
from earmark_experiments.protocol.study.study_file import read_protocol
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.webmushra.finding import config_among
from earmark_experiments.protocol.webmushra.importing import import_upload
from earmark_experiments.services.stimuli.archives import Allowance, entries_of, unpack
from earmark_experiments.services.stimuli.attributes import apply_table
from earmark_experiments.services.stimuli.audio_import import ClippingError, import_audio
from earmark_experiments.services.stimuli.file_names import pattern_of, with_pattern
from earmark_experiments.services.stimuli.merging import joined, joined_in_cell
from earmark_experiments.services.stimuli.tables import (
    intake_of,
    keep_table,
    pattern_left,
)
from earmark_experiments.services.stimuli.upload_contents import (
    Contents,
    contents_of,
    study_file_in,
)
from earmark_experiments.services.stimuli.uploads import request_preparation


def prepare_audio(job: Job, progress: Progress) -> None:
    study, asked = Study.objects.get(jobs=job), job.arguments
    with scratch_folder() as scratch:
        if "folder" in asked:
            try:
                _unpack(asked["folder"], asked["names"], scratch, progress)
                _take_upload(job, study, scratch, progress)
            except InputError:
                discard(asked["folder"])
                raise
            discard(asked["folder"])
        elif "original" in asked or not study.audio_is_as_asked:
            original = Study.objects.filter(pk=asked.get("original", study.pk)).first()
            if original is None:
                raise InputError("The study to be copied has been deleted.")
            stored = _stored_sources(original, scratch)
            sources = inspect_sources(stored, set(stored.values()))
            with _storing(job, study, sources, study.protocol, progress, original) as (_, faults):
                refuse(faults)


def _unpack(folder: str, names: list[str], scratch: Path, progress: Progress) -> None:
    allowance = Allowance()
    for number, name in enumerate(names):
        with (
            default_storage.open(f"{folder}/{number}") as file,
            entries_of(file, name, allowance) as entries,
        ):
            for done, entry in enumerate(entries):
                progress(done / len(entries), "Unpacking")
                unpack(entry, scratch)


def _take_upload(job: Job, study: Study, root: Path, progress: Progress) -> None:
    progress(0, "Reading the clips")
    if study_file := study_file_in(root):
        _take_study_file(job, study, study_file, root, progress)
    elif config := config_among(visible_files(root), root):
        imported = import_upload(config, root)
        _take_study_file(job, study, imported.study_file, root, progress, imported.notes)
    elif (upload := contents_of(root)).audio:
        _take_clips(job, study, upload, root, progress)
    elif upload.table:
        with locked(study.pk) as current:
            require_draft(current)
            apply_table(current, upload.table)
            _log(current, upload.table.name, job.arguments["by"])


def _take_study_file(
    job: Job, study: Study, path: Path, root: Path, progress: Progress, notes: Sequence[str] = ()
) -> None:
    """It need not fit its clips yet: the draft then says what is missing.

    `notes` are those of the import that wrote it, if one did.
    """
    by, folder = job.arguments["by"], Folder(path.parent, root)
    protocol = read_protocol(path, folder)
    found, intake = find_stimuli(protocol.stimuli, folder), Intake.of(study)
    sources = inspect_sources(found.paths)
    with _storing(job, study, sources, protocol, progress, study) as (current, faults):
        title = current.protocol.title
        if protocol.title and title in ("", intake.given_title):
            title = intake.given_title = protocol.title
        named = protocol.model_copy(update={"slug": study.slug, "title": title})
        current.protocol_json, current.template = named.model_dump_json(), ""
        keep_table(intake, found.table)
        intake.broken, intake.unlisted = faults, found.unlisted
        intake.table_columns, intake.pattern_typed = [], not found.table
        intake.import_notes = list(notes)
        intake.save()
        source = "a webMUSHRA configuration" if notes else "a study file"
        if notes:
            current.log(Event.Kind.LOADED, f"Different from webMUSHRA: {' '.join(notes)}", by)
        _log(current, f"{count(current.stimuli.count(), 'clip')}, with {source}", by, faults)


def _take_clips(job: Job, study: Study, upload: Contents, root: Path, progress: Progress) -> None:
    asked, intake, protocol = job.arguments, intake_of(study), study.protocol
    present = {} if asked["replace"] else _stored_sources(study, root / ".present")
    if replaces := asked["replace"] and study.stimuli.exists():
        intake.broken, intake.unlisted, intake.table_columns = {}, {}, []
    if cell := asked.get("cell"):
        (path,) = upload.audio.values()
        whole = joined_in_cell(present, path, pattern_of(protocol), intake, cell, asked["beside"])
    else:
        whole = joined(present, upload, protocol, intake, study.template)
    if replaces and not (upload.table or upload.table_fault or intake.table_columns):
        # The earlier table was for the clips that are replaced.
        keep_table(intake, None)
    sources = inspect_sources(whole.paths, set(present.values()))
    with _storing(job, study, sources, protocol, progress, study, upload=True) as (current, faults):
        faults |= whole.faults
        if not (good := set(whole.uploaded) - faults.keys()):
            refuse(faults)
        intake.broken = {k: v for k, v in intake.broken.items() if k not in good} | faults
        files = {clip.file: clip for clip in sources.paths}
        intake.unlisted = {
            file: reason
            for file, reason in intake.unlisted.items()
            if file not in faults and (file not in files or files[file].role != "test")
        }
        intake.save()
        pattern = pattern_left(whole.pattern, current.attributes, intake)
        current.protocol_json = with_pattern(current.protocol, pattern).model_dump_json()
        what = count(len(good), "clip")
        if present:
            what += f", {len(good - {clip.file for clip in present}):,} of them new"
        if upload.passed_over:
            what += f". Passed over, as not audio: {listing(upload.passed_over)}"
        _log(current, what, asked["by"], faults)


def _log(study: Study, what: str, by: str, faults: Mapping[str, str] | None = None) -> None:
    broken = f" Left out, as broken: {listing(faults)}." if faults else ""
    study.log(Event.Kind.UPLOADED, f"Uploaded {what}.{broken}", by)


def _stored_sources(study: Study, scratch: Path) -> dict[Stimulus, Path]:
    return {
        clip.as_stimulus(study.attributes): readable(clip.source, scratch)
        for clip in study.stimuli.all()
    }


@contextmanager
def _storing(
    job: Job,
    study: Study,
    sources: Sources,
    protocol: Protocol,
    progress: Progress,
    original: Study,
    *,
    upload: bool = False,
) -> Iterator[tuple[Study, dict[str, str]]]:
    """Gives the locked draft with its new clips, and the broken files. An error undoes it all.

    Clips that the `original` has ready are not prepared again. A target that would clip must not
    cost an `upload`, which is then stored as it is. Levelling it fails in a job of its own.
    """
    folder = f"{study.folder}/clips/{uuid.uuid4()}"
    target = protocol.loudness if isinstance(protocol.loudness, float) else None
    if upload and study.stimuli.exists() and not study.audio_is_as_asked:
        # Levelling has failed already, or is next in line.
        target = None
    rest = protocol.bit_depth, folder, progress, original.stimuli.all()
    with provisional(folder, job) as files:
        try:
            clips, faults = import_audio(sources, target, *rest)
        except ClippingError:
            if not upload:
                raise
            remove_folder(folder)
            clips, faults = import_audio(sources, target := None, *rest)
        if not clips:
            refuse(faults)
        with locked(study.pk) as current:
            require_draft(current)
            _replace_clips(current, clips)
            current.attributes = list(clips[0].attributes)
            current.sample_rate, current.prepared_loudness = sources.rate, target
            current.prepared_bit_depth = protocol.bit_depth
            yield current, faults
            current.revision += 1
            current.save()
            request_preparation(current)
            files.keep()


def _replace_clips(study: Study, clips: list[StoredStimulus]) -> None:
    discard_previews(study.previews.all())
    names = study.stimuli.values_list("source", "audio")
    for folder in {posixpath.dirname(name) for pair in names for name in pair}:
        discard(folder)
    study.stimuli.all().delete()
    for clip in clips:
        clip.study = study
    StoredStimulus.objects.bulk_create(clips)
    study.usual_loudness = usual_loudness(clips, study.usual_loudness)
