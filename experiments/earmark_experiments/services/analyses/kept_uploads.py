"""A browser cannot fill in a file, so a form that opens again is offered its uploads from here."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple, TypeAlias

from django.core import signing
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.utils.datastructures import MultiValueDict

from earmark_analysis.errors import listing
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.studies.storage import remove_folder
from earmark_experiments.services.analyses.shelf import Shelf

#: Before a file field's name, it names the field that holds a kept upload's token.
AGAIN = "again-"

Files: TypeAlias = "MultiValueDict[str, UploadedFile]"


class KeptUpload(NamedTuple):
    """One field's files."""

    name: str
    #: Their names and their places in storage, signed for one shelf.
    token: str


class StoredFile(UploadedFile):
    """An earlier upload, in place of a new one."""

    def __init__(self, name: str, stored: str) -> None:
        file = default_storage.open(stored)
        super().__init__(file, name, size=file.size)
        self.stored = stored


def uploads_of(shelf: Shelf, run: Run) -> dict[str, KeptUpload]:
    return {field: _kept(shelf, files) for field, files in run.stored_uploads().items()}


def keep_uploads(shelf: Shelf, files: Mapping[str, list[Any]]) -> dict[str, KeptUpload]:
    """Of a refused form. Only the last such form's are stored, for each person and shelf."""
    folder = f"{_folder(shelf)}/{uuid.uuid4()}"
    # Those that are used again may lie in the older folders.
    older = _older_folders(shelf)

    def stored(file: Any) -> str:
        if isinstance(file, StoredFile) and not file.stored.startswith(f"{_folder(shelf)}/"):
            return file.stored
        return default_storage.save(f"{folder}/{uuid.uuid4()}", file)

    kept = {
        field: _kept(shelf, [(file.name, stored(file)) for file in own])
        for field, own in files.items()
    }
    for name in older:
        remove_folder(f"{_folder(shelf)}/{name}")
    return kept


def discard_uploads(shelf: Shelf) -> None:
    remove_folder(_folder(shelf))


@contextmanager
def with_kept_uploads(shelf: Shelf, sent: Mapping[str, Any], files: Files) -> Iterator[Files]:
    """The form's files. Those that were chosen anew take the place of those that were kept."""
    with ExitStack() as opened:
        found = dict(files.lists())
        for key in sent:
            if key.startswith(AGAIN) and (field := key.removeprefix(AGAIN)) not in found:
                # The form then asks for the file.
                with suppress(signing.BadSignature, FileNotFoundError):
                    kept = _signer(shelf).unsign_object(sent[key])
                    found[field] = [opened.enter_context(StoredFile(*one)) for one in kept]
        yield MultiValueDict(found)


def _kept(shelf: Shelf, files: list[tuple[str, str]]) -> KeptUpload:
    names = listing([name for name, _ in files], most=3)
    return KeptUpload(names, _signer(shelf).sign_object(files, compress=True))


def _signer(shelf: Shelf) -> signing.Signer:
    return signing.Signer(salt=f"kept uploads {shelf.folder}")


def _folder(shelf: Shelf) -> str:
    return f"{shelf.folder}/refused-{shelf.user.pk}"


def _older_folders(shelf: Shelf) -> list[str]:
    try:
        return default_storage.listdir(_folder(shelf))[0]
    except FileNotFoundError:
        return []
