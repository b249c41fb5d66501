"""A study as its study file and stimuli, for a zip that loads or uploads again."""

from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import Any

import yaml
from pydantic import BaseModel

from earmark_analysis.tables.writing import csv_chunks
from earmark_experiments.apps.stimuli.layout import Layout, relative
from earmark_experiments.apps.studies.chunks import stored_chunks
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.designs.listed import Listed
from earmark_experiments.protocol.planning.plan_file import COLUMNS
from earmark_experiments.services.exports.streams import Members


def packed_study(study: Study) -> Members:
    layout = Layout.of(study)
    writer = _StudyFile({clip.file: relative(clip.file) for clip in layout.clips})
    keys = writer.plain(study.protocol) | {"stimuli": layout.table}
    files: dict[str, Iterable[bytes]] = {
        "study.yaml": [yaml.safe_dump(keys, sort_keys=False, allow_unicode=True).encode()],
        layout.table: map(str.encode, csv_chunks(layout.columns, layout.rows())),
        **{name: [text.encode()] for name, text in writer.tables.items()},
        **{layout.path(clip): stored_chunks(clip.source) for clip in layout.clips},
    }
    return files.items()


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
