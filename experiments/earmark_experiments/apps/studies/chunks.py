"""Reads stored files a chunk at a time, from any byte on, so that none is held in memory."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from django.core.files.storage import default_storage

CHUNK_BYTES = 1 << 18


class Content(NamedTuple):
    size: int
    #: The bytes from an offset to the end.
    chunks_from: Callable[[int], Iterator[bytes]]


def stored_content(name: str) -> Content:
    return Content(default_storage.size(name), partial(stored_chunks, name))


def stored_chunks(name: str, start: int = 0) -> Iterator[bytes]:
    # To open a file in a bucket is to download all of it.
    if from_bucket := getattr(default_storage, "chunks", None):
        yield from from_bucket(name, start)
        return
    with default_storage.open(name) as file:
        file.seek(start)
        yield from iter(partial(file.read, CHUNK_BYTES), b"")
