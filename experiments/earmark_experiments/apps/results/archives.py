"""Reads the zip in which a report is stored."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.core.files.storage import default_storage

from earmark_experiments.apps.studies.chunks import CHUNK_BYTES


def archive_names(archive: str) -> list[str]:
    with open_archive(archive) as files:
        return sorted(name for name in files.namelist() if not name.endswith("/"))


@contextmanager
def open_archive(archive: str) -> Iterator[zipfile.ZipFile]:
    with default_storage.open(archive) as file, zipfile.ZipFile(file) as files:
        yield files


def read_member(archive: str, name: str) -> Iterator[bytes]:
    with open_archive(archive) as files:
        yield from _chunks(files, name)


def read_members(archive: str) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Every file with its name. Read each before asking for the next."""
    with open_archive(archive) as files:
        yield from ((name, _chunks(files, name)) for name in files.namelist() if name[-1] != "/")


def _chunks(files: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    with files.open(name) as file:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")
