"""The whole trials of one part: what its design deals, with references, practice and checks."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from earmark_analysis.errors import listing
from earmark_experiments.protocol.designs.base import Clips, Material
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.planning.attributes import named_attributes, require_attributes
from earmark_experiments.protocol.planning.material import Stock
from earmark_experiments.protocol.planning.practice_and_checks import (
    extra_trials,
    fits,
    with_extras,
)
from earmark_experiments.protocol.planning.references import References
from earmark_experiments.protocol.planning.run_lengths import shorten_runs
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.stimulus import check_filter
from earmark_experiments.protocol.types.trial import Trial


class PartPlan:
    def __init__(self, part: ListeningPart, stock: Stock, seed: int) -> None:
        _check(part, stock)
        self.part = part
        self.materials = stock.materials(part)
        self._seed = f"{seed} {part.name}"
        self._references = part.reference and References(
            part, part.reference, stock, Random(self._seed)
        )
        self._extras = {
            group: [self._extra(trial) for trial in extra_trials(part, group, stock)]
            for group in self.materials
        }
        for trials in self._extras.values():
            for trial in trials:
                part.check_shown(part.judged(trial))
                part.check_extra(trial)

    def lists(self, material: Material, turn: int) -> Iterator[list[Trial]]:
        """Lists without end. `turn` tells apart the materials of one group."""
        seed = f"{self._seed} {material.group} {turn}"
        return self.part.arrange_lists(self._dealt(material, seed), Random(f"{seed} slots"))

    def _dealt(self, material: Material, seed: str) -> Iterator[list[Trial]]:
        design, extras = self.part.design, self._extras[material.group]
        # Generators of their own, so that adding a check changes nothing else.
        dealing, ordering, checking = (Random(f"{seed} {n}") for n in range(3))
        for dealt in self._designed(material, dealing):
            if design.verbatim:
                trials = [self._verbatim(clips, material, extras) for clips in dealt]
                given = {trial.role for trial in trials}
                yield with_extras(trials, [t for t in extras if t.role not in given], checking)
                continue
            if self.part.clips not in (None, len(dealt[0])):
                raise LocatedError(
                    f"a {self.part.paradigm} trial has {self.part.clips} clip(s), and the design "
                    f"'{design.type}' deals {len(dealt[0])}. Choose another design.",
                    "design",
                )
            length = len(dealt) // material.repeats
            keys = [(i // length, design.order_key(clips)) for i, clips in enumerate(dealt)]
            dealt = shorten_runs(dealt, list(map(self.part.right_answer, dealt)), keys, ordering)
            yield with_extras([self._test(clips) for clips in dealt], extras, checking)

    def _designed(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        with at("design"):
            yield from self.part.deal(material, rng)

    def _test(self, clips: Clips) -> Trial:
        return Trial((self._references.of(clips), *clips) if self._references else clips)

    def _extra(self, trial: Trial) -> Trial:
        clips = trial.stimuli
        if not self._references or self.part.clips == len(clips) - 1:
            return trial
        return replace(trial, stimuli=(self._references.of_extra(clips), *clips))

    def _verbatim(self, clips: Clips, material: Material, extras: list[Trial]) -> Trial:
        part, files = self.part, listing(clip.file for clip in clips)
        if not fits(part, len(clips)):
            raise LocatedError(
                f"the trial [{files}] has {len(clips)} clip(s), and a {part.paradigm} trial has "
                f"{part.clips}. Give the clips of a trial one position, and each a slot.",
                "design",
            )
        bare = part.clips == len(clips)
        judged = clips if bare else part.judged(Trial(clips))
        if all(clip.role == "test" for clip in judged):
            return self._test(clips) if bare else Trial(clips)
        for extra in extras:
            if part.judged(extra) == judged or extra.stimuli == clips:
                return extra if bare else replace(extra, stimuli=clips)
        raise LocatedError(
            f"the trial [{files}] is not of test clips, and is no practice or check trial of this "
            "part. Remove it, or change the clips' role.",
            "design",
        )


def _check(part: ListeningPart, stock: Stock) -> None:
    with at("where"):
        check_filter(stock.stimuli, part.where)
    if not (stimuli := stock.of_part(part)):
        raise LocatedError(
            "it has no clip whose role is test. Add some, or loosen `where`.", "where"
        )
    design = part.design
    with at("design"):
        require_attributes(design, stimuli)
    filled = {design.spread, *(name for names in design.roles().values() for name in names)}
    for key, attribute in named_attributes(design):
        if attribute in filled and (empty := [c.file for c in stimuli if not c[attribute]]):
            raise LocatedError(
                f"the design needs the {attribute} of {listing(empty)}. Fill in the stimuli "
                "table, or leave such clips out with `where`.",
                "design",
                key,
            )
    require_attributes(part, stimuli)
    part.check_shown(stimuli)
    part.check(stimuli)
