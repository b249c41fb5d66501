"""Mean opinion scores: one clip, one point on a scale."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from earmark_analysis.errors import InputError, listing, suggestion
from earmark_experiments.paradigms.listening import ListeningPart
from earmark_experiments.vocabulary.answers import Answer
from earmark_experiments.vocabulary.language import in_study_language
from earmark_experiments.vocabulary.schema import Schema, Wording
from earmark_experiments.vocabulary.simulated import SimulatedListener
from earmark_experiments.vocabulary.stimulus import Stimulus
from earmark_experiments.vocabulary.trial import Trial
from earmark_frontend.translation import gettext_noop as _

_QUALITY = (
    _("How good is the quality of the speech?"),
    [_("Bad"), _("Poor"), _("Fair"), _("Good"), _("Excellent")],
)
#: Each preset's question, and its labels from 1 to 5.
PRESETS = {
    "acr": _QUALITY,
    "quality": _QUALITY,
    "naturalness": (
        _("How natural does it sound?"),
        [
            _("Completely unnatural"),
            _("Mostly unnatural"),
            _("Equally natural and unnatural"),
            _("Mostly natural"),
            _("Completely natural"),
        ],
    ),
    "similarity": (
        _("How similar is the voice to the reference?"),
        [
            _("Clearly another person"),
            _("Probably another person"),
            _("Cannot tell"),
            _("Probably the same person"),
            _("Clearly the same person"),
        ],
    ),
    "degradation": (
        _("How much is the speech degraded?"),
        [
            _("Very annoying"),
            _("Annoying"),
            _("Slightly annoying"),
            _("Audible but not annoying"),
            _("Inaudible"),
        ],
    ),
    "foreign-accent": (
        _("How strong is the foreign accent?"),
        [_("No foreign accent"), _("Slight"), _("Moderate"), _("Strong"), _("Very strong")],
    ),
}


class Point(Schema):
    value: float
    label: Wording = ""

    @property
    def number(self) -> float:
        """The value as it is written: 3, not 3.0."""
        return int(self.value) if self.value.is_integer() else self.value


def _is_number(text: Any) -> bool:
    try:
        float(text)
    except (TypeError, ValueError):
        return False
    return True


def _read_scale(scale: Any, info: ValidationInfo) -> Any:
    """Points from a preset's name, a list of labels or numbers, or numbers with their labels."""
    if isinstance(scale, str):
        if scale not in PRESETS:
            raise ValueError(f"there is no scale '{scale}'. {suggestion(scale, PRESETS)}")
        scale = [in_study_language(label, info) for label in PRESETS[scale][1]]
    if isinstance(scale, dict):
        return [{"value": value, "label": label} for value, label in scale.items()]
    if not isinstance(scale, list) or not all(isinstance(p, str | int | float) for p in scale):
        return scale
    if all(map(_is_number, scale)):
        return [{"value": value} for value in scale]
    return [
        {"value": value, "label": "" if label == str(value) else label}
        for value, label in enumerate(scale, start=1)
    ]


Scale = Annotated[
    tuple[Point, ...], Field(min_length=2, max_length=101), BeforeValidator(_read_scale)
]


class Rating(ListeningPart):
    """Listeners rate each clip on a scale (MOS)."""

    paradigm: Literal["rating"] = "rating"
    scale: Scale = Field(default="acr", validate_default=True, examples=list(PRESETS))
    """A preset's name, or the points of your own."""

    @classmethod
    def suggest(cls, stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        return super().suggest(stimuli) | {"scale": "naturalness"}

    @classmethod
    def default_question(cls, keys: Mapping[str, Any]) -> str:
        preset = PRESETS.get(str(keys.get("scale", "acr")))
        return preset[0] if preset else _("How do you rate it?")

    @model_validator(mode="after")
    def _points_differ(self) -> "Rating":
        if len({point.value for point in self.scale}) < len(self.scale):
            raise ValueError("two points of the scale have the same number. Give each its own.")
        return self

    def check(self, stimuli: Sequence[Stimulus]) -> None:
        super().check(stimuli)
        if not any(self.role("system", clip) for clip in stimuli):
            raise InputError(
                "ratings are compared by system, and the stimuli have no such attribute. Name "
                f"the one to compare by, as in `roles: {{system: file}}`. "
                f"The attributes are: {listing(['file', *stimuli[0].attributes])}."
            )

    def can_be_answered(self, expected: str) -> bool:
        return _is_number(expected) and any(point.value == float(expected) for point in self.scale)

    def display(self) -> dict[str, Any]:
        points = [{"value": point.number, "label": point.label} for point in self.scale]
        return super().display() | {"scale": points}

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        answer = sent.get("answer")
        for point in self.scale:
            if answer == point.value and not isinstance(answer, bool):
                return {"answer": point.number}
        raise InputError(f"The answer must be one of the numbers {listing(self.choices())}.")

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        (clip,) = self.judged(trial)
        system, sentence = self.role("system", clip), self.role("sentence", clip)
        values = [point.value for point in self.scale]
        middle, unit = (max(values) + min(values)) / 2, (max(values) - min(values)) / 4
        expected = trial.expected or clip.expected
        usual = (
            float(expected)
            if _is_number(expected)
            else middle + 0.7 * unit * listener.trait(self.name, system)
        )
        opinion = usual + unit * (
            0.2 * listener.trait(self.name, "sentence", sentence)
            + 0.2 * listener.trait(self.name, clip.file)
            + 0.3 * listener.taste(self.name)
            + 0.2 * listener.taste(self.name, system)
            + 0.5 * listener.noise()
        )
        return {"answer": min(self.scale, key=lambda point: abs(point.value - opinion)).number}

    def scale_span(self) -> float:
        values = [point.value for point in self.scale]
        return max(values) - min(values)

    def choices(self) -> dict[str, str]:
        return {str(point.number): point.label for point in self.scale}
