"""What a part makes of an answer."""

import unicodedata
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from earmark_experiments.protocol.types.trial import Step

#: `answer`, and whatever was asked beside it.
Answer = dict[str, Any]
#: What is stored for a trial whose deadline passed.
MISSED: Answer = {"answer": None, "missed": True}


def as_one_line(typed: str) -> str:
    """Without control codes and half characters, which no table can hold."""
    kept = (" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in typed)
    return " ".join("".join(kept).split())


class Response(NamedTuple):
    step: Step
    answer: Answer
    rt_ms: float | None = None
    plays: str = ""
    answered_at: str = ""
    #: False when it came over a day after the study closed.
    in_time: bool = True
    #: What the listener typed beside the answer, which could tell who they are.
    comment: str = ""


class Row(NamedTuple):
    """A part's share of one row of responses.csv."""

    #: The answer, and the analysis's roles.
    cells: dict[str, Any]
    #: The stimuli's attributes, under the part's `attribute_names`.
    attributes: Mapping[str, str]


class Judgment(NamedTuple):
    """What screening compares between listeners."""

    #: What was judged, in terms that many listeners share, such as a system.
    subject: Hashable
    value: float | str


@dataclass(frozen=True)
class ListenerFacts:
    """What an answer tells about the listener."""

    attributes: Mapping[str, str] = field(default_factory=dict)
    #: Why they may not go on, if they may not. They may try again while the part has steps left.
    failure: str = ""
