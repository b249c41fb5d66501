"""The report's figures and tables of preferences."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from earmark_analysis.document import charts
from earmark_analysis.document.blocks import Block, Figure, Note, Paragraph, Section, TableBlock
from earmark_analysis.document.wording import joined, number
from earmark_analysis.paradigms.preference.findings import ONE_ORDER, cautions
from earmark_analysis.paradigms.preference.pairs import score_names
from earmark_analysis.paradigms.preference.tables import SCORE, WON, PreferenceTables
from earmark_analysis.paradigms.preference.trials import both_sides
from earmark_analysis.paradigms.systems.tables import MOST_ROWS

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


MOST_BARS = 28
NO_SCRIPT = "Unlike ratings, preferences come with no script that refits these results in R."


def sections(preference: PreferenceTables) -> Iterator[Section]:
    pairs, worths, rates = preference.comparisons, preference.worths, preference.win_rates
    if pairs is None or worths is None or rates is None:
        return
    # A reader may open any section alone.
    notes = [Note(ONE_ORDER)] * preference.trials.confounded
    if (scores := preference.scores) is not None and len(scores):
        caption = f"Mean grades against {joined(preference.baselines)}. Above 0, the baseline lost."
        figure = _intervals("scores", SCORE, scores.set_index(score_names(scores)), "mean", 0)
        rows = TableBlock(scores.drop(columns=["se", "df", "p"]), caption, "scores")
        yield Section("Graded scores", [*notes, figure, rows])
    yield Section("Pairs", list(_pairs(preference, pairs)))
    systems = _systems(preference.with_ranks(worths), preference.worth_ratios, rates)
    yield Section("Systems", [*notes, *systems, Paragraph(NO_SCRIPT)])


def _systems(
    worths: pd.DataFrame, ratios: pd.DataFrame | None, rates: pd.DataFrame
) -> Iterator[Block]:
    if worths["worth"].notna().all():
        caption = (
            "A system of worth a is expected to beat one of worth b in a / (a + b) of their "
            "trials. Unlike the percentage won, a worth allows for which systems it met."
        )
        yield _intervals("worths", "Worth", worths.set_index("system"), "worth", 1 / len(worths))
        yield TableBlock(worths, caption, "worths")
    if ratios is not None:
        caption = (
            "The first system's worth over the second's, with the clearest first. A ratio above 1 "
            "says that it did better over all its opponents. p is corrected for the number of "
            "pairs."
        )
        shown = ratios.sort_values("p", kind="stable").drop(columns="p")
        yield TableBlock(shown, caption, "worth_ratios", MOST_ROWS)
    yield _intervals("win_rates", WON, rates.set_index("system"), "percent_won", 50)
    caption = "The share of all its comparisons that each system won."
    yield TableBlock(rates.drop(columns=["se", "df"]), caption, "win_rates")


def _pairs(preference: PreferenceTables, pairs: pd.DataFrame) -> Iterator[Block]:
    yield from map(Note, cautions(preference))
    if len(pairs) <= MOST_BARS:
        shares = 100 * pairs[["wins", "ties", "losses"]].div(pairs["n"], axis=0)
        shares.columns = pd.Index(["First named", "Neither", "Second named"])
        shares.index = pd.Index(pairs["first"] + " – " + pairs["second"])
        draw = partial(_draw_shares, shares=shares.loc[:, shares.any()])
        height = max(1.5, charts.height_for(len(pairs)))
        yield Figure("pairs", "Which system of each pair was preferred, as played.", draw, height)
    else:
        draw = partial(_draw_matrix, preference=preference)
        yield Figure("pairs", "How often each row's system beat each column's.", draw, 5.5)
    measure = ["difference", "ci_low", "ci_high"]
    if not preference.graded:
        pairs = pairs.assign(ci_low=pairs["percent_low"], ci_high=pairs["percent_high"])
        measure[0] = "percent_won"
    caption = (
        "From the side of the first system, whichever was played first. Each interval is for its "
        "pair alone; p is corrected for the number of pairs."
    )
    shown = pairs[["first", "second", "n", "ties", *measure, "p_adjusted"]]
    if len(shown) > MOST_ROWS:
        # Only so many are printed, and they should hold the pairs that the findings count.
        shown = shown.loc[pairs["p"].sort_values(kind="stable").index]
    yield TableBlock(shown, caption, "comparisons", MOST_ROWS)
    if pd.notna(first := preference.percent_first) and not preference.options.shuffled:
        yield Paragraph(
            f"Where listeners chose a side, it was the clip played first in {number(first, 1)}% of "
            "the trials."
        )


def _intervals(name: str, label: str, rows: pd.DataFrame, value: str, even: float) -> Figure:
    def draw(canvas: "Canvas") -> None:
        axes = canvas.subplots()
        axes.axvline(even, color=charts.PALETTE[1], linewidth=0.8, linestyle="--")
        charts.intervals(axes, rows.index, rows[value], rows["ci_low"], rows["ci_high"])
        axes.set_xlabel(label)

    return Figure(name, f"{label}, with 95% intervals.", draw, charts.height_for(len(rows)))


def _draw_shares(canvas: "Canvas", shares: pd.DataFrame) -> None:
    fills = {"First named": charts.ACCENT, "Neither": charts.FAINT}
    axes = canvas.subplots()
    charts.stacked_bars(axes, shares, [fills.get(str(name), charts.PALETTE[1]) for name in shares])
    axes.set_xlabel("Answers (%)")


def _draw_matrix(canvas: "Canvas", preference: PreferenceTables) -> None:
    won = 100 * both_sides(preference.trials.pairs).pivot_table(
        index="system", columns="other", values="won"
    )
    order = won.mean(axis=1).sort_values(ascending=False).index
    charts.heat_map(canvas.subplots(), won.loc[order, order], WON)
