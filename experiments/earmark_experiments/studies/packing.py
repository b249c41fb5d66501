"""Streams a study as a zip of its study file and stimuli, which loads or uploads again."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

import yaml
from django.core.files.storage import default_storage
from pydantic import BaseModel

from earmark_analysis.tables.writing import csv_chunks
from earmark_experiments.designs.listed import Listed
from earmark_experiments.planning.plan_file import COLUMNS
from earmark_experiments.stimuli.fetching import Layout, relative
from earmark_experiments.studies.models import Study

CHUNK_BYTES = 1 << 20


def packed_study(study: Study) -> Iterator[bytes]:
    layout = Layout.of(study)
    writer = _StudyFile({clip.file: relative(clip.file) for clip in layout.clips})
    keys = writer.plain(study.protocol) | {"stimuli": layout.table}
    files: dict[str, Iterable[bytes]] = {
        "study.yaml": [yaml.safe_dump(keys, sort_keys=False, allow_unicode=True).encode()],
        layout.table: map(str.encode, csv_chunks(layout.columns, layout.rows())),
        **{name: [text.encode()] for name, text in writer.tables.items()},
        **{layout.path(clip): _stored(clip.source) for clip in layout.clips},
    }
    return _zipped(files)


class _StudyFile:
    def __init__(self, files: dict[str, str]) -> None:
        #: Each clip's name in the zip's table.
        self.files = files
        #: The experimenter's own lists, which a stored study holds within itself.
        self.tables: dict[str, str] = {}

    def plain(self, value: Any) -> Any:
        if isinstance(value, BaseModel):
            fields = type(value).model_fields
            keys = {key: getattr(value, key) for key in fields}
            if isinstance(value, Listed):
                keys |= {"file": self._table(value)}
                del keys["contents"]
            unset = [
                k for k, v in keys.items() if v in (None, "", (), {}) and v == fields[k].default
            ]
            return {key: self.plain(item) for key, item in keys.items() if key not in unset}
        if isinstance(value, dict):
            return {key: self.plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.plain(item) for item in value]
        return self.files.get(value, value) if isinstance(value, str) else value

    def _table(self, design: Listed) -> str:
        rows = (
            (number, one.group, one.part, position, slot, self.files.get(file, file))
            for number, one in enumerate(design.contents, 1)
            for position, files in enumerate(one.trials, 1)
            for slot, file in enumerate(files, 1)
        )
        text = "".join(csv_chunks(COLUMNS, rows))
        name = f"{PureWindowsPath(design.file).stem.lstrip('.')}.csv"
        while name == "stimuli.csv" or self.tables.setdefault(name, text) != text:
            name = f"other-{name}"
        return name


def _stored(name: str) -> Iterator[bytes]:
    with default_storage.open(name) as file:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")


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


def _zipped(files: dict[str, Iterable[bytes]]) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, chunks in files.items():
            with archive.open(name, "w") as member:
                for chunk in chunks:
                    member.write(chunk)
                    yield pipe.drain()
    yield pipe.drain()
