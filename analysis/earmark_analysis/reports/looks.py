"""Tells of a study's looks in its report."""

from collections.abc import Iterator

from earmark_analysis.document.wording import count, joined
from earmark_analysis.statistics.looks import Looks, look_level, planned_shares, runs


def findings_on_looks(looks: Looks) -> Iterator[str]:
    if shares := planned_shares(looks):
        yield (
            f"The study was allowed to stop early, and its tests allow for "
            f"{count(len(shares), 'look')} at the data, the last with {shares[-1]:.0%} of the "
            "information that was planned."
        )
    if runs(looks) > 1:
        yield (
            "Listeners were added after results had been seen, so the tests allow for "
            f"{runs(looks)} {'such ' * bool(shares)}looks at the data. A difference may therefore "
            "fail its test though its interval leaves out zero."
        )


def methods_on_looks(looks: Looks) -> Iterator[str]:
    if shares := planned_shares(looks):
        level = look_level(looks)
        percents = joined((f"{share:.0%}" for share in shares), most=len(shares))
        yield (
            f"The tests allow for {count(len(shares), 'look')}, at {percents} of the planned "
            "information, by Lan–DeMets alpha spending of the O’Brien–Fleming type. At the last of "
            "them, a single two-sided test at the 5% level needed an ordinary p under "
            f"{level:.2g}. All p-values are repeated p-values, except those of single listeners. "
            "All intervals of a difference or a ratio between two systems, conditions or groups "
            "are repeated confidence intervals, which hold at all looks at once. Those of scores, "
            "agreement and correlations are ordinary ones. A difference that stops a study early "
            "tends to be overestimated."
        )
    if (times := runs(looks)) > 1:
        yield (
            f"Listeners were added {'once' if times == 2 else f'{times - 1} times'} after results "
            f"had been seen. To allow for these {times} looks, adjusted p-values were multiplied "
            f"by {times**2}, the square of their number. The intervals were not widened"
            f"{' for that' * bool(shares)}."
        )
