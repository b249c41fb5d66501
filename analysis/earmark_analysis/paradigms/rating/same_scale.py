"""Whether two evaluations were rated on one scale, without which they cannot be compared."""

from typing import NamedTuple

from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.rating.scales import USUAL, Ends, scale_of
from earmark_analysis.statistics.arrays import FloatArray

#: A guessed scale may lack a point that nobody used, so others' ratings count as off it only beyond
#: this share of its length, and a few of them may be.
LEEWAY, MOST_OFF = 0.2, 0.05


class Ratings(NamedTuple):
    values: FloatArray
    stated: Ends | None

    @property
    def ends(self) -> Ends:
        return scale_of(self.values, self.stated)[:2]

    def rules_out(self, other: "Ratings") -> bool:
        if self.stated and other.stated:
            return self.stated != other.stated
        low, high = self.ends
        leeway = 0 if self.stated else LEEWAY * (high - low)
        off = float(((other.values < low - leeway) | (other.values > high + leeway)).mean())
        # Where no usual scale holds the ratings, their range says nothing of the scale's ends.
        return off > 0 if self.stated else self.ends in USUAL and off > MOST_OFF

    def __str__(self) -> str:
        if self.stated:
            return f"a scale of {self.stated[0]:g} to {self.stated[1]:g}"
        return f"ratings from {self.values.min():g} to {self.values.max():g}"


def check_one_scale(sides: tuple[Ratings, Ratings], names: tuple[str, str], scale: str) -> None:
    one, other = sides
    if not (one.rules_out(other) or other.rules_out(one)):
        return
    stated = one.stated and other.stated
    cure = "Convert the ratings of one to the scale of the other."
    if not stated:
        low, high = min(one.ends[0], other.ends[0]), max(one.ends[1], other.ends[1])
        ends = f"{scale}=" * bool(scale) + f"{low:g},{high:g}"
        cure += f" If both did use one scale, give its ends as an option, such as scale={ends}."
    raise InputError(
        f"The two evaluations {'used' if stated else 'seem to have used'} different scales"
        f"{f' for {scale}' * bool(scale)}, so their means cannot be compared: {names[0]} has "
        f"{one}, and {names[1]} has {other}. {cure}"
    )
