"""One account of the listeners, whose numbers add up: for a study, a part or a file alike."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from earmark_analysis.document.wording import count
from earmark_analysis.scoring.outcomes import EXCLUDED, Outcome

#: In the order of the account. `{was}` becomes "was" or "were".
_PHRASES = {
    Outcome.WITHDREW: "withdrew",
    Outcome.INELIGIBLE: "{was} not eligible",
    Outcome.UNFINISHED: "did not finish",
    Outcome.LATE: "finished over a day after the study closed",
    Outcome.BY_RULE: "{was} excluded by a screening rule",
    Outcome.BY_HAND: "{was} excluded by the experimenter",
    Outcome.MARKED: "{was} marked as not analyzed",
    Outcome.PARTLY_ANALYZED: "did not finish, but had their answers analyzed",
    Outcome.RESTORED: "{was} analyzed because the experimenter overruled a screening rule",
    Outcome.ANALYZED: "{was} analyzed",
}
_WITH_REASONS = (Outcome.INELIGIBLE, *EXCLUDED)
_ALSO_ANALYZED = (Outcome.PARTLY_ANALYZED, Outcome.RESTORED)
MOST_REASONS = 3
_FIGURE = re.compile(r"(?<!\S)(\d+(?:\.\d+)?)(?=[\s%),;]|$)")


class Line(NamedTuple):
    outcome: Outcome
    #: For those excluded by rules, the first that they broke.
    rule: str
    listeners: int
    reasons: str

    @property
    def phrase(self) -> str:
        what = _PHRASES[self.outcome].format(was="was" if self.listeners == 1 else "were")
        return f"{self.listeners:,} {what}" + (f" ({self.reasons})" if self.reasons else "")


class Account:
    def __init__(self, listeners: pd.DataFrame, unlisted: int = 0) -> None:
        """From a row for each, with `outcome`, `excluded_by` and `reason`.

        So many `unlisted` were not eligible, and have no row.
        """
        if unlisted:
            blank = {"outcome": Outcome.INELIGIBLE.value, "excluded_by": "", "reason": ""}
            listeners = pd.concat([listeners, pd.DataFrame([blank] * unlisted)], ignore_index=True)
        self.invited = int((listeners["outcome"] == Outcome.INVITED).sum())
        self.total = len(listeners) - self.invited
        self.lines = [line for outcome in _PHRASES for line in _lines(listeners, outcome)]

    @property
    def excludes_anyone(self) -> bool:
        return any(line.outcome in EXCLUDED for line in self.lines)

    def sentence(self, who: str) -> str:
        """`who` says what they all did, such as "joined"."""
        if [line.outcome for line in self.lines] in ([Outcome.ANALYZED], []):
            return f"{count(self.total, 'listener')} {who}, and none was left out."
        phrases = [line.phrase for line in self.lines]
        if len(self.lines) > 1 and self.lines[-2].outcome in _ALSO_ANALYZED:
            phrases[-1] = phrases[-1].replace(" ", " more ", 1)
        listed = "; ".join(phrases[:-1]) + "; and " * (len(phrases) > 1) + phrases[-1]
        return f"Of {count(self.total, 'listener')} who {who}, {listed}."

    def sentences(self) -> Iterator[str]:
        """Of a whole study."""
        yield self.sentence("joined") if self.total else "Nobody joined."
        if self.invited:
            yield f"{count(self.invited, 'invitation')} went unused."

    def table(self) -> pd.DataFrame:
        rows = pd.DataFrame(self.lines, columns=list(Line._fields))
        return rows.assign(outcome=rows["outcome"].map(str))


def _lines(listeners: pd.DataFrame, outcome: Outcome) -> Iterator[Line]:
    own = listeners[listeners["outcome"] == outcome]
    reasons, rules = own["reason"], pd.Series("", own.index)
    if outcome == Outcome.BY_RULE and len(own):
        rules = own["excluded_by"].str.partition("|")[0]
        reasons = reasons.str.partition("; ")[0]
    for rule, given in reasons.groupby(rules):
        # Otherwise the reason that one listener has would seem to be everyone's.
        texts = given.str.rstrip(".").replace("", "no reason given")
        texts = texts.str.replace("^not eligible: ", "by their answer on ", regex=True)
        shown = _merged(texts) if outcome in _WITH_REASONS and any(given) else []
        more = ["others are in the table of listeners"] * (len(shown) > MOST_REASONS)
        yield Line(outcome, str(rule), len(given), "; ".join(shown[:MOST_REASONS] + more))


def _merged(reasons: "pd.Series[str]") -> list[str]:
    """The commonest first. Reasons that differ only in their figures count as one.

    >>> _merged(pd.Series(["left part 2b", "failed 10 of 12 checks", "failed 3 of 12 checks"]))
    ['failed 3–10 of 12 checks', 'left part 2b']
    """
    figures: dict[tuple[str, ...], list[list[str]]] = {}
    for pieces in map(_FIGURE.split, reasons):
        figures.setdefault(tuple(pieces[::2]), []).append(pieces[1::2])
    texts = []
    for words, rows in sorted(figures.items(), key=lambda item: -len(item[1])):
        ends = [(min(own, key=float), max(own, key=float)) for own in zip(*rows, strict=True)]
        spans = ["–".join(dict.fromkeys(pair)) for pair in ends]
        texts.append("".join(word + span for word, span in zip(words, [*spans, ""], strict=True)))
    return texts
