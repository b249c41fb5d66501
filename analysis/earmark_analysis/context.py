"""What a report needs to know about a study beyond its answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Rows = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Supplement:
    """A ready table for the report to carry, such as the balance audit."""

    name: str
    title: str
    caption: str
    rows: Rows


@dataclass(frozen=True)
class Plan:
    """The options `planned` and `margin`, as they stood at some time."""

    planned: Sequence[str] = ()
    margin: float | None = None


@dataclass(frozen=True)
class PartContext:
    """One part as it ran. Only `options` may change a figure; the rest is wording and order."""

    name: str
    paradigm: str
    question: str = ""
    #: Each answer on offer, in the order shown, with its label ("" for none): {"1": "Bad", ...}.
    choices: Mapping[str, str] = field(default_factory=dict)
    #: Whole sentences for the methods paragraph, on the design and on how trials were presented.
    methods: Sequence[str] = ()
    #: Keyword options of this paradigm's analysis.
    options: Mapping[str, Any] = field(default_factory=dict)
    supplements: Sequence[Supplement] = ()
    #: Sentences that come before the findings.
    lead: Sequence[str] = ()
    #: Rounds that chose who went on, each with the sentences that stand in for its findings.
    heats: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: The systems that every round held, and that so were never chosen as finalists.
    anchors: Sequence[str] = ()
    #: None outside a study, where nobody can tell when the options were chosen.
    plan_at_opening: Plan | None = None
    #: Where the answers carry the names to print: what each was called, in the order to print.
    given_names: Mapping[str, str] = field(default_factory=dict)

    def as_given(self, name: str) -> str:
        """For a rule that goes by a name, since what is printed must not change a result."""
        names = self.given_names
        return names.get(name) or "/".join(names.get(side, side) for side in name.split("/"))


@dataclass(frozen=True)
class StudyContext:
    """A whole study as it ran."""

    title: str
    parts: Sequence[PartContext]
    #: The rows of listeners.csv, so that those who gave no answer are counted too.
    listeners: Rows = ()
    #: Whole sentences for the methods paragraph: loudness, sample rate, seed, screening.
    methods: Sequence[str] = ()
    #: The report says on top, and in its methods, when the listeners were simulated.
    simulated: bool = False
    supplements: Sequence[Supplement] = ()
    #: How many more joined and were not eligible. Anonymous data have no rows for them.
    unlisted: int = 0
