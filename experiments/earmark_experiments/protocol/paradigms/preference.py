"""Preference: two clips in turn, then which is better, or by how much (CMOS)."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from statistics import fmean
from typing import Any, ClassVar, Literal, Self

from pydantic import TypeAdapter, ValidationError, model_validator

from earmark_analysis.errors import InputError, listing
from earmark_analysis.scoring.planned_pairs import AS_A_SHARE, check_margin
from earmark_experiments.protocol.designs.against import Against
from earmark_experiments.protocol.paradigms.capabilities import RanksConditions, ScoresPairs
from earmark_experiments.protocol.paradigms.grades import Grades
from earmark_experiments.protocol.paradigms.pairs import SIDES, PairPart
from earmark_experiments.protocol.types.answers import Answer
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial
from earmark_frontend.translation import gettext_noop as _

_SWITCH = TypeAdapter(bool)
TIE = "tie"
GRADES: dict[Any, str] = {
    -3: "first much better",
    -2: "first better",
    -1: "first slightly better",
    0: "about the same",
    1: "second slightly better",
    2: "second better",
    3: "second much better",
}


class Preference(PairPart, RanksConditions, ScoresPairs):
    """Listeners hear two clips, and say which they prefer (AB), or by how much (CMOS)."""

    paradigm: Literal["preference"] = "preference"
    tie: bool = False
    """May listeners say that they have no preference?"""
    graded: bool = False
    """Should they also say how much better it is? They answer from −3 to 3 (CMOS), and the middle
    of that scale is a tie."""
    scale: Grades = ()
    """Should they grade on a scale of your own? Its numbers must mirror each other: negative where
    the first clip is better, and positive for the second. Leave out 0 to force a choice."""

    purpose: ClassVar[str] = "Which of two sounds better?"
    player_words: ClassVar[dict[str, str]] = {
        "tie": _("No preference"),
        "prefer_first": _("The first one"),
        "prefer_second": _("The second one"),
        "first_much_better": _("The first is much better"),
        "first_better": _("The first is better"),
        "first_slightly_better": _("The first is slightly better"),
        "about_the_same": _("About the same"),
        "second_slightly_better": _("The second is slightly better"),
        "second_better": _("The second is better"),
        "second_much_better": _("The second is much better"),
    }

    @model_validator(mode="before")
    @classmethod
    def _a_scale_is_graded(cls, data: Any) -> Any:
        return data | {"graded": True} if isinstance(data, dict) and data.get("scale") else data

    @model_validator(mode="after")
    def _tie_is_on_the_scale(self) -> Self:
        if self.tie and self.graded and 0 not in self._grades:
            raise LocatedError("the scale has no 0 for a tie. Give it one, or remove `tie`.", "tie")
        return self

    @model_validator(mode="after")
    def _ordinal_needs_grades(self) -> Self:
        # A value that is neither true nor false is refused with the other options.
        with suppress(ValidationError):
            if _SWITCH.validate_python(self.analysis.get("ordinal", False)) and not self.graded:
                raise LocatedError(
                    "an ordinal model needs graded answers. Set `graded: true`, or leave it out",
                    "analysis",
                    "ordinal",
                )
        return self

    @classmethod
    def default_question(cls, keys: Mapping[str, Any]) -> str:
        return _("Which one sounds better?")

    @property
    def _grades(self) -> dict[Any, str]:
        return {point.number: point.label for point in self.scale} or GRADES

    @property
    def _highest(self) -> int:
        return int(max(self._grades))

    @property
    def _answers(self) -> Sequence[int | str]:
        """In the order shown."""
        return list(self._grades) if self.graded else [SIDES[0], *[TIE] * self.tie, SIDES[1]]

    def check_analysis(self, stimuli: Sequence[Stimulus]) -> None:
        super().check_analysis(stimuli)
        margin = self.planned_options()["margin"]
        if not self.graded and (margin or 0) >= 1:
            raise LocatedError(AS_A_SHARE, "analysis", "margin")
        with at("analysis", "margin"):
            check_margin(margin, self._highest)

    def check_planned(self, first: str, second: str, stimuli: Sequence[Stimulus]) -> None:
        if (baselines := self.baselines(stimuli)) and (first in baselines) == (second in baselines):
            raise InputError(
                f"'{first}' and '{second}' are never played together, since each trial sets a "
                f"system against {listing(sorted(baselines))}. Plan such a pair, or choose a "
                "design that plays all pairs."
            )

    def can_be_answered(self, expected: str) -> bool:
        return expected in (*SIDES, *self.choices())

    def outline_answers(self) -> list[str]:
        if not self.scale:
            return super().outline_answers()
        low, high = self.scale[0].label, self.scale[-1].label
        sides = f"“{low}” will count for the first clip, and “{high}” for the second."
        return [*super().outline_answers(), sides]

    def display(self) -> dict[str, Any]:
        own = {"grades": self.choices()} if self.scale else {}
        return super().display() | {"answers": self._answers, "graded": self.graded} | own

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        answer = sent.get("answer")
        for offered in self._answers:
            if answer == offered and not isinstance(answer, bool):
                return {"answer": offered}
        kind = "the numbers " * self.graded
        raise InputError(f"The answer must be one of {kind}{listing(self.choices())}.")

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        first, second = (
            0.7 * listener.trait(self.name, self.compared(clip))
            + 0.2 * listener.trait(self.name, clip.file)
            + 0.25 * listener.taste(self.name, self.compared(clip))
            for clip in self.judged(trial)
        )
        lead = second - first + 0.8 * listener.noise()
        unit = self._highest / max(GRADES)
        lead *= unit
        if trial.expected:
            clear = {"first": -2 * unit, "second": 2 * unit, TIE: 0}
            lead = float(clear.get(trial.expected, trial.expected))
        if self.graded:
            return {"answer": min(self._grades, key=lambda grade: abs(grade - lead))}
        return {"answer": TIE if self.tie and abs(lead) < 0.3 else SIDES[lead > 0]}

    def scale_span(self) -> float:
        return 2 * self._highest if self.graded else 0

    def passes(self, trial: Trial, answer: Answer) -> bool:
        if self.graded and trial.expected in SIDES:
            return bool(answer["answer"]) and trial.expected == SIDES[answer["answer"] > 0]
        return super().passes(trial, answer)

    def pair_score(
        self, names: tuple[str, str], answers: Sequence[tuple[Any, bool]]
    ) -> tuple[str, float]:
        if self.graded:
            leads = [grade if swapped else -grade for grade, swapped in answers]
            return f"mean grade of {names[0]} over {names[1]}", fmean(leads)
        wins = [0.5 if side == TIE else side == SIDES[swapped] for side, swapped in answers]
        return f"percent preferring {names[0]} to {names[1]}", 100 * fmean(wins)

    def analysis_options(self) -> dict[str, Any]:
        against = isinstance(self.design, Against) and "system" not in self.roles
        baseline = self.design.model_dump(include={"baseline"}) if against else {}
        scale = {"highest_grade": self._highest} if self.graded else {}
        return baseline | super().analysis_options() | scale

    def fixed_conditions(self, stimuli: Sequence[Stimulus]) -> set[str]:
        return self.named_in("baseline")

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        return super().columns(attributes) | self.sampled_columns(attributes)

    def stimulus_roles(self, trial: Trial) -> dict[str, str]:
        return super().stimulus_roles(trial) | self.sampled_cells(trial)

    def choices(self) -> dict[str, str]:
        return {str(answer): self._grades.get(answer, "") for answer in self._answers}
