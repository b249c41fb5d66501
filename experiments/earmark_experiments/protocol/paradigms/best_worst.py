"""Best-worst scaling: listeners choose the best and the worst of a few versions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from statistics import fmean
from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from earmark_analysis.errors import InputError, listing
from earmark_experiments.protocol.designs.base import Clips, Material
from earmark_experiments.protocol.designs.side_by_side import MOST_PER_TRIAL
from earmark_experiments.protocol.paradigms.capabilities import ScoresClips
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.paradigms.listening_keys import FixedTrial
from earmark_experiments.protocol.types.answers import Answer, Judgment, Row
from earmark_experiments.protocol.types.remark import DealtPart, Remark
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial
from earmark_frontend.translation import gettext_noop as _

ENDS = ("best", "worst")
SCORES = {"best": 1, "": 0, "worst": -1}


class BestWorst(ListeningPart, ScoresClips):
    """Listeners hear a few versions of an item, and choose the best and the worst."""

    paradigm: Literal["best-worst"] = "best-worst"
    practice: tuple[FixedTrial, ...] = ()
    """Should it begin with practice trials? They are not analyzed. As the right answer, give the
    places of the best and the worst clip, as in 1|4. Either may be left out, as in |4."""

    clips: ClassVar[int | None] = None
    design_defaults: ClassVar[dict[str, Any]] = {"per_trial": 4}
    answer_seconds: ClassVar[float] = 8.0
    answer_note: ClassVar[str] = (
        "Each clip of a trial has a row: best, worst, or empty for neither."
    )
    player_words: ClassVar[dict[str, str]] = {
        "version": _("Version {number}"),
        "best": _("Best"),
        "worst": _("Worst"),
        "best_and_worst": _("Choose the best and the worst. Then go on."),
    }

    @classmethod
    def suggest(cls, stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        return {"design": super().suggest(stimuli)["design"] | cls.design_defaults}

    @classmethod
    def default_question(cls, keys: Mapping[str, Any]) -> str:
        return _("Which version sounds best, and which worst?")

    @model_validator(mode="after")
    def _design_deals_several(self) -> Self:
        if self.design.clips is not None:
            raise ValueError("a best-worst trial holds a few clips. Use the design 'side-by-side'.")
        return self

    # Planning

    def check(self, stimuli: Sequence[Stimulus]) -> None:
        super().check(stimuli)
        self.require_systems(stimuli)

    def deal(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        for trials in super().deal(material, rng):
            for clips in trials:
                _check_size(clips[bool(self.reference and self.design.verbatim) :])
            yield trials

    def check_extra(self, trial: Trial) -> None:
        _check_size(clips := self.judged(trial))
        wanted = _wanted(trial.expected)
        if trial.expected and not (wanted and max(wanted.values()) <= len(clips)):
            raise InputError(
                f"the trial [{listing(clip.file for clip in clips)}] expects '{trial.expected}'. "
                f"Give the places of the best and the worst clip, from 1 to {len(clips)}, as in "
                f"'1|{len(clips)}'. Either may be left out, as in '|2'."
            )

    def remarks(self, dealt: DealtPart) -> Iterator[Remark]:
        yield from super().remarks(dealt)
        if {len(self.judged(trial)) for trial in dealt.trials if trial.role == "test"} == {2}:
            yield Remark(
                "best-of-two",
                "A trial will hold only two clips, so choosing the worst adds nothing. A "
                "preference test asks the same with one tap.",
                ("design",),
            )

    def outline_answers(self) -> list[str]:
        return ["They will choose the best clip and the worst."]

    # Asking

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        given, first = sent.get("answer"), self._first
        places = [given.get(end) for end in ENDS] if isinstance(given, dict) else []
        if len({one for one in places if type(one) is int and first <= one <= clips}) != len(ENDS):
            raise InputError(
                f"The answer must name two different clips from {first} to {clips}, as in "
                f'{{"best": {first}, "worst": {clips}}}.'
            )
        return {"answer": dict(zip(ENDS, places, strict=True))}

    @property
    def _first(self) -> int:
        """The place of the first version in a step's audio, where any reference comes before it."""
        return 2 if self.reference else 1

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        appeal = {}
        for place, clip in enumerate(self.judged(trial), 1):
            system = self.role("system", clip)
            appeal[place] = (
                listener.trait(self.name, system)
                + 0.4 * listener.trait(self.name, clip.file)
                + 0.3 * listener.taste(self.name, system)
                + listener.noise()
            )
        for end, place in _wanted(trial.expected).items():
            appeal[place] = 100 * SCORES[end]
        worst, *_, best = sorted(appeal, key=appeal.__getitem__)
        return {"answer": {"best": best + self._first - 1, "worst": worst + self._first - 1}}

    # Screening

    def _marks(self, trial: Trial, answer: Answer) -> list[str]:
        """For each judged clip: "best", "worst" or ""."""
        ends = {place: end for end, place in answer["answer"].items()}
        return [ends.get(self._first + slot, "") for slot in range(len(self.judged(trial)))]

    def passes(self, trial: Trial, answer: Answer) -> bool:
        marks = self._marks(trial, answer)
        return all(marks[place - 1] == end for end, place in _wanted(trial.expected).items())

    def scale_span(self) -> float:
        return SCORES["best"] - SCORES["worst"]

    def agree(self, one: float | str, other: float | str) -> bool:
        """Among close versions, honest listeners waver. Only best against worst is a clash."""
        return abs(float(one) - float(other)) < self.scale_span()

    def judgments(self, trial: Trial, answer: Answer) -> Iterator[Judgment]:
        for cells, _attributes in self.rows(trial, answer):
            yield Judgment(cells.get("system"), SCORES[cells["answer"]])

    # Exporting and reporting

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        return super().columns(attributes) | {"trial": None, "slot": None}

    def rows(self, trial: Trial, answer: Answer) -> Iterator[Row]:
        reference = trial.stimuli[: self._first - 1]
        marked = zip(self.judged(trial), self._marks(trial, answer), strict=True)
        for slot, (clip, mark) in enumerate(marked, self._first):
            yield from super().rows(
                Trial((*reference, clip)), answer | {"answer": mark, "slot": slot}
            )

    def clip_score(self, rows: Sequence[Mapping[str, Any]]) -> tuple[str, float]:
        return "percent best minus worst", 100 * fmean(SCORES[row["answer"] or ""] for row in rows)


def _check_size(clips: Clips) -> None:
    if not 2 <= len(clips) <= MOST_PER_TRIAL:
        raise InputError(
            f"the trial [{listing(clip.file for clip in clips)}] must have 2 to "
            f"{MOST_PER_TRIAL} versions, and has {len(clips)}. Correct its clips."
        )


def _wanted(expected: str) -> dict[str, int]:
    """Places among the versions, from 1. Empty if `expected` names none that could be chosen.

    >>> _wanted("1|3"), _wanted("|2"), _wanted("2|2"), _wanted("good")
    ({'best': 1, 'worst': 3}, {'worst': 2}, {}, {})
    """
    found = re.fullmatch(r"([1-9])?(?:\|([1-9])?)?", expected.replace(" ", ""))
    if not found or found[1] == found[2]:
        return {}
    return {end: int(place) for end, place in zip(ENDS, found.groups(), strict=True) if place}
