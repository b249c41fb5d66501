"""What the report says of a word-marking test."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from earmark_analysis.document.blocks import Figure, Note, Section, TableBlock
from earmark_analysis.document.charts import height_for
from earmark_analysis.document.wording import joined, number
from earmark_analysis.paradigms.systems.figures import draw_scores
from earmark_analysis.paradigms.systems.findings import Standings
from earmark_analysis.paradigms.systems.prose import cautions, model_methods
from earmark_analysis.paradigms.systems.tables import MOST_ROWS, PAIR_COLUMNS
from earmark_analysis.paradigms.word_marking.shading import shaded_sentences
from earmark_analysis.paradigms.word_marking.tables import MARKED, WordMarkingTables


def findings(test: WordMarkingTables) -> Iterator[str]:
    if not test.counts["marked"].any():
        yield "No listener marked any word."
        return
    standings = Standings(
        test.model, test.contenders, test.first_end, test.options.looks, test.has_best
    )
    yield standings.extremes("share of marked words", test.scale, lambda rate: f"{abs(rate):.1f}%")
    if not test.options.planned:
        yield from standings.differences(test.compared, test.comparisons, test.gap)
    yield _agreement(test.agreement.iloc[0])
    yield from _cautions(test)


def _cautions(test: WordMarkingTables) -> Iterator[str]:
    limits = pd.concat([test.scores["ci_low"], test.agreement["fleiss_low"]])
    if test.one_passage and limits.notna().any():
        several = test.design["sentence"].nunique() > 1
        heard = "Each system had only one passage" if several else "There was only one passage"
        yield (
            f"{heard}. So intervals and tests hold for new listeners, but only for "
            f"{'these passages' if several else 'this passage'}"
            f"{'' if test.holds_for_new_voices else ', in the clips tested'}."
        )
    yield from cautions(test.model)


def _agreement(row: pd.Series) -> str:
    if not row["words"]:
        return "No clip was heard by two listeners, so their agreement is unknown."
    if pd.isna(row["fleiss_kappa"]):
        return "The answers to clips that several listeners heard never vary, so there is no kappa."
    kappa, low, high = (number(row[f"fleiss_{name}"], 2) for name in ("kappa", "low", "high"))
    interval = f" (95% interval {low} to {high})" * pd.notna(row["fleiss_low"])
    return (
        f"Agreement on which words to mark was {row['fleiss_band']}: Fleiss’ kappa was "
        f"{kappa}{interval}."
    )


def methods(test: WordMarkingTables) -> Iterator[str]:
    yield (
        "A system's rate is the words that were marked, over all the words of all its answers. "
        "Answers that marked no word counted."
    )
    yield from model_methods(test.model, test.comparisons)
    if test.one_passage and test.model.has_uncertainty:
        yield "The passage was taken as fixed, so the results do not extend to other passages."
    yield from test.standing_methods()
    if test.model.has_uncertainty:
        yield "Near a rate of 0 or 100%, intervals were extended by Wilson's method."
    if test.agreement["fleiss_kappa"].notna().any():
        yield "Fleiss’ kappa and Krippendorff’s alpha take each word of each clip as marked or not."
    if test.agreement["fleiss_low"].notna().any():
        items = ["sentences"] * (not test.one_passage) + ["speakers"] * test.holds_for_new_voices
        sampled = joined(["listeners", *items])
        yield f"Their intervals rest on standard errors clustered by {sampled}."


def sections(test: WordMarkingTables) -> Iterator[Section]:
    scores, shown = test.scores, ["system", "n", "mean", "ci_low", "ci_high", "words", "marked"]
    draw = partial(draw_scores, scores=scores.set_index("system"), label=MARKED)
    caption = "The percentage of words marked, by system, with 95% intervals."
    if ((scores["mean"] - scores["adjusted_mean"]).abs() > 0.05).any():
        shown.append("adjusted_mean")
        caption += " The order allows for who heard each system, and on what, as the tests do."
    figure = Figure("scores", caption, draw, height_for(len(scores)))
    counted = "The percentage of words marked in n answers, and the counts that it comes from."
    rates = TableBlock(test.with_ranks(scores[shown]), counted, "scores")
    notes = map(Note, _cautions(test))
    yield Section("Words marked", [*notes, *[figure] * (len(scores) > 1), rates])
    if test.agreement["fleiss_kappa"].notna().any():
        caption = (
            "Agreement on whether a word is marked, over the words that two or more listeners "
            "heard. 0 is chance and 1 is complete. Where marks are rare, a few move it far."
        )
        yield Section("Agreement", [TableBlock(test.agreement, caption, "agreement")])
    yield Section("Marks in each sentence", list(shaded_sentences(test)))
    if len(test.comparisons):
        caption = (
            "The first system's percentage of words marked minus the second's. Each interval is "
            "for its pair alone; p is corrected for the number of pairs."
        )
        pairs = TableBlock(test.comparisons[PAIR_COLUMNS], caption, "comparisons", MOST_ROWS)
        yield Section("Differences between systems", [pairs])
