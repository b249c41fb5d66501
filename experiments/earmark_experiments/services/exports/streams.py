"""Streams zips of any size, in bounded memory."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

from earmark_experiments.apps.studies.storage import compression_for

#: The files of a zip, each with its name.
Members = Iterable[tuple[str, Iterable[bytes]]]


class _Pipe(io.RawIOBase):
    """Cannot seek, so that zipfile never goes back over what has been sent."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, chunk: Any) -> int:
        self.chunks.append(bytes(chunk))
        return len(chunk)

    def drain(self) -> bytes:
        chunks, self.chunks = self.chunks, []
        return b"".join(chunks)


def zipped(files: Members) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, chunks in files:
            archive.compression = compression_for(name)
            with archive.open(name, "w") as member:
                for chunk in chunks:
                    member.write(chunk)
                    yield pipe.drain()
    yield pipe.drain()
