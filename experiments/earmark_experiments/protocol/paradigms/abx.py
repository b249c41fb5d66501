"""ABX: two clips, then a third, and the listener says which of the two it goes with."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import combinations
from operator import getitem
from random import Random
from typing import Any, ClassVar, Literal, Self

from pydantic import field_validator, model_validator

from earmark_analysis.errors import InputError, listing
from earmark_experiments.protocol.designs.base import Clips, Material
from earmark_experiments.protocol.designs.dealing.subsets import grouped, shuffled
from earmark_experiments.protocol.paradigms.capabilities import DescribesTrials, DisguisesRepeat
from earmark_experiments.protocol.paradigms.listening_keys import FixedTrial
from earmark_experiments.protocol.paradigms.other_recordings import other_recordings
from earmark_experiments.protocol.paradigms.pairs import MOST_PAIRED, SIDES, PairPart
from earmark_experiments.protocol.types.answers import Answer, Judgment
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.stimulus import Stimulus, matches
from earmark_experiments.protocol.types.trial import Trial
from earmark_frontend.translation import gettext_noop as _

_COPY = "x"


class Abx(PairPart, DisguisesRepeat, DescribesTrials):
    """Listeners hear A, B and X, and say which of the two X goes with."""

    paradigm: Literal["abx"] = "abx"
    x: Literal["other", "same", "identical"] = "other"
    """What is X? To learn whether any difference at all can be heard, as for a codec, choose the
    same recording.

    `other`: Another recording of A's or B's condition, where there is one
    `same`: The same recording as A or B, with its file disguised
    `identical`: The very file of A or B, which a script can match
    """

    clips: ClassVar[int | None] = 3
    added_clips: ClassVar[int] = 1
    hides_sizes: ClassVar[bool] = True
    compared_kind: ClassVar[str] = "condition"
    player_words: ClassVar[dict[str, str]] = {
        "x_is_first": _("X is A"),
        "x_is_second": _("X is B"),
    }

    @classmethod
    def default_question(cls, keys: Mapping[str, Any]) -> str:
        if keys.get("x", "other") == "other":
            return _("Does X sound more like A, or like B?")
        return _("Is X the same as A, or as B?")

    def keep_settled(self, keys: dict[str, Any]) -> dict[str, Any]:
        return {"x": self.x} | super().keep_settled(keys)

    @field_validator("practice", "checks")
    @classmethod
    def _complete(cls, trials: tuple[FixedTrial, ...]) -> tuple[FixedTrial, ...]:
        return tuple(map(_with_x, trials))

    @model_validator(mode="after")
    def _keys_fit(self) -> Self:
        if self.reference:
            raise ValueError("an abx trial has no reference, since X is A or B. Remove it.")
        if getattr(self.design, "self_pairs", False):
            raise ValueError("A and B must differ in abx. Remove `self_pairs`.")
        return self

    def deal(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        """X is A as often as B: in each list, in each ordered pair of it, and over the lists."""
        surplus: Counter[Hashable] = Counter()
        x_for: Callable[[Clips, int], Stimulus] = getitem
        if self.x == "other":
            x_for = other_recordings(self, material.stimuli, rng)
        for trials in super().deal(material, rng):
            bare = [place for place, clips in enumerate(trials) if len(clips) == 2]
            pairs = {place: tuple(map(self.compared, trials[place])) for place in bare}
            sides: dict[int, int] = {}
            left_over = []
            for places in grouped(shuffled(bare, rng), pairs.__getitem__):
                left_over += _halve(places, trials, surplus, sides)
            for place in _halve(shuffled(left_over, rng), pairs, surplus, sides):
                lean = surplus[None] or surplus[pairs[place]] or rng.choice((-1, 1))
                sides[place] = int(lean < 0)
            for place, side in sides.items():
                for key in (None, pairs[place], trials[place]):
                    surplus[key] += 1 if side else -1
            whole = [(*c, x_for(c, sides[n])) if n in sides else c for n, c in enumerate(trials)]
            self._require_answers(whole)
            yield whole

    def _require_answers(self, trials: Sequence[Clips]) -> None:
        for clips in trials:
            is_test = all(clip.role == "test" for clip in clips)
            if is_test and len(clips) == self.clips and not self.right_answer(clips):
                raise InputError(
                    f"in the trial [{listing(clip.file for clip in clips)}], X must be one of A "
                    "and B, or of the condition of just one of them."
                )

    def versions(self, stimuli: Sequence[Stimulus]) -> list[tuple[Stimulus, str]]:
        """Of whatever it may play, since lists that are added later may repeat any of them."""
        if self.x == "identical":
            return []
        fixed = {file for trial in (*self.practice, *self.checks) for file in trial.files}
        return [
            (clip, _COPY)
            for clip in stimuli
            if self.design.verbatim
            or clip.file in fixed
            or (clip.role == "test" and matches(clip, self.where))
        ]

    def make_version(self, version: str, flac: bytes) -> bytes:
        # Imported here, or every command would wait for NumPy to load.
        from earmark_experiments.protocol.sounds.disguise import with_faint_noise

        return with_faint_noise(flac)

    def could_repeat(self, trial: Trial) -> Clips:
        pair = self.judged(trial)
        return pair if self.x != "identical" and trial.stimuli[-1] in pair else ()

    def played_versions(self, trial: Trial) -> list[str]:
        return ["", "", _COPY if self.could_repeat(trial) else ""]

    def comparable(self, stimuli: Sequence[Stimulus]) -> list[str]:
        if "condition" in self.role_attributes:
            return list(map("/".join, self.paired_conditions(stimuli)))
        names, baselines = super().comparable(stimuli), self.baselines(stimuli)
        pairs = combinations(names if len(names) <= MOST_PAIRED else (), 2)
        return ["/".join(pair) for pair in pairs if not baselines or len(baselines & {*pair}) == 1]

    def judged(self, trial: Trial) -> Clips:
        return trial.stimuli[:2]

    def has_right_answers(self) -> bool:
        return True

    def right_answer(self, clips: Clips) -> str:
        """By the file, or where X is a third recording, by its condition."""
        for a, b, x in (clips, map(self.compared, clips)):
            if (a == x) != (b == x):
                return SIDES[b == x]
        return ""

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        if sent.get("answer") not in SIDES:
            raise InputError("The answer must be 'first' or 'second'.")
        return {"answer": sent["answer"]}

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        a, b = (listener.trait(self.name, self.compared(clip)) for clip in self.judged(trial))
        acuity = max(0, 1 + 0.25 * listener.taste(self.name))
        evidence = (4 if trial.expected else abs(a - b) * acuity) + listener.noise()
        return {"answer": SIDES[(self.known_answer(trial) == "second") == (evidence > 0)]}

    def judgments(self, trial: Trial, answer: Answer) -> Iterator[Judgment]:
        cells = self.stimulus_roles(trial)
        yield Judgment((cells["condition"], cells["truth"]), answer["answer"])

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        own = dict.fromkeys(["condition", "x_stimulus", "truth"])
        return super().columns(attributes) | self.sampled_columns(attributes) | own

    def stimulus_roles(self, trial: Trial) -> dict[str, str]:
        cells = super().stimulus_roles(trial) | self.sampled_cells(trial)
        cells.setdefault("condition", "/".join(sorted(cells[side] for side in SIDES)))
        return cells | {"x_stimulus": trial.stimuli[-1].file, "truth": self.known_answer(trial)}

    def choices(self) -> dict[str, str]:
        return {"first": "X is A", "second": "X is B"}

    def methods(self) -> list[str]:
        balance = "." if self.design.verbatim else ", which went with A as often as with B."
        return [*super().methods(), f"Each trial played A, B and then X{balance}"]

    def outline(self, trials: Sequence[Trial]) -> list[str]:
        return [*super().outline(trials), *self._describe_x(trials, "will be")]

    def describe_trials(self, trials: Sequence[Trial], *, rules_exclude: bool) -> list[str]:
        return self._describe_x(trials, "was")

    def _describe_x(self, trials: Sequence[Trial], verb: str) -> list[str]:
        kinds = Counter(self._kind_of_x(trial) for trial in trials if trial.role == "test")
        share = f" In {{:,}} of {kinds.total():,} trials," * (len(kinds) > 1)
        return [f"{share.format(n)} X {verb} {kind}.".lstrip() for kind, n in kinds.most_common()]

    def _kind_of_x(self, trial: Trial) -> str:
        *pair, x = trial.stimuli
        if self.could_repeat(trial):
            return "the recording of A or B again, with noise at −92 dBFS and silence at its end"
        if x in pair:
            return "the very file of A or B again"
        item = self.role("sentence", x)
        kind = "take" if any(self.role("sentence", clip) == item for clip in pair) else "item"
        return f"another {kind if item else 'recording'} of the condition of A or B"


def _with_x(trial: FixedTrial) -> FixedTrial:
    """X follows from the expected answer, and the expected answer from X."""
    files, expected = trial.files, trial.expected
    if len(files) == 2:
        if expected not in SIDES:
            raise ValueError(f"[{listing(files)}] needs `expected`: 'first' or 'second'.")
        files = (*files, files[SIDES.index(expected)])
    elif len(files) == 3 and files[:2].count(files[2]) == 1:
        expected = SIDES[files.index(files[2])]
        if trial.expected not in ("", expected):
            raise ValueError(f"in [{listing(files)}], X is the {expected}. Correct `expected`.")
    return FixedTrial(files=files, expected=expected)


def _halve(
    places: list[int],
    keys: Mapping[int, Hashable] | Sequence[Hashable],
    surplus: Counter[Hashable],
    sides: dict[int, int],
) -> list[int]:
    """Gives B to the half whose keys have had it least, and A to the other. Returns any odd one."""
    ranked = sorted(places, key=lambda place: surplus[keys[place]])
    half = len(ranked) // 2
    sides |= dict.fromkeys(ranked[:half], 1) | dict.fromkeys(ranked[len(ranked) - half :], 0)
    return ranked[half : len(ranked) - half]
