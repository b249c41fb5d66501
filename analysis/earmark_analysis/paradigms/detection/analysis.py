"""The detection analysis: its roles, its tables and what the report says."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from earmark_analysis.answers.codings import Scores
from earmark_analysis.answers.roles import Role
from earmark_analysis.document.blocks import Block, Figure, Section, TableBlock
from earmark_analysis.document.wording import count, joined, number
from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.base import Analysis, table
from earmark_analysis.paradigms.detection.figures import draw_det, draw_scores
from earmark_analysis.paradigms.detection.trials import Trials, det_points
from earmark_analysis.paradigms.headline import Headline, headline_rows
from earmark_analysis.paradigms.measure import Measure
from earmark_analysis.paradigms.options import Options
from earmark_analysis.paradigms.speakers import are_random, count_voices, for_whom
from earmark_analysis.statistics.speaker_bootstrap import RESAMPLES, SEED

LABEL = "Equal error rate (%)"
MOST_CURVES = 8


class Detection(Analysis[Options]):
    roles = (
        Role("score", number=True),
        Role("truth", choices=("target", "nontarget")),
        Role("system", optional=True),
        Role("condition", optional=True),
        Role("speaker", optional=True),
    )
    coding = Scores("score")

    def check(self) -> None:
        if len(kinds := self.answers["truth"].unique()) < 2:
            raise InputError(
                f"{self.origin.name}: every trial is a {kinds[0]}. "
                "An error rate needs both target and nontarget trials."
            )

    @cached_property
    def voices(self) -> int:
        return count_voices(self.answers)

    @property
    def random_speakers(self) -> bool:
        return are_random(self.options.speakers, self.voices)

    @cached_property
    def sets(self) -> list[Trials]:
        """Systems have scales of their own, so are never pooled. Conditions are, in `overall`."""
        trials = partial(Trials, random_speakers=self.random_speakers)
        sets = [trials({}, self.answers)]
        if self.has("system"):
            sets = [trials({"system": str(s)}, rows) for s, rows in self.answers.groupby("system")]
        if self.has("condition"):
            sets = [
                trials({**whole.keys, "condition": str(name)}, rows)
                for whole in sets
                for name, rows in [("overall", whole.rows), *whole.rows.groupby("condition")]
            ]
        return sets

    @table
    def error_rates(self) -> pd.DataFrame:
        return pd.DataFrame([trials.error_rate() for trials in self.sets])

    @table
    def det(self) -> pd.DataFrame | None:
        curves = [det_points(t.roc).assign(**t.keys) for t in self.sets if t.roc]
        return pd.concat(curves, ignore_index=True) if curves else None

    @cached_property
    def _ranked(self) -> pd.DataFrame:
        named = self.error_rates.assign(name=[trials.name for trials in self.sets])
        return named.dropna(subset="eer").sort_values("eer", kind="stable")

    def headlines(self) -> Iterator[Headline]:
        rows = headline_rows(self._ranked, "name", "eer")
        # Conditions differ in difficulty, so none of them is best.
        merit = -rows.set_index("name")["estimate"].iloc[: 0 if self.has("condition") else None]
        yield Headline(LABEL, rows, self.describe(LABEL).kind, 2, merit)

    def measures(self) -> dict[str, pd.DataFrame]:
        rates = self._ranked
        df = np.array([self.sets[row].df for row in rates.index], float)
        measure = {
            "name": rates["name"],
            "n": rates["targets"] + rates["nontargets"],
            "estimate": rates["eer"],
            "se": (rates["ci_high"] - rates["ci_low"]) / (2 * stdtrit(df, 0.975)),
            "df": df,
        }
        return {LABEL: pd.DataFrame(measure)}

    def describe(self, measure: str) -> Measure:
        kind = "system" if self.has("system") and not self.has("condition") else "condition"
        return Measure("the equal error rate", kind, whole=100)

    def findings(self) -> Iterator[str]:
        rates = self._ranked
        whom = f" {for_whom(self.voices, random=self.random_speakers)}" if self.voices else ""
        if rates.empty:
            yield "There is no error rate, since that needs both target and nontarget trials."
        elif len(self.sets) == 1:
            yield f"The equal error rate was {_with_interval(rates.iloc[0], whom)}."
        else:
            best, worst = rates.iloc[0], rates.iloc[-1]
            lowest = _with_interval(best, whom)
            yield f"The lowest equal error rate was {lowest}, for {best['name']}."
            yield f"The highest was {_with_interval(worst, whom)}, for {worst['name']}."
        if len(backward := rates["name"][rates["ci_low"] > 50]):
            yield (
                f"Scores are worse than chance ({joined(backward)}). A higher score must mean "
                "“target”: if these are distances, negate them."
            )

    def methods(self) -> Iterator[str]:
        targets = int(self.answers["truth"].eq("target").sum())
        yield (
            f"There were {count(targets, 'target score')} and "
            f"{count(len(self.answers) - targets, 'nontarget score')}."
        )
        yield (
            "The equal error rate (EER) is where the linearly interpolated ROC curve has equal "
            f"miss and false-alarm rates. Its 95% interval is from {RESAMPLES:,} bootstrap "
            f"samples (seed {SEED}), "
            + (
                "allowing for speakers."
                if self.random_speakers
                else "taking trials as independent."
            )
        )

    def sections(self) -> Iterator[Section]:
        caption = "Equal error rates in percent, and the area under the ROC curve."
        blocks: list[Block] = [TableBlock(self.error_rates, caption, "error_rates")]
        shown = [self.sets[i] for i in self._ranked.index[:MOST_CURVES]]
        some = f" The best {MOST_CURVES} are shown." * (len(self._ranked) > MOST_CURVES)
        if shown:
            det = f"DET curve, on normal-deviate axes. A dot marks the equal error rate.{some}"
            spread = f"Score distributions. The dashed line is the equal-error threshold.{some}"
            height = 2.6 if len(shown) == 1 else 0.6 + 1.5 * -(-len(shown) // 2)
            blocks += [
                Figure("det", det, lambda canvas: draw_det(canvas, shown), 4.2),
                Figure("scores", spread, lambda canvas: draw_scores(canvas, shown), height),
            ]
        yield Section("Error rates", blocks)


def _with_interval(rate: pd.Series, whom: str) -> str:
    low, high = number(rate["ci_low"]), number(rate["ci_high"])
    return f"{number(rate['eer'])}% (95% interval {low} to {high}{whom})"
