"""The sentences that say how one measure differs between two evaluations."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from earmark_analysis.document.wording import count, joined, number, p_value
from earmark_analysis.paradigms.measure import OVERALL, Measure
from earmark_analysis.statistics.estimates import ALPHA


@dataclass(frozen=True)
class Sentences:
    measure: Measure
    names: tuple[str, str]
    #: Whom the tests hold for, with a leading space. Empty where no speakers are named.
    whom: str

    def overall(self, row: pd.Series, shared: int) -> str:
        """`shared` is how many rows both evaluations have, of which some may not be in `row`."""
        kind, averaged, subject = self.measure.kind, int(row["averaged"]), self._subject(row)
        if averaged > 1:
            some = f"{averaged:,} of " * (averaged < shared)
            subject = f"over {some}the {count(shared, kind)} that both evaluations had, {subject}"
        verdict = "That difference could not be tested."
        if pd.notna(row["p"]):
            clear = "a clear" if row["p_adjusted"] < ALPHA else "not a clear"
            verdict = f"That is {clear} difference{self.whom}."
        return _sentence(f"{self._change(subject, row)} {verdict}")

    def one_by_one(self, rows: pd.DataFrame, most: int) -> Iterator[str]:
        """The `most` clearest get a sentence each."""
        kind, subject = self.measure.kind, self.measure.subject
        if not (tested := int(rows["p"].count())):
            yield f"No single {kind} could be tested for a difference in {subject}."
            return
        clear = clearest(rows)
        which = f"the {count(tested, kind)}" + " tested" * (tested < len(rows))
        yield (
            f"Taken one at a time, {len(clear) or 'none'} of {which} differed clearly in {subject}"
            f"{self.whom and ','}{self.whom}."
        )
        for _, row in clear.head(most).iterrows():
            yield _sentence(self._change(self._subject(row), row))
        rest = clear.iloc[most:]
        for way, own in rest.groupby(rest["difference"].map(_way), sort=False):
            others = joined(own["name"])
            yield _sentence(f"{subject} was clearly {way} in {self.names[0]} for {others}.")

    def correlation(self, row: pd.Series) -> str:
        return (
            f"Across the {count(row['n'], self.measure.kind)}, {self.measure.subject} in "
            f"{self.names[0]} correlated with that in {self.names[1]} at r = "
            f"{number(row['pearson_r'])} ({_p(row)})."
        )

    def only_for_these(self, rows: pd.DataFrame) -> str:
        """`rows` are clear with speakers fixed, though the other findings say that they are not."""
        change = self._change(self._subject(rows.iloc[0]), rows.iloc[0])
        more = f" The difference was also clear {_places(rows[1:], 'and')}." * (len(rows) > 1)
        return (
            f"With speakers taken as fixed, {change}{more} "
            f"That holds{self.whom}, and is not shown for new voices."
        )

    def not_for_new(self, rows: pd.DataFrame) -> str:
        where = _places(rows, "or")
        return f"For new voices, a difference in {self.measure.subject} is not shown {where}."

    def _subject(self, row: pd.Series) -> str:
        if row["name"] == OVERALL:
            return self.measure.subject
        return f"{self.measure.subject} {self.measure.of.format(row['name'])}"

    def _change(self, subject: str, row: pd.Series) -> str:
        """The size is given without its sign, so its interval is turned with it."""
        first, second = self.names
        rate, sign = self.measure.whole, -1 if row["difference"] < 0 else 1
        factor, decimals = (100 / rate, 1) if rate else (1, 2)
        one, other = (
            number(factor * row[side], decimals) + "%" * bool(rate) for side in ("first", "second")
        )
        size = number(factor * abs(row["difference"]), decimals)
        details, change = [], f"was {one} in both {first} and {second}"
        if one != other:
            unit = "percentage points" if rate else self.measure.unit
            amount = " ".join(filter(None, [size, unit, _way(row["difference"])]))
            change = f"was {amount} in {first} than in {second}"
            details.append(f"{one} against {other}")
        if pd.notna(row["p"]):
            low, high = sorted(sign * factor * row[end] for end in ("ci_low", "ci_high"))
            details.append(
                f"95% interval of the difference {number(low, decimals)} to "
                f"{number(high, decimals)}, {_p(row)}"
            )
        return f"{subject} {change}" + f" ({'; '.join(details)})" * bool(details) + "."


def clearest(rows: pd.DataFrame) -> pd.DataFrame:
    """Those that differ clearly, the clearest first."""
    return rows[rows["p_adjusted"] < ALPHA].sort_values("p", kind="stable")


def _places(rows: pd.DataFrame, link: str) -> str:
    whole = rows["name"] == OVERALL
    names = joined(rows["name"][~whole])
    return f" {link} ".join(["overall"] * bool(whole.any()) + [f"for {names}"] * bool(names))


def _way(difference: float) -> str:
    return "higher" if difference > 0 else "lower"


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def _p(row: pd.Series) -> str:
    return "adjusted " * bool(row["p_adjusted"] != row["p"]) + p_value(row["p_adjusted"])
