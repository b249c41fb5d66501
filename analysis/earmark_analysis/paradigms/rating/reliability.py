"""How well listeners agree in their ratings, and how each clip was rated."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from earmark_analysis.document.blocks import Block, Place, Section, TableBlock
from earmark_analysis.paradigms.base import Topic, table
from earmark_analysis.paradigms.rating.tables import RatingTables
from earmark_analysis.statistics.bounded import bounded_interval
from earmark_analysis.statistics.estimates import Estimates
from earmark_analysis.statistics.krippendorff_alpha import interval_alpha
from earmark_analysis.statistics.mixed_model.terms import Term, clip_term, column_term, crossed
from earmark_analysis.statistics.reliability import intraclass

NAMING = ["system", "sentence", "speaker", "stimulus"]
MOST_CLIPS_SHOWN = 10


class Votes:
    """Each listener's mean rating of each item that they heard."""

    def __init__(self, answers: pd.DataFrame, item: Term) -> None:
        listener = column_term(answers["listener"])
        cell = crossed(item, listener)
        rows = np.unique(cell.codes, return_index=True)[1]
        self.ratings = cell.totals(answers["answer"].to_numpy(float)) / cell.sizes
        self.item, self.listener = (Term(own.name, own.codes[rows]) for own in (item, listener))

    def agreement(self) -> dict[str, object]:
        return {
            "level": self.item.name,
            "n": self.item.levels,
            **intraclass(self.ratings, self.item, self.listener)._asdict(),
            "krippendorff_alpha": interval_alpha(
                self.item.codes, self.listener.codes, self.ratings
            ),
        }


class Reliability(Topic):
    def __init__(self, rating: RatingTables) -> None:
        self.rating, self.answers = rating, rating.answers

    @cached_property
    def _clip(self) -> Term | None:
        return clip_term(self.answers)

    @cached_property
    def _by_clip(self) -> Votes | None:
        return Votes(self.answers, self._clip) if self._clip else None

    @table
    def reliability(self) -> pd.DataFrame | None:
        levels = [self._by_clip, Votes(self.answers, column_term(self.answers["system"]))]
        # Agreement needs several items, and some item that several listeners heard.
        rows = [own.agreement() for own in levels if own and 1 < own.item.levels < len(own.ratings)]
        return pd.DataFrame(rows) if rows else None

    @table
    def clip_scores(self) -> pd.DataFrame | None:
        """From the worst clip to the best."""
        if self._clip is None or self._by_clip is None:
            return None
        clip, ratings, scale = self._by_clip.item, self._by_clip.ratings, self.rating.scale
        mean, df = (
            clip.totals(ratings) / clip.sizes,
            np.where(clip.sizes > 1, clip.sizes - 1, np.nan),
        )
        variance = clip.totals(clip.centered(ratings) ** 2) / df
        # A few listeners often give the same rating, though the next one would not.
        error = np.sqrt(np.maximum(variance, scale.step**2 / 12) / clip.sizes)
        low, high = bounded_interval(Estimates(mean, error, df), clip.sizes, scale)
        names = self.answers.filter(NAMING).iloc[np.unique(self._clip.codes, return_index=True)[1]]
        rows = names.assign(
            listeners=clip.sizes.astype(int), mean=mean, ci_low=low, ci_high=high, sd=variance**0.5
        )
        worst_first = self.rating.best == "highest"
        return rows.sort_values("mean", ascending=worst_first, kind="stable", ignore_index=True)

    def methods(self) -> Iterator[str]:
        if self.reliability is not None:
            yield (
                "Agreement between listeners was measured by Shrout and Fleiss's intraclass "
                "correlations and by Krippendorff's interval alpha."
            )

    def sections(self) -> Iterator[Section]:
        blocks: list[Block] = []
        if self.reliability is not None:
            caption = (
                "How well listeners agreed, from 0 (no better than chance) to 1. The intraclass "
                "correlation (ICC) is given for a single listener, for the mean of as many as "
                "there were, and for consistency, which forgives a listener for being strict or "
                "lenient throughout."
            )
            rows = self.reliability.dropna(axis=1, how="all")
            blocks.append(TableBlock(rows, caption, "reliability"))
        if (clips := self.clip_scores) is not None:
            intervals = ", with 95% intervals" * bool(clips["ci_low"].notna().any())
            caption = f"The mean rating of each clip, from the worst to the best{intervals}."
            repeated = ["sentence", "speaker"] if "stimulus" in clips else []
            shown = clips.drop(columns=["sd", *repeated], errors="ignore").dropna(axis=1, how="all")
            blocks.append(TableBlock(shown, caption, "clip_scores", MOST_CLIPS_SHOWN))
        if blocks:
            yield Section("Agreement and single clips", blocks, Place.APPENDIX)
