"""What the report says in plain words of one attribute."""

from collections.abc import Callable, Iterator

import pandas as pd

from earmark_analysis.answers.spellings import alike_but_for_case
from earmark_analysis.document.wording import count, joined, number, p_value
from earmark_analysis.paradigms.comparing import turned
from earmark_analysis.reports.factors.crossing import MOST_CELLS, MOST_VALUES, Crossing
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.two_way import FTest

#: What a p of one attribute becomes, once it is corrected along with those of the others.
Correction = Callable[[float], float]


def unfit(crossing: Crossing) -> Iterator[str]:
    """Why it has no tables, if the answers compare anything at all."""
    if crossing.values.empty:
        yield f"No answer has a value of {crossing.name}, so it was not tested."
    elif crossing.is_system:
        yield (
            f"The option by names {crossing.name}, but the systems cannot be crossed with "
            "themselves. Name a second column, such as the speakers’ gender."
        )
    elif crossing.whole is not None:
        yield (
            f"With {count(crossing.values.nunique(), 'value')}, {crossing.name} makes "
            f"{count(len(crossing.whole.grid), 'cell')}. It was not tested, since the most is "
            f"{MOST_VALUES} values and {MOST_CELLS:,} cells. Name a column that groups its values."
        )


def interaction(crossing: Crossing, correct: Correction) -> Iterator[str]:
    name, test, kinds = crossing.name, crossing.interaction, crossing.two_way.kinds
    if crossing.values.nunique() < 2:
        yield f"All answers had the same {name} ({crossing.values.iloc[0]}), so it was not tested."
    elif pd.isna(test.f):
        yield from _untested(crossing)
    else:
        claim = f"the differences between {kinds} depended on {name}"
        told = list(_verdict(crossing, claim, correct, lambda own: own.interaction))
        shown = correct(test.p) < ALPHA
        # A reference that stays on top makes an interaction of whatever lowers all the others.
        if pd.notna((own := crossing.among_contenders).f):
            before, shown = shown, correct(own.p) < ALPHA
            verdict = (
                ("That also holds" if before else "It is shown") if shown else "That is not shown"
            )
            figures = _figures(own, correct(own.p))
            told += [f"{verdict} among the contenders alone ({figures})."] * (before or shown)
        yield " ".join(told)
        if shown and (example := " ".join(_widest_change(crossing))):
            yield example


def _untested(crossing: Crossing) -> Iterator[str]:
    name, kinds, main = crossing.name, crossing.two_way.kinds, crossing.main_effect
    lacking = "there are too few listeners for each value, or their answers do not vary"
    if not crossing.two_way.testable.all():
        lacking = "too few cells can be used"
    if main is not None and crossing.cells["system"].nunique() == 1:
        # There are no differences to ask about, and the main effect is the whole result.
        yield from [f"The effect of {name} cannot be tested, since {lacking}."] * pd.isna(main.f)
        return
    if crossing.two_way.testable.all() and not crossing.interaction.df1:
        lacking = f"no two {kinds} were both heard with the same two values"
    question = f"Whether the differences between {kinds} depend on {name}"
    yield f"{question} cannot be tested, since {lacking}."


def main_effect(crossing: Crossing, correct: Correction) -> Iterator[str]:
    if (test := crossing.main_effect) is None or pd.isna(test.f):
        return
    two_way = crossing.two_way
    means = crossing.cells.pivot(index="value", columns="system", values="mean")
    over = f", averaged over the {two_way.kinds}," * (means.shape[1] > 1)
    article = "" if two_way.gap.measure.startswith("percent") else "the "
    claim = f"{article}{two_way.gap.measure}{over} depended on {crossing.name}"
    told = list(_verdict(crossing, claim, correct, lambda own: own.main_effect or FTest(0)))
    if correct(test.p) < ALPHA and (shared := means.dropna(axis=1)).size:
        over_shared = shared.mean(axis=1)
        lead = "It"
        if shared.shape != means.shape:
            lead = f"Counting only the {two_way.kinds} with results at every {crossing.name}, it"
        told.insert(1, f"{lead} ran {_range(crossing, over_shared.sort_values())}.")
    yield " ".join(told)


def _verdict(
    crossing: Crossing, claim: str, correct: Correction, test: Callable[[Crossing], FTest]
) -> Iterator[str]:
    own, voices = test(crossing), crossing.two_way.voices
    adjusted = correct(own.p)
    lead = claim[0].upper() + claim[1:] if adjusted < ALPHA else f"It was not shown that {claim}"
    yield f"{lead} ({_figures(own, adjusted)}){voices.whom}."
    if voices.vary and (adjusted < ALPHA) != voices.random:
        other = crossing.for_other_voices
        theirs = test(other)
        shown, figures = correct(theirs.p) < ALPHA, _figures(theirs, correct(theirs.p))
        if shown and voices.random:
            yield f"It is shown{other.two_way.voices.whom.removeprefix(',')} alone ({figures})."
        elif not shown and not voices.random:
            yield f"That is not shown for new voices{f' ({figures})' * pd.notna(theirs.f)}."


def _figures(test: FTest, adjusted: float) -> str:
    """With the degrees of freedom that give its p, so that a reader can check it against F.

    >>> _figures(FTest(2, 40, 3.0, 0.9), 0.134)
    'F(1.8, 36.0) = 3.00, p = 0.067, adjusted p = 0.134'
    """
    df1, df2 = (f"{test.epsilon * df:.1f}" for df in (test.df1, test.df2))
    told = f"F({df1.removesuffix('.0')}, {df2}) = {number(test.f)}, {p_value(test.p)}"
    return told + f", adjusted {p_value(adjusted)}" * (p_value(adjusted) != p_value(test.p))


def _widest_change(crossing: Crossing) -> Iterator[str]:
    """The pair whose difference changed most, at the two values where it was furthest apart."""
    sides, pairs = ["first", "second"], crossing.pairs.dropna(subset="difference")
    pairs = pd.concat([pairs, turned(pairs)], ignore_index=True)
    pairs = pairs[(pairs["first"] < pairs["second"]) & pairs.duplicated(sides, keep=False)]
    if (own := pairs[sides].isin(crossing.contenders or []).all(axis=1)).any():
        pairs = pairs[own]
    if pairs.empty:
        return
    by_pair = pairs.groupby(sides)
    widest = by_pair.get_group((by_pair["difference"].max() - by_pair["difference"].min()).idxmax())
    widest = turned(widest) if widest["difference"].sum() < 0 else widest
    ends = widest.sort_values("difference", ascending=False).iloc[[0, -1]]
    names = ends[sides].iloc[0].tolist()
    if by_pair.ngroups > 1:
        yield f"The pair that changed most was {joined(names)}."
    for value, *figures in ends[["value", "difference", "ci_low", "ci_high"]].to_numpy():
        clause = crossing.two_way.gap.told(names[0], names[1], *figures)
        yield f"Where {crossing.name} was {value}, {_mid_sentence(clause, names[0])}."
    cells = crossing.cells.pivot(index="value", columns="system", values="mean")
    # In one order for both, so that opposite trends read as such.
    means = cells.reindex(index=ends["value"][::-1], columns=names).dropna(axis=1)
    if told := [f"{name} went {_range(crossing, means[name])}" for name in means]:
        yield f"In {crossing.two_way.gap.measure}, {', and '.join(told)}."


def _mid_sentence(clause: str, name: str) -> str:
    return clause if clause.startswith(name) else clause[0].lower() + clause[1:]


def _range(crossing: Crossing, means: "pd.Series[float]") -> str:
    gap = crossing.two_way.gap
    sign = "%" * (gap.unit == "percentage points")
    start, end = (
        f"{number(mean * gap.times, gap.decimals)}{sign} for {value}"
        for value, mean in means.iloc[[0, -1]].items()
    )
    return f"from {start} to {end}"


def left_out(crossing: Crossing) -> Iterator[str]:
    if missing := crossing.without_value:
        yield (
            f"The results by {crossing.name} leave out {count(missing, 'answer')} without a value."
        )
    for twins in alike_but_for_case(crossing.values.unique())[:1]:
        yield (
            f"The values “{twins[0]}” and “{twins[1]}” of {crossing.name} differ only in letter "
            "case, and were kept apart."
        )
    yield from crossing.two_way.cautions(crossing.name)
