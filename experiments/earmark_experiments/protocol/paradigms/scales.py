"""Rating scales, and their presets."""

from functools import cache
from typing import Annotated, Any, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from earmark_analysis.errors import suggestion
from earmark_analysis.scoring.best_end import Best
from earmark_experiments.protocol.types.language import in_study_language
from earmark_experiments.protocol.types.schema import Name, Schema, Wording, is_number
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
    "signal": (
        _("Attending only to the speech, how distorted is it?"),
        [
            _("Very distorted"),
            _("Fairly distorted"),
            _("Somewhat distorted"),
            _("Slightly distorted"),
            _("Not distorted"),
        ],
    ),
    "background": (
        _("Attending only to the background, how intrusive is it?"),
        [
            _("Very intrusive"),
            _("Somewhat intrusive"),
            _("Noticeable but not intrusive"),
            _("Slightly noticeable"),
            _("Not noticeable"),
        ],
    ),
    "overall": (_("How good is the quality overall?"), _QUALITY[1]),
}
#: On the other presets, the highest point is the best.
LOWEST_IS_BEST = ("foreign-accent",)
P835 = ("signal", "background", "overall")
#: Presets of several scales.
SETS = {"p835": [{"name": name, "last": name == "overall"} for name in P835]}


class Point(Schema):
    value: float
    """Which number?"""
    label: Wording = ""
    """Which words go with it?"""

    @property
    def number(self) -> float:
        """The value as it is written: 3, not 3.0."""
        return int(self.value) if self.value.is_integer() else self.value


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
    if all(map(is_number, scale)):
        return [{"value": value} for value in scale]
    return [
        {"value": value, "label": "" if label == str(value) else label}
        for value, label in enumerate(scale, start=1)
    ]


def _points_differ(points: tuple[Point, ...]) -> tuple[Point, ...]:
    if len({point.value for point in points}) < len(points):
        raise ValueError("two points of the scale have the same number. Give each its own.")
    return points


Scale = Annotated[
    tuple[Point, ...],
    Field(min_length=2, max_length=101),
    BeforeValidator(_read_scale),
    AfterValidator(_points_differ),
]


def with_best_end(keys: dict[str, Any], scale: Any, info: ValidationInfo) -> dict[str, Any]:
    """Settles `best` as the keys are read, so that no later rewording can change it."""
    best = keys.get("best")
    if isinstance(scale, str) and scale in PRESETS:
        own = "lowest" if scale in LOWEST_IS_BEST else "highest"
        if best in get_args(Best) and best != own:
            raise ValueError(f"on the scale '{scale}', the {own} point is best. Remove `best`.")
        return keys | {"best": best or own}
    return keys | {"best": best or ("lowest" if _starts_at_best(scale, info) else "highest")}


def with_best_kept(keys: dict[str, Any], stored: Scale, best: Best) -> dict[str, Any]:
    """Keys that spell out as many points again, and say nothing of `best`, only reword a scale."""
    scale = keys.get("scale")
    reworded = isinstance(scale, list | dict) and len(scale) == len(stored)
    return {"best": best} | keys if reworded else keys


def _starts_at_best(scale: Any, info: ValidationInfo) -> bool:
    """Whether it spells out such a preset, as a downloaded study file does."""
    try:
        points = _points().validate_python(scale, context=info.context)
    except ValidationError:
        return False
    starts = [in_study_language(PRESETS[name][1][0], info) for name in LOWEST_IS_BEST]
    return min(points, key=lambda point: point.value).label in starts


@cache
def _points() -> TypeAdapter[Scale]:
    return TypeAdapter(Scale)


def ends(scale: Scale) -> tuple[float, float]:
    values = [point.number for point in scale]
    return min(values), max(values)


def preset_labels() -> list[list[str]]:
    return [labels for _, labels in PRESETS.values()]


def question_of(scale: Any) -> str:
    """In English, for a scale as a study file gives it."""
    preset = PRESETS.get(str(scale))
    return preset[0] if preset else _("How do you rate it?")


class NamedScale(Schema):
    """One of several scales on which each clip is rated."""

    name: Name
    """What is this scale called? The name stands in exports and reports. A preset's name supplies
    the rest."""
    question: Wording = ""
    """What are listeners asked on it?"""
    scale: Scale = Field(default="acr", validate_default=True, examples=list(PRESETS))
    """Which points does it have? Start from a preset, or write your own.

    `acr`: Bad to Excellent (ACR)
    """
    best: Best = "highest"
    """Which end of it is better? Findings, rankings and rounds go by it.

    `highest`: The highest number
    `lowest`: The lowest number
    """
    last: bool = False
    """Should it always be asked last? The order of the others is balanced over the listeners."""

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, dict):
            return data
        name = str(data.get("name"))
        scale = data.get("scale") or (name if name in PRESETS else "acr")
        preset = next((one for one in (data.get("scale"), name) if str(one) in PRESETS), None)
        if "name" in data and not (data.get("question") or preset):
            raise ValueError(f"the scale '{name}' is no preset, so it needs a `question`.")
        question = data.get("question") or in_study_language(question_of(preset), info)
        return with_best_end(data, scale, info) | {"scale": scale, "question": question}

    def describe(self) -> str:
        points = [f"{p.number} ({p.label})" if p.label else str(p.number) for p in self.scale]
        return f"The scale “{self.name}” asked “{self.question}”, with {', '.join(points)}."


def _read_scales(scales: Any) -> Any:
    if isinstance(scales, str):
        if scales not in SETS:
            raise ValueError(f"there is no set of scales '{scales}'. {suggestion(scales, SETS)}")
        return SETS[scales]
    if isinstance(scales, list):
        return [{"name": scale} if isinstance(scale, str) else scale for scale in scales]
    return scales


Scales = Annotated[tuple[NamedScale, ...], Field(max_length=12), BeforeValidator(_read_scales)]
