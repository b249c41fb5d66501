"""Text that JSON and YAML can carry, but PostgreSQL cannot store: NUL, and lone surrogates."""

import re
from typing import Any

from earmark_analysis.errors import InputError

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def refuse_unstorable(value: Any, where: str) -> None:
    """Looks through lists and mappings, and names the innermost key in place of `where`."""
    if isinstance(value, str) and (found := _UNSTORABLE.search(value)):
        what = "a NUL character" if found[0] == "\0" else "half of a character"
        raise InputError(f"{where} holds {what}, which cannot be stored. Type the text again.")
    if isinstance(value, list):
        for item in value:
            refuse_unstorable(item, where)
    elif isinstance(value, dict):
        for key, item in value.items():
            refuse_unstorable(key, where)
            refuse_unstorable(item, f"'{key}'")


def made_storable(value: Any) -> Any:
    """With Unicode's replacement character for each, so that no text becomes empty."""
    if isinstance(value, list):
        return list(map(made_storable, value))
    if isinstance(value, dict):
        return {made_storable(key): made_storable(item) for key, item in value.items()}
    return _UNSTORABLE.sub("\ufffd", value) if isinstance(value, str) else value
