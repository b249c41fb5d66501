"""The MUSHRA part: its trials and its answers."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from random import Random
from typing import Any, ClassVar, Literal

from earmark_analysis.errors import InputError, listing
from earmark_analysis.scoring.mushra_rules import (
    HIDDEN_REFERENCE,
    MID_ANCHOR,
    MID_ANCHOR_SYSTEM,
    REFERENCE,
    missed_anchor,
    missed_reference,
)
from earmark_experiments.protocol.designs.base import Clips
from earmark_experiments.protocol.paradigms.capabilities import (
    AnsweredTrials,
    DescribesTrials,
    HasOwnRules,
    MakesVersions,
    RanksConditions,
)
from earmark_experiments.protocol.paradigms.mushra import arranging, methods, simulation, slots
from earmark_experiments.protocol.paradigms.mushra.keys import (
    TOP,
    MushraKeys,
)
from earmark_experiments.protocol.paradigms.mushra.slots import ANCHORS, CONDITION, COPY, HIDDEN
from earmark_experiments.protocol.paradigms.scales import preset_labels
from earmark_experiments.protocol.types.answers import Answer, Judgment, Row
from earmark_experiments.protocol.types.language import Carried
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.stimulus import Stimulus, matches, values_of
from earmark_experiments.protocol.types.trial import Trial
from earmark_frontend.translation import gettext_noop as _

#: How long each clip must have played, unless it is shorter.
HEARD_SECONDS = 1.0
REFERENCE_NAMES = (REFERENCE, "ref", "natural", "original", "clean")


class Mushra(MushraKeys, MakesVersions, HasOwnRules, DescribesTrials, RanksConditions):
    """Listeners switch between all versions of an item, and rate each from 0 to 100 (MUSHRA)."""

    paradigm: Literal["mushra"] = "mushra"

    purpose: ClassVar[str] = "How do close versions compare?"
    clips: ClassVar[int | None] = None
    hides_sizes: ClassVar[bool] = True
    answer_seconds: ClassVar[float] = 45.0
    answer_note: ClassVar[str] = "Each clip of a trial has a row, with its rating from 0 to 100."
    player_words: ClassVar[dict[str, str]] = {
        "mushra": _("Play each version, and compare it with the reference. Then set its slider."),
        "mushra_alone": _(
            "Play each version, and compare it with the others. Then set its slider."
        ),
        "mushra_keys": _(
            "Keys: a version's letter plays it, R the reference, and the arrows rate."
        ),
        "mushra_alone_keys": _("Keys: a version's letter plays it, and the arrows rate."),
        "play_version": _("Play {letter}"),
        "rate_version": _("Rating of {letter}"),
        "versions_left": _("Still to do: {names}"),
        "all_rated": _("All are rated. You can still change them before you go on."),
        "loop": _("Loop"),
        "region": _("The stretch that is played"),
        "region_from": _("From"),
        "region_to": _("To"),
        "seconds": _("{count} seconds"),
    }

    @classmethod
    def suggest(cls, stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        keys = super().suggest(stimuli)
        condition = keys["design"].get("condition", "")
        names = {name.casefold(): name for name in values_of(stimuli, condition)}
        if found := [names[name] for name in REFERENCE_NAMES if name in names]:
            keys |= {"reference": {"where": [{condition: found[:1]}]}, "anchors": [3.5]}
        return keys

    @classmethod
    def default_question(cls, keys: Mapping[str, Any]) -> str:
        return _("How good is the quality of each version?")

    # Planning

    def check(self, stimuli: Sequence[Stimulus]) -> None:
        super().check(stimuli)
        self.require_systems(stimuli)
        systems = {self.role("system", clip) for clip in stimuli}
        if taken := systems & {ANCHORS[khz] for khz in self.anchors}:
            raise InputError(f"a condition is named '{min(taken)}', as an anchor is. Rename it.")

    def comparable(self, stimuli: Sequence[Stimulus]) -> list[str]:
        if not (rule := self.reference):
            return super().comparable(stimuli)
        copied = rule.differ or not any(matches(clip, rule.where) for clip in stimuli)
        added = [ANCHORS[khz] for khz in self.anchors] + [REFERENCE] * bool(copied)
        return list(dict.fromkeys([*super().comparable(stimuli), *added]))

    def check_left_out(self, stimuli: Sequence[Stimulus], files: Collection[str]) -> None:
        systems = {self.role("system", clip).casefold() for clip in stimuli}
        if self.reference or not self.open_reference or systems.intersection(REFERENCE_NAMES):
            return
        names = {*REFERENCE_NAMES, "references", "refs", "orig"}
        if lost := [file for file in files if names & set(re.split(r"[\W_\d]+", file.casefold()))]:
            raise InputError(
                f"it has no reference, and clips that look like one are left out: {listing(lost)}. "
                "Bring them in. If the test is meant to have none, set `open_reference: false`."
            )

    def translate_defaults(self, keys: dict[str, Any], carried: Carried) -> None:
        super().translate_defaults(keys, carried)
        keys["bands"] = carried(keys["bands"], preset_labels())

    def fixed_conditions(self, stimuli: Sequence[Stimulus]) -> set[str]:
        rule = self.reference
        hidden = {self.role("system", c) for c in stimuli if rule and matches(c, rule.where)}
        systems = {self.role("system", clip) for clip in stimuli}
        named = {name for name in systems if name.casefold() == REFERENCE}
        return hidden | named | self.named_in("baseline") | self.named_in("reference")

    def can_be_answered(self, expected: str) -> bool:
        return all(one.isdecimal() and int(one) <= TOP for one in expected.split("|") if one)

    def arrange(self, trials: list[Trial], rng: Random) -> list[Trial]:
        return arranging.arrange(self, trials, rng)

    def judged(self, trial: Trial) -> Clips:
        """What the design dealt. Before it is arranged, a trial may repeat its reference."""
        if not trial.slots:
            dealt = arranging.reference_and_conditions(self, trial)[1]
            return tuple(clip for clip, kind in dealt if kind == CONDITION)
        return tuple(clip for clip, kind in slots.rated(trial) if kind in (CONDITION, HIDDEN))

    def outline_answers(self) -> list[str]:
        rules = self.screens_by_reference and self.reference
        return [
            f"They will switch between the versions, and rate each from 0 to {TOP}.",
            *["Screening will check that they find the hidden reference."] * bool(rules),
        ]

    # Asking

    def versions(self, stimuli: Sequence[Stimulus]) -> list[tuple[Stimulus, str]]:
        references = [c for c in stimuli if self.reference and matches(c, self.reference.where)]
        return [(clip, ANCHORS[khz]) for clip in references for khz in self.anchors]

    def make_version(self, version: str, flac: bytes) -> bytes:
        # Imported here, so that checking a study file does not wait for scipy.
        from earmark_experiments.protocol.sounds.anchors import low_passed

        return low_passed(flac, next(1000 * khz for khz in ANCHORS if ANCHORS[khz] == version))

    def played_versions(self, trial: Trial) -> list[str]:
        return [kind if kind in ANCHORS.values() else "" for kind in trial.slots]

    def display(self) -> dict[str, Any]:
        own = {"reference": self.is_open, "bands": self.bands, "heard_seconds": HEARD_SECONDS}
        return self.display_question() | own

    def display_trial(self, trial: Trial) -> dict[str, Any]:
        return super().display_trial(trial) | {"restart": self.restarts(trial)}

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        given, count = sent.get("answer"), clips - self.is_open
        if not isinstance(given, list) or len(given) != count or not all(map(_is_rating, given)):
            raise InputError(f"The answer must be a list of {count} numbers from 0 to {TOP}.")
        return {"answer": [int(one) if one == int(one) else one for one in given]}

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        return simulation.simulate(self, trial, listener)

    # Screening

    def judgments(self, trial: Trial, answer: Answer) -> Iterator[Judgment]:
        return iter(sorted(Judgment(c["system"], c["answer"]) for c, _ in self.rows(trial, answer)))

    def passes(self, trial: Trial, answer: Answer) -> bool:
        pairs = zip(answer["answer"], trial.expected.split("|"), strict=True)
        return all(self.agree(rating, wanted) for rating, wanted in pairs if wanted)

    def required_seconds(self, trial: Trial) -> float:
        return sum(min(clip.seconds, HEARD_SECONDS) for clip in trial.stimuli)

    def broken_rules(self, answered: AnsweredTrials) -> dict[str, str]:
        reason = missed_reference([rating for _, rating in self._ratings(answered, HIDDEN, COPY)])
        return (
            {HIDDEN_REFERENCE: f"{reason} of '{self.name}'"}
            if reason and self.screens_by_reference
            else {}
        )

    def broken_among(self, panel: Mapping[int, AnsweredTrials]) -> dict[int, dict[str, str]]:
        if not self.screens_by_anchor:
            return {}
        ratings = {who: self._ratings(own, MID_ANCHOR_SYSTEM) for who, own in panel.items()}
        found = missed_anchor(ratings).items()
        return {who: {MID_ANCHOR: f"{reason} of '{self.name}'"} for who, reason in found}

    def _ratings(self, answered: AnsweredTrials, *kinds: str) -> list[tuple[str, float]]:
        """Of the slots of these kinds: the file that each is made from, and its rating."""
        return [
            (clip.file, rating)
            for trial, answer in answered
            for (clip, kind), rating in zip(slots.rated(trial), answer["answer"], strict=True)
            if kind in kinds
        ]

    # Exporting and reporting

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        return super().columns(attributes) | {"slot": None, "hidden_reference": None}

    def rows(self, trial: Trial, answer: Answer) -> Iterator[Row]:
        rated = slots.rated(trial)
        reference = next((clip.file for clip, kind in rated if kind in (HIDDEN, COPY)), "")
        sentence = self.role("sentence", self.judged(trial)[0])
        spoken = {*self.role_attributes["sentence"], *self.role_attributes["speaker"]}
        for slot, ((clip, kind), rating) in enumerate(zip(rated, answer["answer"], strict=True), 1):
            is_anchor = kind in ANCHORS.values()
            cells = {
                "answer": rating,
                "stimulus": "" if is_anchor else clip.file,
                "system": self.system_of(clip, kind),
                "sentence": sentence,
                "speaker": self.role("speaker", clip),
                "reference": reference,
                "slot": slot + self.is_open,
                "hidden_reference": kind in (HIDDEN, COPY),
            }
            # An anchor shares with its reference only what is said, and by whom.
            kept = {k: v for k, v in clip.attributes.items() if k in spoken or not is_anchor}
            yield Row({name: cell for name, cell in cells.items() if cell != ""}, kept)

    def describe_trials(self, trials: Sequence[Trial], *, rules_exclude: bool) -> list[str]:
        return list(methods.describe(self, trials, screened=rules_exclude)) if trials else []

    def methods(self) -> list[str]:
        repeats = [f"Each trial occurred {self.repeats} times."] * (self.repeats > 1)
        bands = f"The scale was labeled {', '.join(self.bands)} in equal stretches."
        return [self.design.describe(), *repeats, bands, *self.describe_screen()]


def _is_rating(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= TOP
