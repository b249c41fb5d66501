"""Stores a speaker's take: first its file, and then the answer that names it.

So an answer never lacks its file. A file without an answer, which a crash may leave, is never
exported, and is erased with its speaker's folder.
"""

import hashlib
import json
import os
import secrets
from collections.abc import Callable
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from earmark_experiments.apps.listening.assignments import Assignment
from earmark_experiments.apps.listening.models import Answer, takes_folder
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.paradigms.capabilities import RecordsTakes
from earmark_experiments.protocol.sounds.takes import most_bytes, read_take
from earmark_experiments.protocol.types.refusals import RefusedError
from earmark_experiments.services.listening.answering import note_answered
from earmark_experiments.services.listening.shared_commit import (
    NewAnswer,
    insert_answer,
    stored_form,
)


def store_take(
    assignment: Assignment, step_id: str, retakes: str, read_wav: Callable[[int], bytes]
) -> None:
    """Returns only once the take is on the disk and its answer committed, or they were before.

    `read_wav` is given the most bytes that the take may have.
    """
    position = assignment.position_of(step_id)
    if not isinstance(part := assignment.part(position), RecordsTakes):
        raise RefusedError(400, "invalid", "This step does not ask for a take.")
    seconds = part.take_seconds()
    if not (retakes.isdecimal() and len(retakes) < 7):
        raise RefusedError(400, "invalid", "'retakes' must be a whole number.")
    wav = read_wav(most_bytes(seconds))
    sound = read_take(wav, seconds)
    digest = hashlib.sha256(wav).hexdigest()
    folder = takes_folder(Study(key=assignment.study_key), assignment.key)
    name = _save(f"{folder}/{position}-{secrets.token_hex(8)}.flac", sound.flac)
    take = sound.measures | {"retakes": int(retakes), "stored": name, "digest": digest}
    try:
        insert_answer(NewAnswer(assignment.listener_id, position, stored_form(take)))
    except RefusedError:
        # The step has a take already, or its speaker has withdrawn.
        default_storage.delete(name)
        stored = Answer.objects.filter(
            listener_id=assignment.listener_id, position=position
        ).first()
        if stored is None or json.loads(stored.content)["digest"] != digest:
            raise
    note_answered(assignment, position)


def _save(name: str, flac: bytes) -> str:
    name = default_storage.save(name, ContentFile(flac))
    if isinstance(default_storage, FileSystemStorage):
        # Unlike a remote store, it returns while the file is only in memory.
        path = Path(default_storage.path(name))
        with path.open("rb+") as file:
            os.fsync(file.fileno())
        for folder in path.parents[:4] if os.name == "posix" else ():
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
    return name
