"""Writes a stored study as a study file that loads again."""

from pathlib import PureWindowsPath
from typing import Any

import yaml
from pydantic import BaseModel

from earmark_analysis.tables.writing import csv_chunks
from earmark_experiments.apps.stimuli.layout import Layout, relative
from earmark_experiments.protocol.designs.listed import Listed
from earmark_experiments.protocol.planning.plan_file import COLUMNS
from earmark_experiments.protocol.study.schema import Protocol


class StudyFileWriter:
    def __init__(self, layout: Layout, folder: str = "") -> None:
        """`folder`, with its closing slash, is where the tables will lie beside the file."""
        self.layout, self.folder = layout, folder
        #: Each clip's name in the table that goes with it.
        self.files = {clip.file: relative(clip.file) for clip in layout.clips}
        #: The experimenter's own lists, which a stored study holds within itself.
        self.tables: dict[str, str] = {}

    def text(self, protocol: Protocol) -> str:
        keys = self._plain(protocol) | {"stimuli": self.folder + self.layout.table}
        return yaml.safe_dump(keys, sort_keys=False, allow_unicode=True)

    def _plain(self, value: Any) -> Any:
        if isinstance(value, BaseModel):
            fields = type(value).model_fields
            keys = {key: getattr(value, key) for key in fields}
            if isinstance(value, Listed):
                keys |= {"file": self._table(value)}
                del keys["contents"]
            unset = [
                k for k, v in keys.items() if v in (None, "", (), {}) and v == fields[k].default
            ]
            return {key: self._plain(item) for key, item in keys.items() if key not in unset}
        if isinstance(value, dict):
            return {key: self._plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._plain(item) for item in value]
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
        return self.folder + name
