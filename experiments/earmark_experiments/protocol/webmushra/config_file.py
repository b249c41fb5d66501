"""Reads a configuration as yaml.js, webMUSHRA's parser, does.

That parser takes the rest of a line as a key's value, whatever it holds, so real configurations
have colons in unquoted text. Here such text gets its quotes, and then it is ordinary YAML.
"""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.study.study_file import MOST_BYTES, MOST_DEPTH, MOST_VALUES
from earmark_experiments.protocol.types.storable import refuse_unstorable
from earmark_experiments.protocol.webmushra.notes import Notes

_DASHES = re.compile(r" *(?:-(?:[ \t]+|$))*")
_KEY = re.compile(r"""("[^"]*"|'[^']*'|[^\s"'\[{#](?:(?! #).)*?):(?:[ \t]+|$)(&\S+(?: +|$))?""")
_BLOCK = re.compile(r"[|>][-+\d]*(\s+#.*)?")
_ESCAPE = re.compile(
    r"""\\(?:[0abtnvfre "/\\N_LP]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|$)|\\"""
)
_HTML_KEYS = ("content", "popupContent")
#: Unlike YAML 1.1, it knows no yes, no, on or off.
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


def text_of(path: Path) -> str:
    """As a browser decodes it. Past the size limit it is cut off."""
    with path.open("rb") as file:
        data = file.read(MOST_BYTES)
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")


def read_config(path: Path, notes: Notes) -> Any:
    """Text, true, false, None, lists and mappings. Numbers stay text."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"a configuration may have at most {MOST_BYTES:,} bytes. Divide the test.")
    text = "\n".join(_with_quotes([line.rstrip() for line in re.split("\r\n?|\n", text_of(path))]))
    try:
        depth = 0
        for event in yaml.parse(text, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            _refuse_too_much(depth)
        root = yaml.compose(text, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"line {line} cannot be read ({error.problem}). Indent with spaces, line up the keys "
            "of each page, and close any quotes and brackets."
        ) from None
    except yaml.YAMLError:
        raise InputError("it is not text. Give the test's YAML file from `configs`.") from None
    return _plain(root, 0, count(), notes) if root else None


def _with_quotes(lines: list[str]) -> Iterator[str]:
    """Every line keeps its number."""
    start = 0
    while start < len(lines):
        line, end = lines[start], start + 1
        dashes = _DASHES.match(line)
        column = dashes.end() if dashes else 0
        key = _KEY.match(line, column)
        value = line[key.end() if key else column :]
        is_html = bool(key and key[1] in _HTML_KEYS)
        if value.startswith("#"):
            value = ""
        if (key and (value or is_html)) or value.startswith(("{", "[")):
            least = column if key else _indent(line)
            while end < len(lines) and (not lines[end] or _indent(lines[end]) > least):
                end += 1
        more = lines[start + 1 : end]
        first = value or next(filter(None, more), "").lstrip()
        if not key or not first or first[0] in "'[{" or _is_syntax(first):
            yield from (line if line.lstrip()[:1] != "#" else "", *more)
        elif first[0] == '"':
            # A backslash that escapes nothing stands for itself.
            yield from (_ESCAPE.sub(_kept_escape, one) for one in (line, *more))
        else:
            if not is_html:
                _refuse_stray_key(more, start + 2)
            yield f"{line[: key.end()]} {_quoted([value, *more])}"
            yield from [""] * len(more)
        start = end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _is_syntax(value: str) -> bool:
    return bool(_BLOCK.fullmatch(value) or re.fullmatch(r"\*[\w-]+(\s+#.*)?", value))


def _kept_escape(found: re.Match[str]) -> str:
    is_known = len(found[0]) > 1 or found.end() == len(found.string)
    return found[0] if is_known else "\\\\"


def _refuse_stray_key(lines: list[str], first: int) -> None:
    for number, line in enumerate(lines, first):
        if re.match(r" *(- |\w+:( |$))", line):
            raise InputError(f"line {number} is indented too far. Line it up with the one above.")


def _quoted(lines: list[str]) -> str:
    text = " ".join(filter(None, (re.split(r"(?:^|\s)#", one)[0].strip() for one in lines)))
    return text if text.lower() in _WORDS else json.dumps(text, ensure_ascii=False)


def _refuse_too_much(depth: int, values: int = 0) -> None:
    if depth > MOST_DEPTH or values > MOST_VALUES:
        raise InputError(f"it has over {MOST_VALUES:,} values, or over {MOST_DEPTH} levels.")


def _plain(node: yaml.Node, depth: int, values: Iterator[int], notes: Notes) -> Any:
    _refuse_too_much(depth, next(values))
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, depth + 1, values, notes) for item in node.value]
    if isinstance(node, yaml.ScalarNode):
        refuse_unstorable(node.value, f"line {node.start_mark.line + 1}")
        if "\ufffd" in node.value:
            notes.add("Some letters could not be read. Save the configuration as UTF-8.")
        return node.value if node.style else _WORDS.get(node.value.lower(), node.value)
    own: dict[str, Any] = {}
    merged: dict[str, Any] = {}
    for key, item in node.value:
        line, value = key.start_mark.line + 1, _plain(item, depth + 1, values, notes)
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"line {line}: put quotes round text that begins with a brace.")
        refuse_unstorable(key.value, f"line {line}")
        if key.value == "<<":
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise InputError(f"line {line}: `<<` needs keys to merge. Give it an alias.")
                merged = source | merged
        elif own.setdefault(key.value, value) != value:
            text = f"Line {line} is left out: it gives `{key.value}` again, and the first counts."
            notes.add(text, is_grave=True)
    return merged | own
