"""Reaction times and missed deadlines, for the speeded trials of any paradigm."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from earmark_analysis.document import charts
from earmark_analysis.document.blocks import Figure, Note, Section, TableBlock
from earmark_analysis.document.wording import corrected_p, number
from earmark_analysis.paradigms.base import Analysis, Topic, table
from earmark_analysis.paradigms.speakers import are_random, count_voices, for_whom
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.log_times import geometric_means, log_times, ratios
from earmark_analysis.statistics.looks import Looks
from earmark_analysis.statistics.mixed_model.fit import MixedModel, fit_mixed_model
from earmark_analysis.tables.ordering import numeric_order

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

OVERALL = "overall"
MOST_CONDITIONS = 500
#: With more missed than this percentage, the answers that are left may mislead.
MANY_MISSED = 10
MOST_COMPARED = 50
SAMPLED = ["listener", "sentence", "speaker", "stimulus"]


class ReactionTimes(Topic):
    def __init__(self, analysis: Analysis[Any], missed: pd.DataFrame) -> None:
        """`missed` has the rows, as text, that the analysis lacks since their deadline passed."""
        self.analysis = analysis
        self.missed = missed
        by = analysis.condition_column()
        self.by = by if by and analysis.answers[by].nunique() <= MOST_CONDITIONS else None

    def _conditions(self, rows: pd.DataFrame) -> "pd.Series[str]":
        return rows[self.by].replace("", "(empty)") if self.by else pd.Series(OVERALL, rows.index)

    @cached_property
    def _answered(self) -> pd.DataFrame:
        answers = self.analysis.answers
        rt_ms = self.analysis.numbers("rt_ms") if "rt_ms" in answers else np.nan
        return answers.filter(SAMPLED).assign(condition=self._conditions(answers), rt_ms=rt_ms)

    @cached_property
    def _logs(self) -> pd.DataFrame:
        timed = self._answered.dropna(subset="rt_ms")
        missed = self.missed[timed.columns.intersection(SAMPLED)]
        trials = pd.concat([timed, missed.assign(condition=self._conditions(self.missed))])
        return log_times(trials)

    @property
    def _voices(self) -> int:
        return count_voices(self._logs)

    @property
    def _random_speakers(self) -> bool:
        return are_random(self.analysis.options.speakers, self._voices)

    @cached_property
    def _model(self) -> MixedModel | None:
        if self._logs.empty:
            return None
        return fit_mixed_model(self._logs, by="condition", fixed_speakers=not self._random_speakers)

    @table
    def reaction_times(self) -> pd.DataFrame:
        answers, timed = self.analysis.answers, self._answered
        given, missed = timed["condition"].value_counts(), self._conditions(self.missed)
        n = given.add(missed.value_counts(), fill_value=0).astype(int)
        rows = pd.DataFrame({"n": n, "missed": n - given.reindex(n.index, fill_value=0)})
        rows["percent_missed"] = 100 * rows["missed"] / n
        rows["median_ms"] = timed.groupby("condition")["rt_ms"].median()
        if "truth" in answers:
            right = answers["answer"].astype(str).str.casefold() == answers["truth"].str.casefold()
            rows["median_correct_ms"] = timed[right].groupby("condition")["rt_ms"].median()
        rows = rows.join(geometric_means(self._model))
        return rows.loc[sorted(rows.index, key=numeric_order)].reset_index(names="condition")

    @table
    def reaction_time_comparisons(self) -> pd.DataFrame | None:
        if self._model is None or not 1 < len(self._model.names) <= MOST_COMPARED:
            return None
        return ratios(self._model, self.analysis.options.looks)

    def findings(self) -> Iterator[str]:
        rows = self.reaction_times
        missed = rows["missed"].sum()
        if self.analysis.has("rt_ms"):
            median, among = self.analysis.numbers("rt_ms").median(), ", among answers given in time"
            yield f"The median reaction time was {median:,.0f} ms{among if missed else ''}."
        if missed:
            yield f"The deadline was missed in {100 * missed / rows['n'].sum():.1f}% of trials."
        if (pairs := self.reaction_time_comparisons) is not None and pairs["p"].notna().any():
            looks = self.analysis.options.looks
            yield from _tested(pairs, self._voices, looks, random=self._random_speakers)
            yield from self._for_other_voices(pairs)

    def _for_other_voices(self, pairs: pd.DataFrame) -> Iterator[str]:
        random, voices = self._random_speakers, self._voices
        if self._model is None or voices < 2 or _differ(pairs) == random:
            return
        other = ratios(replace(self._model, fixed_speakers=random), self.analysis.options.looks)
        if _differ(other) == random:
            yield (
                f"Reaction times differ {for_whom(voices, random=False)}, but that is not shown "
                "for new voices."
            )

    def methods(self) -> Iterator[str]:
        yield (
            "Reaction times were not trimmed. Their geometric means and 95% intervals come from a "
            "linear mixed model of their logarithms."
        )
        if len(self.missed):
            yield (
                "A missed trial was taken to be slower than every answer (censored). Each "
                "condition’s mean was estimated by maximum likelihood for log-normal times, and "
                "the mixed model was fitted to each trial’s influence on that estimate."
            )
        if self.reaction_time_comparisons is not None:
            yield "The same model tested each pair’s ratio of times, with Holm’s correction."

    def sections(self) -> Iterator[Section]:
        rows, by = self.reaction_times, f", by {self.by}" if self.by else ""
        blocks: list[Note | Figure | TableBlock] = []
        if rows["percent_missed"].max() > MANY_MISSED:
            blocks.append(
                Note(
                    f"Up to {rows['percent_missed'].max():.0f}% of a condition's trials were "
                    "missed. These were the slowest, and often the hardest, so the answers that "
                    "are left look quicker and surer than they were. The mean reaction times "
                    "allow for this, and the medians and all other results do not."
                )
            )
        if rows["mean_ms"].notna().any():
            caption = f"Geometric mean reaction time{by}, with 95% intervals."
            height = charts.height_for(len(rows))
            blocks.append(Figure("reaction_times", caption, self._draw, height))
        caption = f"Trials, missed deadlines and reaction times{by}. The mean is geometric."
        milliseconds = rows.filter(regex="_ms$|^ci_").columns.tolist()
        shown = rows.assign(**{name: rows[name].round().astype("Int64") for name in milliseconds})
        blocks.append(TableBlock(shown, caption, "reaction_times"))
        if (pairs := self.reaction_time_comparisons) is not None:
            caption = "The slower condition’s mean reaction time, divided by the quicker one’s."
            blocks.append(TableBlock(pairs, caption, "reaction_time_comparisons", 36))
        yield Section("Reaction times", blocks)

    def _draw(self, canvas: "Canvas") -> None:
        axes, rows = canvas.subplots(), self.reaction_times
        charts.intervals(axes, rows["condition"], rows["mean_ms"], rows["ci_low"], rows["ci_high"])
        axes.set(xlabel="Reaction time (ms)", ylabel=self.by or "")


def _differ(pairs: pd.DataFrame) -> bool:
    return bool((pairs["p_adjusted"] < ALPHA).any())


def _tested(pairs: pd.DataFrame, voices: int, looks: Looks, *, random: bool) -> Iterator[str]:
    whom = f" {for_whom(voices, random=random)}" if voices else ""
    clear = pairs[pairs["p_adjusted"] < ALPHA]
    if clear.empty:
        yield f"No two conditions differed clearly in reaction time{whom}."
        return
    widest = clear.nlargest(1, "ratio").iloc[0]
    slower, low, high = (
        number(100 * (widest[key] - 1), 1) for key in ("ratio", "ci_low", "ci_high")
    )
    p = corrected_p(widest["p_adjusted"], len(pairs), looks)
    among = f" in {len(clear):,} of {len(pairs):,} pairs of conditions" * (len(pairs) > 1)
    yield (
        f"Reaction times differed clearly{among}{whom}. "
        f"Answers to {widest['first']} took {slower}% longer than those to "
        f"{widest['second']} (95% interval {low} to {high}, {p})."
    )
