"""Takes codes, links and people's ids out of a study's settings."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from pydantic import BaseModel

from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.annotations import shape_of
from earmark_experiments.protocol.types.schema import Mark
from earmark_experiments.services.datasets.dataset import Dataset

WITHHELD = "(withheld)"
#: Any link in a text for listeners may lead to a panel, or carry a code.
_LINK = re.compile(r"(?i)\b(https?://|www\.)[^\s<>)\]]*[^\s<>)\].,]")
#: So short a text names nobody, and stands for other things.
_SHORT = re.compile(r"\d{1,3}|.{0,2}")


def public_protocol(named: Dataset, anonymous: Dataset) -> Protocol:
    """Without recruitment, which bears on no result. `named` tells which ids to look for."""
    protocol = named.protocol
    codes = (ending.code for _, ending in protocol.completion if ending and ending.code)
    ids = (
        text
        for one in named.records
        for parameters in (one.parameters, *one.other_parameters)
        for text in (one.participant, *parameters.values())
    )
    keys = _cleaned(protocol, _cleaning({*codes, *ids}))
    for part in keys["parts"]:
        if "analysis" in part:
            part["analysis"] = anonymous.public_options(part["analysis"])
    for key in ("panel", "completion", "not_after", "only_after"):
        del keys[key]
    return Protocol.model_validate(keys)


def _cleaning(secrets: Iterable[str]) -> Callable[[str], str]:
    longest_first = sorted((s for s in secrets if not _SHORT.fullmatch(s)), key=len, reverse=True)

    def clean(text: str) -> str:
        text = _LINK.sub(WITHHELD, text)
        for secret in filter(text.__contains__, longest_first):
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", WITHHELD, text)
        return text

    return clean


def _cleaned(value: Any, clean: Callable[[str], str], *, is_wording: bool = False) -> Any:
    """As plain keys. Only wording is cleaned, since the rest gives the answers their meaning."""
    if isinstance(value, BaseModel):
        keys = {}
        for key, field in type(value).model_fields.items():
            shape = shape_of(field)
            marks = (shape_of(shape.inner[1]) if shape.origin is dict else shape).marks
            keys[key] = _cleaned(getattr(value, key), clean, is_wording=Mark.WORDING in marks)
        return keys
    if isinstance(value, dict):
        return {key: _cleaned(one, clean, is_wording=is_wording) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_cleaned(one, clean, is_wording=is_wording) for one in value]
    return clean(value) if is_wording and isinstance(value, str) else value
