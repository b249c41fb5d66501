"""What another study would draw afresh, and so what the intervals allow for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from earmark_analysis.document.wording import number
from earmark_analysis.paradigms.labels.annotation import Annotation
from earmark_analysis.paradigms.speakers import Speakers, are_random, count_voices, for_whom
from earmark_analysis.statistics.arrays import Codes
from earmark_analysis.statistics.crossed_errors import Sample, combined


@dataclass(frozen=True, eq=False)
class Sampling:
    annotation: Annotation
    #: A row for each clip, with whichever of speaker, sentence, truth and step are known.
    clips: pd.DataFrame
    option: Speakers | None

    @cached_property
    def speaker(self) -> Codes | None:
        return self._codes("speaker")

    @cached_property
    def voices(self) -> int:
        """0 where the table does not say who speaks in most of the clips."""
        return 0 if self._mostly_unnamed else count_voices(self.clips)

    @cached_property
    def _mostly_unnamed(self) -> bool:
        return self.speaker is not None and bool(self.clips["speaker"].eq("").mean() > 0.5)

    @cached_property
    def voices_vary(self) -> bool:
        """Not where each true label has one speaker, who cannot then be told from the label."""
        if self.voices < 2 or "truth" not in self.clips or not self.annotation.exclusive:
            return self.voices > 1
        return bool(self.clips.groupby("truth")["speaker"].nunique().max() > 1)

    @property
    def random(self) -> bool:
        return self.voices_vary and are_random(self.option, self.voices)

    @property
    def whom(self) -> str:
        """The words that end an interval in a finding or a caption."""
        return f", {for_whom(self.voices, random=self.random)}" if self.voices else ""

    def interval(self, low: float, high: float, decimals: int = 2, *, whom: bool = True) -> str:
        """As it follows a figure in a finding, or nothing where there is none."""
        if np.isnan(low):
            return ""
        limits = f"{number(low, decimals)} to {number(high, decimals)}"
        return f" (95% interval {limits}{self.whom * whom})"

    @cached_property
    def sentence(self) -> Codes | None:
        """None unless sentences group the clips in some way."""
        codes = self._codes("sentence")
        return codes if codes is not None and 0 < codes.max() < len(codes) - 1 else None

    @cached_property
    def planned(self) -> Codes | None:
        """A continuum's steps, or true labels in numbers too even to have come about by chance."""
        if "step" in self.clips:
            return pd.factorize(self.clips["step"])[0]
        if "truth" not in self.clips:
            return None
        truth = pd.factorize(self.clips["truth"])[0]
        clips, units = np.bincount(truth), pd.Series(self._unit).groupby(truth).nunique()
        # Speakers who give every label are equally many for each, whatever the mix.
        nested = units.sum() == self._unit.max() + 1
        even = not np.ptp(clips) or (nested and not np.ptp(units.to_numpy()))
        return truth if even and units.min() > 1 else None

    @cached_property
    def of_answers(self) -> Sample:
        return self._sample(self.annotation.listeners.codes, self.annotation.stimuli.codes)

    @cached_property
    def of_ballots(self) -> Sample:
        return self._sample(self.annotation.ballots.listener, self.annotation.ballots.stimulus)

    @property
    def _unit(self) -> Codes:
        if self.speaker is not None and (self.random or self._mostly_unnamed):
            return self.speaker
        return np.arange(len(self.clips))

    def _sample(self, listener: Codes, clip: Codes) -> Sample:
        stratum = np.zeros(len(self.clips), np.intp) if self.planned is None else self.planned
        if self.voices and not self.random:
            stratum = combined(stratum, pd.factorize(self.clips["speaker"])[0])
        sentence = None if self.sentence is None else self.sentence[clip]
        return Sample(
            listener, self._unit[clip], stratum[clip], sentence, clip if self.random else None
        )

    def _codes(self, column: str) -> Codes | None:
        """A clip whose cell is empty shares it with no other."""
        if column not in self.clips or (empty := (self.clips[column] == "").to_numpy()).all():
            return None
        named = pd.factorize(self.clips[column])[0]
        return pd.factorize(np.where(empty, -1 - np.arange(len(named)), named))[0]
