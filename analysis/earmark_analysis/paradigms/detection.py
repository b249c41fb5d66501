"""A machine's scores for target and nontarget trials: equal error rate and DET curve."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import ndtri

from earmark_analysis.answers.roles import Role
from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.base import Analysis, table
from earmark_analysis.paradigms.options import Options
from earmark_analysis.reports import charts
from earmark_analysis.reports.document import Block, Figure, Section, Table
from earmark_analysis.reports.wording import count, joined, number
from earmark_analysis.statistics.arrays import BoolArray, FloatArray
from earmark_analysis.statistics.roc import RESAMPLES, SEED, Roc, eer_interval

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MOST_CURVES = 8
DET_TICKS = np.array([0.01, 0.1, 0.5, 2, 5, 10, 20, 40, 60, 80, 95])


@dataclass(frozen=True)
class Trials:
    """The scores of one system in one condition."""

    keys: dict[str, str]
    rows: pd.DataFrame

    @property
    def name(self) -> str:
        return ", ".join(self.keys.values()) or "overall"

    @cached_property
    def scores(self) -> FloatArray:
        return self.rows["score"].to_numpy(float)

    @cached_property
    def is_target(self) -> BoolArray:
        return self.rows["truth"].isin(["target"]).to_numpy()

    @cached_property
    def roc(self) -> Roc | None:
        both = self.is_target.any() and not self.is_target.all()
        return Roc.of(self.scores, self.is_target) if both else None

    def error_rate(self) -> dict[str, object]:
        figures = [np.nan] * 5
        if self.roc:
            speakers = pd.factorize(self.rows["speaker"])[0] if "speaker" in self.rows else None
            rates = [
                self.roc.equal_error_rate,
                *eer_interval(self.scores, self.is_target, speakers),
            ]
            figures = [*(100 * r for r in rates), self.roc.equal_error_threshold, self.roc.area]
        counts = {"targets": self.is_target.sum(), "nontargets": (~self.is_target).sum()}
        names = ["eer", "ci_low", "ci_high", "threshold", "auc"]
        return {**self.keys, **counts, **dict(zip(names, figures, strict=True))}


class Detection(Analysis[Options]):
    roles = (
        Role("score", number=True),
        Role("truth", choices=("target", "nontarget")),
        Role("system", optional=True),
        Role("condition", optional=True),
        Role("speaker", optional=True),
    )

    def check(self) -> None:
        if len(kinds := self.answers["truth"].unique()) < 2:
            raise InputError(
                f"{self.origin.name}: every trial is a {kinds[0]}. "
                "An error rate needs both target and nontarget trials."
            )

    @cached_property
    def sets(self) -> list[Trials]:
        """Systems have scales of their own, so are never pooled. Conditions are, in `overall`."""
        sets = [Trials({}, self.answers)]
        if self.has("system"):
            sets = [Trials({"system": str(s)}, rows) for s, rows in self.answers.groupby("system")]
        if self.has("condition"):
            sets = [
                Trials({**whole.keys, "condition": str(name)}, rows)
                for whole in sets
                for name, rows in [("overall", whole.rows), *whole.rows.groupby("condition")]
            ]
        return sets

    @table
    def error_rates(self) -> pd.DataFrame:
        return pd.DataFrame([trials.error_rate() for trials in self.sets])

    @table
    def det(self) -> pd.DataFrame | None:
        curves = [_det_points(t.roc).assign(**t.keys) for t in self.sets if t.roc]
        return pd.concat(curves, ignore_index=True) if curves else None

    @cached_property
    def _ranked(self) -> pd.DataFrame:
        named = self.error_rates.assign(name=[trials.name for trials in self.sets])
        return named.dropna(subset="eer").sort_values("eer", kind="stable")

    def measures(self) -> dict[str, pd.DataFrame]:
        rates = self._ranked
        measure = {
            "name": rates["name"],
            "n": rates["targets"] + rates["nontargets"],
            "estimate": rates["eer"],
            "se": (rates["ci_high"] - rates["ci_low"]) / (2 * ndtri(0.975)),
            "df": np.inf,
        }
        return {"Equal error rate (%)": pd.DataFrame(measure)}

    def findings(self) -> Iterator[str]:
        rates = self._ranked
        if rates.empty:
            yield "There is no error rate, since that needs both target and nontarget trials."
        elif len(self.sets) == 1:
            yield f"The equal error rate was {_with_interval(rates.iloc[0])}."
        else:
            best, worst = rates.iloc[0], rates.iloc[-1]
            yield f"The lowest equal error rate was {_with_interval(best)}, for {best['name']}."
            yield f"The highest was {_with_interval(worst)}, for {worst['name']}."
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
            f"miss and false-alarm rates. Its 95% interval is from {RESAMPLES:,} Bayesian "
            f"bootstrap samples (seed {SEED}), "
            + ("allowing for speakers." if self.has("speaker") else "taking trials as independent.")
        )

    def sections(self) -> Iterator[Section]:
        caption = "Equal error rates in percent, and the area under the ROC curve."
        blocks: list[Block] = [Table(self.error_rates, caption, "error_rates")]
        shown = [self.sets[i] for i in self._ranked.index[:MOST_CURVES]]
        some = f" The best {MOST_CURVES} are shown." * (len(self._ranked) > MOST_CURVES)
        if shown:
            det = f"DET curve, on normal-deviate axes. A dot marks the equal error rate.{some}"
            spread = f"Score distributions. The dashed line is the equal-error threshold.{some}"
            height = 2.6 if len(shown) == 1 else 0.6 + 1.5 * -(-len(shown) // 2)
            blocks += [
                Figure("det", det, lambda canvas: _draw_det(canvas, shown), 4.2),
                Figure("scores", spread, lambda canvas: _draw_scores(canvas, shown), height),
            ]
        yield Section("Error rates", blocks)


def _with_interval(rate: pd.Series) -> str:
    low, high = number(rate["ci_low"]), number(rate["ci_high"])
    return f"{number(rate['eer'])}% (95% interval {low} to {high})"


def _det_points(roc: Roc) -> pd.DataFrame:
    """The curve, less the points that lie too close together to be told apart on DET axes."""
    rates = np.column_stack([roc.false_alarm_rates, 1 - roc.hit_rates])[1:]
    keep = np.sort(np.unique(ndtri(rates).round(2) + 0, axis=0, return_index=True)[1])
    points = pd.DataFrame(100 * rates[keep], columns=["percent_false_alarms", "percent_misses"])
    return points.assign(threshold=roc.thresholds[1:][keep])


def _draw_det(canvas: "Canvas", sets: list[Trials]) -> None:
    axes = canvas.subplots()
    curves = [trials.roc for trials in sets if trials.roc]
    lines = []
    for roc in curves:
        x, y = ndtri((_det_points(roc).to_numpy()[:, :2] / 100).clip(1e-6, 1 - 1e-6)).T
        lines += axes.plot(x, y, linewidth=1.3)
        spot = ndtri(max(roc.equal_error_rate, DET_TICKS[0] / 100))
        axes.plot(spot, spot, "o", color=lines[-1].get_color(), markersize=4)
    rates = [100 * roc.equal_error_rate for roc in curves]
    ticks = DET_TICKS[int(min(rates) > 1) : None if max(rates) > 25 else -3]
    places, labels = ndtri(ticks / 100), [f"{tick:g}" for tick in ticks]
    axes.plot(places, places, color=charts.MUTED, linewidth=0.6, linestyle=":")
    axes.set(xticks=places, yticks=places, xticklabels=labels, yticklabels=labels, aspect=1)
    axes.set(xlim=places[[0, -1]], ylim=places[[0, -1]])
    axes.set(xlabel="False alarms (%)", ylabel="Misses (%)")
    axes.grid()
    if len(sets) > 1:
        charts.legend(axes, lines, [trials.name for trials in sets])


def _draw_scores(canvas: "Canvas", sets: list[Trials]) -> None:
    for place, trials in enumerate(sets, 1):
        axes = canvas.add_subplot(-(-len(sets) // 2), min(len(sets), 2), place)
        edges = np.histogram_bin_edges(trials.scores, int(min(60, len(trials.scores) ** 0.5 + 5)))
        areas = []
        for kind in (trials.is_target, ~trials.is_target):
            shares = 100 * np.histogram(trials.scores[kind], edges)[0] / kind.sum()
            areas.append(axes.stairs(shares, edges, fill=True, alpha=0.65))
        if trials.roc:
            axes.axvline(trials.roc.equal_error_threshold, color=charts.INK, lw=0.8, ls="--")
        axes.set(
            xlabel="Score", ylabel="Trials (%)", title=charts.short(trials.name) * (len(sets) > 1)
        )
    canvas.legend(areas, ["Target", "Nontarget"], loc="outside upper right", ncols=2)


ANALYSIS = Detection
