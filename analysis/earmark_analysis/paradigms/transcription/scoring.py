"""Counts each transcript's errors, and turns the counts into rates with intervals."""

from collections.abc import Iterator

import jiwer
import pandas as pd

from earmark_analysis.paradigms.systems.tables import scores
from earmark_analysis.scoring.transcripts import characters
from earmark_analysis.statistics.bounded import Scale
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.ratios import ratio_shares

KINDS = {"substitute": "substitutions", "delete": "deletions", "insert": "insertions"}
TEXTS = ["said", "heard"]


def word_errors(texts: pd.DataFrame) -> pd.DataFrame:
    """For each row's normalized `said` and `heard`: length, errors, and the errors by kind."""
    distinct = texts[TEXTS].drop_duplicates()
    aligned = jiwer.process_words(distinct["said"].tolist(), distinct["heard"].tolist())
    return _counted(texts, distinct, aligned)


def character_errors(texts: pd.DataFrame) -> pd.DataFrame:
    distinct = texts[TEXTS].drop_duplicates()
    said, heard = (list(map(characters, distinct[side])) for side in TEXTS)
    return _counted(texts, distinct, jiwer.process_characters(said, heard))


def _counted(
    texts: pd.DataFrame, distinct: pd.DataFrame, aligned: jiwer.WordOutput | jiwer.CharacterOutput
) -> pd.DataFrame:
    rows = []
    for said, chunks in zip(aligned.references, aligned.alignments, strict=True):
        counts = dict.fromkeys(KINDS, 0)
        for one in chunks:
            if one.type in counts:
                lengths = one.ref_end_idx - one.ref_start_idx, one.hyp_end_idx - one.hyp_start_idx
                counts[one.type] += max(lengths)
        rows.append([len(said), sum(counts.values()), *counts.values()])
    columns = ["length", "errors", *KINDS.values()]
    counted = pd.DataFrame(rows, pd.MultiIndex.from_frame(distinct), columns)
    return texts[TEXTS].join(counted, on=TEXTS)[columns]


def substitutions(texts: pd.DataFrame) -> pd.DataFrame:
    """How often each word was typed as another, the commonest first."""
    times = texts[TEXTS].value_counts().reset_index(name="n")
    rows = pd.DataFrame(list(_substituted(times)), columns=[*TEXTS, "n"])
    counts = rows.groupby(TEXTS, as_index=False).agg(n=("n", "sum"))
    return counts.sort_values("n", ascending=False, kind="stable", ignore_index=True)


def _substituted(times: pd.DataFrame) -> Iterator[tuple[str, str, int]]:
    aligned = jiwer.process_words(times["said"].tolist(), times["heard"].tolist())
    sides = zip(aligned.references, aligned.hypotheses, aligned.alignments, times["n"], strict=True)
    for said, heard, chunks, n in sides:
        for one in (chunk for chunk in chunks if chunk.type == "substitute"):
            pairs = said[one.ref_start_idx : one.ref_end_idx], heard[one.hyp_start_idx :]
            yield from ((word, typed, n) for word, typed in zip(*pairs, strict=False))


def shares(systems: pd.Series, counts: pd.DataFrame) -> "pd.Series[float]":
    """Values whose mean for each system is its errors over its length."""
    return ratio_shares(systems, counts["errors"], counts["length"])


def rate_scale(counts: pd.DataFrame) -> Scale:
    """Rates run to 1, unless insertions took some transcript further."""
    worst = float((counts["errors"] / counts["length"]).max())
    return Scale(0, max(worst, 1), 1 / float(counts["length"].mean()))


def rates(model: MixedModel, systems: "pd.Series[str]", counts: pd.DataFrame) -> pd.DataFrame:
    """The lowest rate first."""
    rows = scores(model, "lowest", rate_scale(counts)).drop(columns=["median", "sd"])
    totals = counts.assign(percent_perfect=100.0 * (counts["errors"] == 0)).groupby(systems)
    summed = totals.sum().assign(percent_perfect=totals["percent_perfect"].mean())
    adjusted, rows = rows.pop("adjusted_mean"), rows.join(summed, on="system")
    # Exactly, so that systems with equal rates tie.
    return rows.assign(mean=rows["errors"] / rows["length"], adjusted_mean=adjusted)
