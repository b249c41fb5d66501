"""Stores a speaker's take: first its file, and then the answer that names it.

So an answer never lacks its file. A file without an answer, which a crash may leave, is never
exported, and is erased with its speaker's folder.
"""

import hashlib
import json
import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.http import HttpRequest

from earmark_experiments.listening.answering import note_answered
from earmark_experiments.listening.inserting import NewAnswer, insert_answer, stored_form
from earmark_experiments.listening.models import Answer, takes_folder
from earmark_experiments.listening.refusals import RefusedError
from earmark_experiments.listening.seats import Seat
from earmark_experiments.sounds.takes import most_bytes, read_take
from earmark_experiments.studies.models import Study

#: An upload holds one of the server's few threads, and answers must never wait for one.
_uploads = threading.BoundedSemaphore(3)


def store_take(seat: Seat, step_id: str, request: HttpRequest) -> None:
    """Returns only once the take is on the disk and its answer committed, or they were before."""
    position = seat.position_of(step_id)
    if not (seconds := seat.part(position).take_seconds()):
        raise RefusedError(400, "invalid", "This step does not ask for a take.")
    retakes = request.GET.get("retakes", "0")
    if not (retakes.isdecimal() and len(retakes) < 7):
        raise RefusedError(400, "invalid", "'retakes' must be a whole number.")
    with _upload_turn():
        wav = _body(request, most_bytes(seconds))
        sound = read_take(wav, seconds)
    digest = hashlib.sha256(wav).hexdigest()
    folder = takes_folder(Study(key=seat.study_key), seat.key)
    name = _save(f"{folder}/{position}-{secrets.token_hex(8)}.flac", sound.flac)
    take = sound.measures | {"retakes": int(retakes), "stored": name, "digest": digest}
    try:
        insert_answer(NewAnswer(seat.listener_id, position, stored_form(take)))
    except RefusedError:
        # The step has a take already, or its speaker has withdrawn.
        default_storage.delete(name)
        stored = Answer.objects.filter(listener_id=seat.listener_id, position=position).first()
        if stored is None or json.loads(stored.content)["digest"] != digest:
            raise
    note_answered(seat, position)


@contextmanager
def _upload_turn() -> Iterator[None]:
    if not _uploads.acquire(blocking=False):
        raise RefusedError(503, "busy", "Other takes are arriving. Try again.")
    try:
        yield
    finally:
        _uploads.release()


def _body(request: HttpRequest, most: int) -> bytes:
    length = request.META.get("CONTENT_LENGTH", "")
    if not length.isdecimal():
        raise RefusedError(411, "invalid", "A take needs a Content-Length.")
    if int(length) > most:
        raise RefusedError(413, "too_large", f"This take may have {most:,} bytes at most.")
    # The start of a WAV file is a valid one, so a broken upload must be told by its length.
    if len(body := request.read(int(length))) < int(length):
        raise RefusedError(503, "incomplete", "Only part of the take arrived. Try again.")
    return bytes(body)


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
