"""Reads a study file, and says on which line a fault lies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from earmark_analysis.errors import InputError
from earmark_analysis.tables.encodings import as_utf8, encoding_warnings
from earmark_experiments.protocol.study.faults import faults_in
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.study.stray_marks import mark_in_key, stray_mark
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.locations import Location
from earmark_experiments.protocol.types.storable import refuse_unstorable

MOST_BYTES = 1_000_000
MOST_VALUES = 100_000
MOST_DEPTH = 20


def read_protocol(path: Path, folder: Folder) -> Protocol:
    lines: dict[Location, int] = {}
    with naming(path.name):
        text, _ = _read(path)
        keys = _plain(_compose(text), (), lines)
        if not isinstance(keys, dict):
            fault = stray_mark(text) or "a study file holds keys such as `slug:` and `parts:`."
            raise InputError(fault)
    try:
        return Protocol.model_validate(keys, context={"folder": folder})
    except ValidationError as error:
        messages = [
            f"{path.name}, line {_nearest_line(fault.location, lines)}: {fault}"
            for fault in faults_in(error, keys)
        ]
        if mark := stray_mark(text):
            messages.insert(0, f"{path.name}: {mark}")
        raise InputError("\n".join(messages)) from None


def file_warnings(path: Path) -> list[str]:
    text, encoding = _read(path)
    return encoding_warnings(path.name, encoding, text.splitlines())


def line_of(location: Location, path: Path) -> int:
    """For a fault that is found after the file has been read."""
    lines: dict[Location, int] = {(): 1}
    _plain(_compose(_read(path)[0]), (), lines)
    return _nearest_line(location, lines)


def _nearest_line(location: Location, lines: dict[Location, int]) -> int:
    """Of the innermost key that the file spells out."""
    while location not in lines:
        location = location[:-1]
    return lines[location]


@contextmanager
def naming(location: str) -> Iterator[None]:
    """Put `location` before the message of any InputError."""
    try:
        yield
    except InputError as error:
        error.args = (f"{location}: {error}",)
        raise


def _read(path: Path) -> tuple[str, str]:
    """Its text, and the name of its encoding."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"a study file may have at most {MOST_BYTES:,} bytes.")
    content, encoding = as_utf8(path.read_bytes(), "it", "Save it as UTF-8.")
    return content.decode("utf-8-sig"), encoding


def _compose(text: str) -> yaml.Node | None:
    try:
        _refuse_deep_nesting(text)
        # PyYAML's pure loader rejects a question mark inside braces, and LibYAML's does not.
        node: yaml.Node | None = yaml.compose(text, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            stray_mark(text, line)
            or f"line {line} is not valid YAML ({error.problem}). "
            "Indent with spaces, and put quotes round text that holds a colon."
        ) from None
    except yaml.YAMLError as error:
        raise InputError(f"it is not valid YAML ({error}).") from None
    return node


def _refuse_deep_nesting(text: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MOST_DEPTH:
            raise InputError(f"it nests more than {MOST_DEPTH} levels deep.")


def _plain(node: yaml.Node | None, location: Location, lines: dict[Location, int]) -> Any:
    """The node as text, lists and mappings, noting the line of each."""
    if node is None:
        return None
    if len(lines) > MOST_VALUES or len(location) > MOST_DEPTH:
        raise InputError(f"it has over {MOST_VALUES:,} values, or over {MOST_DEPTH} levels.")
    lines.setdefault(location, node.start_mark.line + 1)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*location, index), lines) for index, item in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        refuse_unstorable(node.value, f"line {node.start_mark.line + 1}")
        # YAML strips only ordinary spaces from text without quotes.
        return node.value if getattr(node, "style", "") else node.value.strip() or node.value
    keys = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"line {line}: put quotes round text that begins with a brace.")
        refuse_unstorable(key.value, f"line {line}")
        if not key.style and value.value == "" and (mark := mark_in_key(key.value, line)):
            raise InputError(mark)
        if key.value in keys:
            raise InputError(f"line {line}: the key '{key.value}' is given twice. Remove one.")
        lines[(*location, key.value)] = line
        keys[key.value] = _plain(value, (*location, key.value), lines)
    return keys
