"""A study's files in storage, and scratch folders for work on them."""

import posixpath
import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from earmark_analysis.errors import InputError
from earmark_experiments.apps.studies.scratch import held_folder
from earmark_experiments.protocol.study.file_table import is_audio


class StorageOutageError(Exception):
    """The storage does not answer, for now. No OSError, which readers would blame on the file."""


def remove_folder(folder: str) -> None:
    """Or a single file."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    except NotADirectoryError:
        folders, files = [], []
    for name in folders:
        remove_folder(f"{folder}/{name}")
    for name in files:
        default_storage.delete(f"{folder}/{name}")
    default_storage.delete(folder)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Refusals name its files as their owner does, without it or its own hidden folders."""
    with held_folder() as scratch:
        try:
            yield scratch
        except InputError as error:
            error.args = (without_scratch(str(error), scratch),)
            raise


def without_scratch(text: str, scratch: Path) -> str:
    return re.sub(re.escape(str(scratch)) + r"[\\/](\.[^\\/]+[\\/])?", "", text)


def fetch(stored: str, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    with default_storage.open(stored) as source, target.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return target


def readable(stored: str, scratch: Path) -> Path:
    """A path to read it from: its own, or else that of a copy in `scratch`."""
    try:
        return Path(default_storage.path(stored))
    except NotImplementedError:
        return fetch(stored, scratch / posixpath.basename(stored))


def duplicate(stored: str, name: str) -> str:
    """Gives a file that never changes a second, new name. Either can be removed by itself."""
    if in_bucket := getattr(default_storage, "duplicate", None):
        in_bucket(stored, name)
        return name
    path = Path(default_storage.path(name))
    # This fails on a disk without links, and while the storage has yet to make the folder.
    with suppress(OSError):
        path.hardlink_to(default_storage.path(stored))
        return name
    with default_storage.open(stored) as file:
        return default_storage.save(name, file)


def copy_upload(upload: UploadedFile, folder: Path) -> Path:
    """Under its own name, from which Django has removed any folders."""
    path = folder / Path(upload.name or "upload").name
    with path.open("wb") as copy:
        copy.writelines(upload.chunks())
    return path


def compression_for(name: str) -> int:
    """Deflating sound takes long, and saves little."""
    return zipfile.ZIP_STORED if is_audio(name) else zipfile.ZIP_DEFLATED


def store_zipped(source: Path, name: str) -> None:
    """Puts a zip of the folder `source` in storage, under a name that is new there."""
    with Path(f"{source}.zip").open("wb+") as file:
        with zipfile.ZipFile(file, "w") as archive:
            for path in sorted(source.rglob("*")):
                archive.write(path, path.relative_to(source), compression_for(path.name))
        default_storage.save(name, File(file))
