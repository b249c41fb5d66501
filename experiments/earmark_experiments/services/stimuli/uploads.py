"""Asks a worker for a draft's audio: from an upload, from another study, or prepared anew."""

import uuid
from collections.abc import Mapping, Sequence

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from earmark_analysis.errors import InputError
from earmark_experiments.apps.jobs.leftovers import discard_after, provisional
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.jobs.queue import enqueue
from earmark_experiments.apps.studies.locking import locked, require_draft
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.study.file_table import is_audio
from earmark_experiments.services.stimuli.archives import Allowance, entries_of

KIND = "audio"


def check_uploads(files: Sequence[UploadedFile]) -> None:
    """Refuses at once whatever the archives' indexes show to be wrong."""
    if not files:
        raise InputError("Choose a zip, a folder or some audio files.")
    allowance = Allowance()
    for file in files:
        with entries_of(file, file.name or "", allowance):  # type: ignore[arg-type, unused-ignore]
            pass


def request_upload(
    study: Study, files: Sequence[UploadedFile], by: str, *, replace: bool = False
) -> Job:
    """They join the draft's stimuli, or `replace` them. A study file replaces everything."""
    return _request(study, files, by=by, replace=replace)


def request_clip(
    study: Study, files: Sequence[UploadedFile], by: str, cell: Mapping[str, str], beside: str
) -> Job:
    """One clip, which gets the attributes `cell` whatever its name, and lies `beside` another."""
    if len(files) != 1 or not is_audio(files[0].name or ""):
        raise InputError("Choose the one audio file that is missing.")
    return _request(study, files, by=by, replace=False, cell=dict(cell), beside=beside)


def _request(study: Study, files: Sequence[UploadedFile], **asked: object) -> Job:
    require_draft(study)
    check_uploads(files)
    folder = f"{study.folder}/uploads/{uuid.uuid4()}"
    names = [file.name for file in files]
    with provisional(folder) as upload:
        for number, file in enumerate(files):
            default_storage.save(f"{folder}/{number}", file)
        with locked(study.pk):
            job = enqueue(KIND, study.pk, folder=folder, names=names, **asked)
            discard_after(job, folder)
            upload.keep()
    return job


def request_copy(study: Study, original: Study) -> Job:
    return enqueue(KIND, study.pk, original=original.pk)


def request_preparation(study: Study) -> None:
    """Have the audio prepared again, if it is not at the protocol's loudness and bit depth."""
    if study.state == Study.State.DRAFT and study.stimuli.exists():
        if not study.audio_is_as_asked:
            enqueue(KIND, study.pk)
        else:
            study.jobs.filter(kind=KIND, arguments={}, state=Job.State.FAILED).delete()


def audio_job(study: Study) -> Job | None:
    """The one under way, or else the latest."""
    jobs = study.jobs.filter(kind=KIND)
    return jobs.filter(state__in=[Job.State.WAITING, Job.State.RUNNING]).first() or jobs.last()
