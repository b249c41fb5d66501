"""Names what pasting leaves in a study file. YAML blames it on another cause, or another line."""

import re
import unicodedata
from contextlib import suppress

import yaml

_ODD = "[\u00a0\u2000-\u200b\u202f\u2060\u3000\ufeff]"
_KEY = r"(?:^[ -]*|[{,] *)[A-Za-z_][A-Za-z0-9_-]*"
#: Where YAML needs an ordinary space or colon: in the indentation, and round a key's colon.
_STRAY = re.compile(rf"^ *(\t)|^ *(?:- *)?({_ODD})|{_KEY}(?:({_ODD}):|:({_ODD})|(：))")


def stray_mark(text: str, last_line: int | None = None) -> str:
    """The first one as a fault, or "". Ask only about a file that has been refused."""
    lines = text.splitlines()[:last_line]
    prose = _lines_of_prose(text)
    for number, line in enumerate(lines, 1):
        if number in prose or line.lstrip().startswith("#"):
            continue
        if line.startswith("```"):
            return f"line {number} is a Markdown fence (```), and no YAML. Delete such lines."
        if found := _STRAY.search(line):
            return _fault(found[found.lastindex or 0], number)
    return ""


def mark_in_key(key: str, line: int) -> str:
    """Within braces, YAML takes `key: value` for one long key if its space is an odd one."""
    found = re.search(f":({_ODD})", key)
    return _fault(found[1], line) if found else ""


def _fault(mark: str, line: int) -> str:
    if mark == "\t":
        return f"line {line} is indented with a tab. Indent with spaces."
    wanted = "colon and a space" if mark == "：" else "space"
    name = unicodedata.name(mark).lower()
    return (
        f"line {line} has {'an' if name[0] in 'ei' else 'a'} {name} (U+{ord(mark):04X}), as pasted "
        f"text often does. Type an ordinary {wanted} in its place, on any later line too."
    )


def _lines_of_prose(text: str) -> set[int]:
    """Those that continue a text in quotes or a block, where any mark may stand."""
    lines: set[int] = set()
    # The events before a fault are enough, since only earlier lines are searched.
    with suppress(yaml.YAMLError):
        for event in yaml.parse(text, yaml.CBaseLoader):
            if isinstance(event, yaml.ScalarEvent) and event.style:
                start, end = event.start_mark, event.end_mark
                if start and end:
                    lines.update(range(start.line + 2, end.line + 1 + bool(end.column)))
    return lines
