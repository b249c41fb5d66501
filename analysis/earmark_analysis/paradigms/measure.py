"""What `compare` needs to know of a measure, besides its figures."""

from dataclasses import dataclass

#: The name of a row that pools the others.
OVERALL = "overall"


@dataclass(frozen=True)
class Measure:
    #: As the subject of a sentence, such as "the mean rating".
    subject: str
    #: What each row is of.
    kind: str = "condition"
    #: Follows the subject, with the row's name in the braces.
    of: str = "for {}"
    #: Whether an average over the rows means something. One over shares that sum to 100 does not.
    averaged: bool = False
    #: The value that stands for 100%, if it is a rate.
    whole: float | None = None
    #: What a difference is counted in, if it is no rate.
    unit: str = ""


def percent_correct(kind: str = "condition", of: str = "in {}") -> Measure:
    return Measure("accuracy", kind, of, averaged=True, whole=100)
