"""Reads requests' bodies, and refuses what could not be checked or stored."""

import json
from typing import IO, Any

from rest_framework import parsers
from rest_framework.exceptions import ParseError

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.types.storable import refuse_unstorable

#: Far below the depth at which checking or copying a value would exhaust Python's stack.
MOST_DEPTH = 40
_TOO_DEEP = f"The body nests more than {MOST_DEPTH} levels deep."


def read_json(text: bytes) -> Any:
    try:
        value = json.loads(text)
    except ValueError:
        raise InputError("The body is not valid JSON.") from None
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    if text.count(b"[") + text.count(b"{") > MOST_DEPTH and _is_deep(value):
        raise InputError(_TOO_DEEP)
    return value


def _is_deep(value: Any, left: int = MOST_DEPTH) -> bool:
    if not isinstance(value, list | dict):
        return False
    items = value.values() if isinstance(value, dict) else value
    return not left or any(_is_deep(item, left - 1) for item in items)


def refuse_unstorable_fields(form: Any) -> None:
    refuse_unstorable(dict(form.lists()), "The form")


class JSONParser(parsers.JSONParser):
    def parse(self, stream: IO[Any], *args: Any, **kwargs: Any) -> Any:
        try:
            value = super().parse(stream, *args, **kwargs)
        except RecursionError:
            raise ParseError(_TOO_DEEP) from None
        if _is_deep(value):
            raise ParseError(_TOO_DEEP)
        refuse_unstorable(value, "The body")
        return value


class FormParser(parsers.FormParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        form = super().parse(*args, **kwargs)
        refuse_unstorable_fields(form)
        return form


class MultiPartParser(parsers.MultiPartParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        form = super().parse(*args, **kwargs)
        refuse_unstorable_fields(form.data)
        return form
