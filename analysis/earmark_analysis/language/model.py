"""A system trained on some speech, with the calibration of its scores."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from earmark_analysis.language.calibration import detection_ratios, fit_fusion, fused
from earmark_analysis.language.folds import held_out_scores
from earmark_analysis.language.systems.base import Learned, System
from earmark_analysis.statistics.arrays import BoolArray, FloatArray

#: No speech type has an empty name.
ANY_TYPE = ""
_OF_A_SEGMENT = ["file", "piece", "speaker", "language", "speech_type", "seconds"]


@dataclass(frozen=True)
class Model:
    system: System
    languages: list[str]
    encoding: Learned
    fitted: Learned
    #: By speech type. Empty if there were too few speakers to hold any out.
    calibrations: Learned

    @classmethod
    def train(cls, system: System, items: pd.DataFrame, trained: BoolArray) -> Self:
        """Learn from the `trained` ones of `items`, which are rows of `Corpus.describe`.

        Scores shift with the type of speech, so each type among `items` that has all the
        languages gets a calibration of its own, whether it is trained on or not.
        """
        encoding = system.learn_encoding(items["segment"][trained].tolist())
        languages = sorted(items["language"][trained].unique())
        known = items["language"].isin(languages).to_numpy()
        items, trained = _encoded(system, encoding, items[known]), trained[known]
        scores = held_out_scores(
            items, trained, lambda train, test: system.score(system.fit(items[train]), items[test])
        )
        truth = pd.Index(languages).get_indexer(pd.Index(items["language"]))
        usable = ~np.isnan(scores[:, 0]) & ~items["is_remainder"].to_numpy()
        subsets = {ANY_TYPE: usable & trained}
        for name in items["speech_type"].unique():
            of_type = usable & items["speech_type"].eq(name).to_numpy()
            if len(set(truth[of_type])) == len(languages):
                subsets[name] = of_type
        calibrations = {
            name: fit_fusion(scores[None, subset], truth[subset], [1])
            for name, subset in subsets.items()
            if subset.any()
        }
        return cls(system, languages, encoding, system.fit(items[trained]), calibrations)

    def trials(self, items: pd.DataFrame) -> pd.DataFrame:
        """A row for each segment and `model` language, with its `score` and calibrated `llr`."""
        scores = self.system.score(self.fitted, _encoded(self.system, self.encoding, items))
        ratios = np.full_like(scores, np.nan)
        for name, rows in items.groupby("speech_type").indices.items():
            ratios[rows] = self._calibrated(scores[rows], str(name))
        segments = items[_OF_A_SEGMENT].iloc[np.arange(len(items)).repeat(len(self.languages))]
        return segments.reset_index(drop=True).assign(
            model=self.languages * len(items), score=scores.ravel(), llr=ratios.ravel()
        )

    def _calibrated(self, scores: FloatArray, speech_type: str) -> FloatArray:
        fusion = self.calibrations.get(speech_type, self.calibrations.get(ANY_TYPE))
        return scores * np.nan if fusion is None else detection_ratios(fused(scores[None], fusion))


def _encoded(system: System, encoding: Learned, items: pd.DataFrame) -> pd.DataFrame:
    features = [system.encode(encoding, segment) for segment in items["segment"]]
    return items.assign(features=pd.Series(features, items.index, object))
