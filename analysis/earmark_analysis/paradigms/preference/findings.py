"""What the report says about preferences."""

from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from earmark_analysis.document.wording import corrected_p, how_many, joined, number
from earmark_analysis.paradigms.preference.pairs import turned
from earmark_analysis.paradigms.preference.tables import PreferenceTables
from earmark_analysis.paradigms.preference.trials import Trials
from earmark_analysis.paradigms.systems.prose import few_sampled
from earmark_analysis.statistics.estimates import ALPHA

MOST_NAMED = 5
ONE_ORDER = (
    "Each pair was played in one order only, so a liking for a system cannot be told from a "
    "leaning to the first or the second clip. No pair is tested, and the figures hold only for "
    "that order. If the order was in fact shuffled and the table does not record it, set the "
    "option shuffled to true."
)


def findings(preference: PreferenceTables) -> Iterator[str]:
    pairs = preference.comparisons
    if pairs is None:
        return
    if not preference.trials.confounded:
        yield from _grades(preference)
        if len(pairs) == 1:
            yield from _one_pair(preference, pairs)
        else:
            yield from _leaders(preference)
            yield from () if preference.options.planned else _differences(preference)
        yield from _side(preference.trials)
    elif pd.notna(first := preference.percent_first):
        yield f"Of the answers that chose a side, {number(first, 1)}% chose the first clip."
    yield from cautions(preference)


def _side(trials: Trials) -> Iterator[str]:
    if bias := (trials.grade_bias if trials.graded else trials.choice_bias).value:
        yield (
            f"Listeners leaned toward the {'first' if bias > 0 else 'second'} clip, and these "
            "figures are corrected to what equal playing orders would have given."
        )


def _grades(preference: PreferenceTables) -> Iterator[str]:
    if (scores := preference.scores) is not None and len(scores):
        inside = scores["system"].isin(preference.contenders.names)
        scores = scores[inside] if inside.any() else scores
        for _, row in scores.iloc[sorted({0, len(scores) - 1})].iterrows():
            grade = _with_interval(row, "mean", "ci_low", "ci_high")
            grade += _whom(preference, [row["system"], row["baseline"]])
            yield f"Against {row['baseline']}, {row['system']} had a mean grade of {grade}."


def _one_pair(preference: PreferenceTables, pairs: pd.DataFrame) -> Iterator[str]:
    pair, voices = pairs.iloc[0], preference.voices
    won = _with_interval(pair, "percent_won", "percent_low", "percent_high", 1, "%")
    wins = f"{pair['first']} won {won} of its comparisons with {pair['second']}{voices.whom}."
    if preference.options.planned:
        yield wins
        return
    subject = "The preference"
    if not preference.graded:
        yield wins
    elif abs(pair["difference"]) < 0.005:
        subject = "The mean grade favored neither system, and"
    else:
        # The test is of the mean grade, which may favor the system that won less often.
        ahead = (pairs if pair["difference"] > 0 else turned(pairs)).iloc[0]
        points = number(ahead["difference"])
        subject = f"The mean grade favored {ahead['first']} by {points} points, which"
    if pd.notna(pair["p_adjusted"]):
        yield f"{subject} was {_verdict(preference, pair['p_adjusted'])}{voices.whom}."
        if (other := _other_voices(preference, "comparisons")) is not None:
            whom = preference.for_other_voices.voices.whom
            yield f"It was {_verdict(preference, other['p_adjusted'].item())}{whom}."
    if preference.graded:
        yield f"Counting only the side that each grade took, {wins}"


def _verdict(preference: PreferenceTables, p: float) -> str:
    verdict = "significant" if p < ALPHA else "not significant"
    return f"{verdict} ({corrected_p(p, 1, preference.options.looks)})"


def _leaders(preference: PreferenceTables) -> Iterator[str]:
    contenders, whom = preference.contenders, preference.voices.whom
    merits, rates = preference.merits()[contenders.names], pd.DataFrame(preference.win_rates)
    if merits.max() > merits.min():
        yield from _first_place(preference, merits.index[merits == merits.max()].tolist())
    rates = rates[rates["system"].isin(contenders.names)]
    if rates["percent_won"].nunique() > 1:
        most, least = (
            _with_interval(row, "percent_won", "ci_low", "ci_high", 1, "%")
            + f" for {row['system']}"
            for _, row in rates.iloc[[0, -1]].iterrows()
        )
        yield f"The share of comparisons won ran from {least} to {most}{whom}."


def _first_place(preference: PreferenceTables, leaders: list[str]) -> Iterator[str]:
    """A system is called preferred only where the tests show it ahead of every other contender."""
    contenders, wins = preference.contenders, preference.wins()
    beaten = {*wins["second"][wins["first"].isin(leaders)]}
    close = [name for name in contenders.names if name not in beaten.union(leaders)]
    whom = _whom(preference, contenders.compared)
    if len(leaders) == 1 and not close:
        opening = f"{contenders.among}listeners".capitalize()
        yield f"{opening} preferred {leaders[0]} to each of the others{whom}."
        return
    opening = f"{contenders.among}allowing for which systems each one met".capitalize()
    yield f"{opening}, {joined(leaders, 3)} came first."
    # Planned comparisons have a lighter correction, and may show what these tests do not.
    if close and not preference.options.planned:
        yield f"That lead is not shown over {joined(close)}{whom}."


def _whom(preference: PreferenceTables, systems: Collection[str]) -> str:
    whom = preference.for_whom(systems)
    return whom and f",{whom}"


def _differences(preference: PreferenceTables) -> Iterator[str]:
    whom = _whom(preference, compared := preference.contenders.compared)
    own = "in mean grade" if preference.graded else "in the trials where the two met"
    overall = "when their trials against other systems were counted too"
    for name, how in (("comparisons", own), ("worth_ratios", overall)):
        rows = _among_contenders(preference, name)
        if rows is None or not (tested := int(rows["p_adjusted"].count())):
            continue
        every = len(preference.pair_estimates)
        counted = "their number" if len(rows) == every else f"all {every:,} pairs in the test"
        differing, pairs = _differing(rows), "pairs" + " of contenders" * (len(rows) < every)
        said = f"{how_many(differing)} of the {tested:,} {pairs} differed"
        if tested == 1:
            names = joined(rows.dropna(subset="p_adjusted").iloc[0][["first", "second"]])
            said = f"{names} {'differed' if differing else 'did not differ'}"
            counted = f"all {every:,} pairs in the test"
        named = _named(rows) * (name == "comparisons")
        yield f"After correcting for {counted}, {said} significantly {how}{whom}{named}."
        if (other := _other_voices(preference, name)) is not None:
            others = preference.for_other_voices.for_whom(compared).removeprefix(" for")
            did = f"{how_many(_differing(other))} of them did"
            if tested == 1:
                did = "they did" if _differing(other) else "they did not"
            yield f"For{others}, {did}."


def _among_contenders(preference: PreferenceTables, table: str) -> pd.DataFrame | None:
    """The table's pairs of contenders. Where these met only a reference, all its pairs."""
    if (rows := preference.tables()[table]()) is None:
        return None
    own = preference.contenders.pairs(rows)
    return rows[own] if own.any() else rows


def _named(pairs: pd.DataFrame) -> str:
    """Which pairs differ, where they are few enough for a sentence."""
    pairs = pairs[pairs["p_adjusted"] < ALPHA]
    if not 0 < len(pairs) <= MOST_NAMED:
        return ""
    ahead = pd.concat([pairs[pairs["difference"] > 0], turned(pairs[pairs["difference"] < 0])])
    return ": " + joined(ahead["first"] + " over " + ahead["second"])


def _differing(pairs: pd.DataFrame) -> int:
    return int((pairs["p_adjusted"] < ALPHA).sum())


def _other_voices(preference: PreferenceTables, table: str) -> pd.DataFrame | None:
    """The table under the other view of speakers, if less differs for new voices than for these."""
    voices, pairs = preference.voices, _among_contenders(preference, table)
    if pairs is None or not voices.vary or _differing(pairs) == len(pairs) * voices.random:
        return None
    other = _among_contenders(preference.for_other_voices, table)
    if other is None or other["p_adjusted"].isna().all():
        return None
    gain = _differing(other) - _differing(pairs)
    return other if (gain > 0 if voices.random else gain < 0) else None


def _with_interval(
    row: "pd.Series[Any]", value: str, low: str, high: str, decimals: int = 2, unit: str = ""
) -> str:
    text, start, end = (number(row[name], decimals) for name in (value, low, high))
    return text + unit + f" (95% interval {start} to {end})" * bool(pd.notna(row[low]))


def cautions(preference: PreferenceTables) -> Iterator[str]:
    if not preference.fit.joined:
        yield "No chain of comparisons joins all the systems, so they have no worths."
    if preference.trials.confounded:
        yield ONE_ORDER
    if preference.pair_estimates["ci_low"].isna().all():
        yield "There are too few listeners or answers for intervals or tests of the pairs."
    else:
        yield from few_sampled(preference.answers)
