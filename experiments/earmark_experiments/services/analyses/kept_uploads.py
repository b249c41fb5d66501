"""A browser cannot fill in a file, so a form that opens again is offered its uploads from here."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

from django.core import signing
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.apps.studies.storage import remove_folder

#: Before a file field's name, it names the field that holds a kept upload's token.
AGAIN = "again-"


class KeptUpload(NamedTuple):
    name: str
    #: Its name and its place in storage, signed for one study.
    token: str


def uploads_of(run: Run) -> dict[str, KeptUpload]:
    return {
        field: _kept(run.study, name, f"{run.folder}/{field}")
        for field, name in run.uploads.items()
    }


def keep_uploads(access: Access, files: Mapping[str, Any]) -> dict[str, KeptUpload]:
    """Of a refused form. Only the last such form's are stored, for each person and study."""
    folder, kept = f"{_folder(access)}/{uuid.uuid4()}", {}
    # Those that are used again may lie in the older folders.
    older = _older_folders(access)
    for number, (field, file) in enumerate(files.items()):
        kept[field] = _kept(
            access.study, file.name, default_storage.save(f"{folder}/{number}", file)
        )
    for name in older:
        remove_folder(f"{_folder(access)}/{name}")
    return kept


def discard_uploads(access: Access) -> None:
    remove_folder(_folder(access))


@contextmanager
def with_kept_uploads(
    study: Study, sent: Mapping[str, Any], files: Mapping[str, Any]
) -> Iterator[dict[str, Any]]:
    """The form's files. One that was chosen anew comes before one that was kept."""
    with ExitStack() as opened:
        kept = {}
        for key in [key for key in sent if key.startswith(AGAIN)]:
            # The form then asks for the file.
            with suppress(signing.BadSignature, FileNotFoundError):
                name, stored = _signer(study).unsign_object(sent[key])
                file = opened.enter_context(default_storage.open(stored))
                kept[key.removeprefix(AGAIN)] = UploadedFile(file, name, size=file.size)
        yield kept | dict(files.items())


def _kept(study: Study, name: str, stored: str) -> KeptUpload:
    return KeptUpload(name, _signer(study).sign_object([name, stored]))


def _signer(study: Study) -> signing.Signer:
    return signing.Signer(salt=f"kept upload {study.key}")


def _folder(access: Access) -> str:
    return f"{access.study.folder}/analyses/refused-{access.user.pk}"


def _older_folders(access: Access) -> list[str]:
    try:
        return default_storage.listdir(_folder(access))[0]
    except FileNotFoundError:
        return []
