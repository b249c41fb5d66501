"""What the report says of a best-worst test."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from earmark_analysis.document.blocks import Figure, Note, Place, Section, TableBlock
from earmark_analysis.document.charts import height_for
from earmark_analysis.document.wording import corrected_p, count, how_many, joined
from earmark_analysis.paradigms.best_worst.tables import BestWorstTables
from earmark_analysis.paradigms.comparing import as_named
from earmark_analysis.paradigms.systems.figures import draw_scores
from earmark_analysis.paradigms.systems.prose import few_sampled
from earmark_analysis.paradigms.systems.tables import MOST_ROWS, PAIR_COLUMNS
from earmark_analysis.statistics.estimates import ALPHA


def findings(test: BestWorstTables) -> Iterator[str]:
    if test.model.joined:
        yield _extremes(test)
    if not test.options.planned and test.comparisons["p"].notna().any():
        yield from _differences(test)
    yield from _cautions(test)


def _extremes(test: BestWorstTables) -> str:
    rows, merits = test.worths.set_index("system"), test.contending_merits()

    def words(merit: float) -> tuple[str, str]:
        names = merits.index[merits == merit]
        worth, low, high = rows.loc[names[0]][["worth", "ci_low", "ci_high"]]
        interval = f" (95% interval {low:.1%} to {high:.1%})" * (len(names) == 1 and pd.notna(low))
        return joined(names, 3), f"{worth:.1%}{interval}"

    (top, high), (bottom, low) = words(merits.max()), words(merits.min())
    told = f"The worth of {top} was {high}."
    if top != bottom:
        told = (
            f"{test.contenders.among.capitalize()}{top} had the highest worth, {high}, and "
            f"{bottom} the lowest, {low}."
        )
    return f"{told} A worth is the chance of being chosen as the best of all {len(rows):,} systems."


def _differences(test: BestWorstTables) -> Iterator[str]:
    every, contenders = test.comparisons, test.contenders
    whom = test.for_whom(contenders.compared)
    pairs = every[contenders.pairs(every)]
    first, second, *_ = *contenders.names, *contenders.aside
    lead = pairs[pairs[["first", "second"]].isin([first, second]).all(axis=1)]
    if test.model.joined and lead["p"].notna().any():
        row, p = as_named(lead, [(first, second)]).iloc[0], lead["p_adjusted"].item()
        named = "the next best, " * (len(contenders.names) > 2) + second
        told = test.gap.told(first, named, row["difference"], row["ci_low"], row["ci_high"])
        yield (
            f"{told}, which is {'a' if p < ALPHA else 'no'} significant difference{whom} "
            f"({corrected_p(p, len(every), test.options.looks)})."
        )
    differ = pairs["p_adjusted"] < ALPHA
    if len(pairs) > 1:
        yield (
            f"Of the {len(pairs):,} pairs of {'contenders' if contenders.aside else 'systems'}, "
            f"{how_many(differ.sum())} differed significantly{whom}, after correcting for all "
            f"{len(every):,} pairs in the test."
        )
    if (voices := test.model.voices).vary:
        other = test.with_options(speakers=voices.other_option)
        shown = (other.comparisons["p_adjusted"][pairs.index] < ALPHA).sum()
        if shown != differ.sum():
            whom = other.for_whom(contenders.compared)
            yield f"The number of pairs that differ is {shown:,}{whom}."


def _cautions(test: BestWorstTables) -> Iterator[str]:
    if not test.model.joined:
        islands = test.names.groupby(test.model.fit.island).agg(lambda own: f"({joined(own)})")
        yield (
            f"No chain of trials joins these sets of systems: {joined(islands)}. So there are no "
            "worths, and systems are compared only within a set. Add trials that mix the sets."
        )
    if test.model.fit.smoothed:
        yield (
            "Some systems never lost to the rest, or never won. The answers show the direction of "
            "such a difference, but set no upper limit to its size."
        )
    if test.comparisons["p"].isna().all():
        yield "There are too few listeners or sentences for intervals and tests."
    else:
        yield from few_sampled(test.answers)


def methods(test: BestWorstTables) -> Iterator[str]:
    model = test.model
    yield (
        f"Worths were fitted to {count(test.clips['trial'].nunique(), 'trial')} by maximum "
        "likelihood, in a sequential best-worst model: the best clip is chosen first, and then the "
        "worst of the rest. Counts of answers have one for each clip of a trial."
    )
    if model.fit.smoothed:
        yield "To keep the worths finite, half a choice for each system was added, shared evenly."
    if tests := int(test.comparisons["p"].count()):
        clusters = joined(f"{role}s" for role in model.sample)
        yield f"Their 95% confidence intervals rest on standard errors clustered by {clusters}."
        yield from model.voices.methods()
        correction = f", with Holm's correction for {tests:,} comparisons" * (tests > 1)
        yield (
            "Systems were compared by two-sided t-tests on the logarithms of their worths, at the "
            f"5% level{correction}."
        )
    yield from test.standing_methods()


def sections(test: BestWorstTables) -> Iterator[Section]:
    rows = test.worths
    draw = partial(
        draw_scores,
        scores=rows.set_index("system").rename(columns={"worth": "mean"}),
        label="Worth",
    )
    figure = Figure("worths", "Worths, with 95% intervals.", draw, height_for(len(rows)))
    caption = (
        "Worths, which sum to 1, and how many of its n trials each system was best and worst in. "
        "The score is best minus worst, over n."
    )
    counts = TableBlock(test.with_ranks(rows.drop(columns="log_worth")), caption, "worths")
    yield Section("Worths", [*map(Note, _cautions(test)), *[figure] * test.model.joined, counts])
    caption = (
        "The first system's log worth minus the second's, and the ratio of their worths. Each "
        "interval is for its pair alone; p is corrected for the number of pairs."
    )
    pairs = TableBlock(
        test.comparisons[[*PAIR_COLUMNS, "ratio"]], caption, "comparisons", MOST_ROWS
    )
    yield Section("Differences between systems", [pairs], Place.APPENDIX)
