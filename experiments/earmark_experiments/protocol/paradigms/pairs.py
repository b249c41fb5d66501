"""The columns shared by parts whose trials are a pair of clips."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import ClassVar

from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial

SIDES = ("first", "second")
SAMPLED = ("sentence", "speaker")
#: Beyond this many values, their pairs are too many to name as conditions.
MOST_PAIRED = 300


class PairPart(ListeningPart):
    clips: ClassVar[int | None] = 2

    def compared(self, clip: Stimulus) -> str:
        """The condition, or the identity, that the clip stands for."""
        return self.role("system", clip) or self.role("speaker", clip) or clip.file

    def comparable(self, stimuli: Sequence[Stimulus]) -> list[str]:
        return sorted(set(map(self.compared, stimuli)))

    def baselines(self, stimuli: Sequence[Stimulus]) -> set[str]:
        """Where there are any, every pair holds one."""
        return set(map(self.compared, self.design.baseline_clips(stimuli)))

    def paired_conditions(self, stimuli: Sequence[Stimulus]) -> list[tuple[str, str]]:
        """The two sides of every `condition` that the export may have."""
        values = sorted({self.role("condition", clip) for clip in stimuli} - {""})
        return list(product(values, values)) if len(values) <= MOST_PAIRED else []

    def role_columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        across = ["condition"] if "condition" in self.role_attributes else []
        return dict.fromkeys([*SIDES, *across, *(f"{side}_stimulus" for side in SIDES)])

    def attribute_names(self, attributes: Sequence[str]) -> list[str]:
        return [f"{side}_{attribute}" for side in SIDES for attribute in attributes]

    def stimulus_roles(self, trial: Trial) -> dict[str, str]:
        pair = self.judged(trial)
        columns: dict[str, str] = {}
        for side, clip in zip(SIDES, pair, strict=True):
            columns |= {side: self.compared(clip), f"{side}_stimulus": clip.file}
        if "condition" in self.role_attributes:
            columns["condition"] = "/".join(self.role("condition", clip) for clip in pair)
        return columns

    def sampled_columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        """For analyses that allow for the choice of sentences and speakers."""
        sources = {role: self.role_attributes[role] for role in SAMPLED}
        known = {"file", *attributes}
        return {role: "/".join(names) for role, names in sources.items() if set(names) <= known}

    def sampled_cells(self, trial: Trial) -> dict[str, str]:
        """The pair's sentence and speaker, or both of each, whatever their order."""
        clips = self.judged(trial)
        cells = {role: {self.role(role, clip) for clip in clips} - {""} for role in SAMPLED}
        if cells["speaker"] == set(map(self.compared, clips)):
            # The voices are what is compared, and no sample.
            del cells["speaker"]
        return {role: " + ".join(sorted(own)) for role, own in cells.items() if own}

    def stimulus_attributes(self, trial: Trial) -> Mapping[str, str]:
        return {
            f"{side}_{attribute}": value
            for side, clip in zip(SIDES, self.judged(trial), strict=True)
            for attribute, value in clip.attributes.items()
        }
