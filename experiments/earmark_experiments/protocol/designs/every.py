"""Every stimulus once."""

from collections.abc import Iterator
from random import Random
from typing import Literal

from earmark_experiments.protocol.designs.base import Clips, Design, Material
from earmark_experiments.protocol.designs.dealing.cells import key_of
from earmark_experiments.protocol.designs.dealing.exchanges import Marks
from earmark_experiments.protocol.designs.dealing.subsets import (
    diagonally,
    lists_to_cover,
    shuffled,
    subsets,
)
from earmark_experiments.protocol.designs.tally import (
    ALL_LISTS,
    EACH_LIST,
    Tally,
    clip_tally,
    system_tally,
)
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.tense import Tense, past


class Every(Design):
    """Each listener hears every clip once, in an order of their own."""

    type: Literal["every"] = "every"

    def deal(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        def marks(clip: Stimulus) -> Marks:
            return key_of(clip, material.system), clip[self.spread or ""]

        order = diagonally(shuffled(material.stimuli, rng), marks)
        for subset in subsets(order, self.list_length(len(order)), marks, rng):
            yield [(clip,) for clip in subset]

    def set_size(self, material: Material) -> int:
        return lists_to_cover(len(material.stimuli), self.list_length(len(material.stimuli)))

    def tallies(self, material: Material) -> list[Tally]:
        stimuli, system = material.stimuli, material.system
        tallies = [
            clip_tally("stimulus", scope, stimuli, lambda clip: clip.file)
            for scope in (EACH_LIST, ALL_LISTS)
        ]
        if self.per_listener and system != (self.spread,) and any(key_of(stimuli[0], system)):
            tallies.append(system_tally(stimuli, system))
        return tallies + self.spread_tallies(material)

    def describe(self, tense: Tense = past) -> str:
        if self.per_listener:
            return (
                f"Each stimulus {tense('made')} one trial, and the order {tense('was')} random."
                + self.describe_share(tense)
            )
        return f"Each listener {tense('heard')} every stimulus once, in a random order."
