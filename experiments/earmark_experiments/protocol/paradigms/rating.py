"""Mean opinion scores: one clip, and a number on one scale or on each of several."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from earmark_analysis.errors import InputError, listing
from earmark_analysis.scoring.best_end import Best, best_on
from earmark_analysis.scoring.planned_pairs import check_margin
from earmark_experiments.protocol.designs.dealing.williams import williams_rows
from earmark_experiments.protocol.paradigms.capabilities import HasVariants, RanksConditions
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.paradigms.scales import (
    P835,
    PRESETS,
    SETS,
    Scale,
    Scales,
    ends,
    preset_labels,
    question_of,
    with_best_end,
    with_best_kept,
)
from earmark_experiments.protocol.types.answers import Answer, Judgment, Row
from earmark_experiments.protocol.types.language import Carried
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.schema import is_number, refuse_repeats
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial
from earmark_frontend.translation import gettext_noop as _


class Rating(ListeningPart, HasVariants, RanksConditions):
    """Listeners rate each clip on a scale (MOS)."""

    paradigm: Literal["rating"] = "rating"
    scale: Scale = Field(default="acr", validate_default=True, examples=list(PRESETS))
    """Which points does the scale have? Start from a preset, or write your own.

    `acr`: Bad to Excellent (ACR)
    """
    best: Best = "highest"
    """Which end of the scale is better? Findings, rankings and rounds go by it.

    `highest`: The highest number
    `lowest`: The lowest number
    """
    scales: Scales = Field(default=(), examples=list(SETS))
    """Should each clip be rated in several respects? Each gets its own question and points, and
    together they replace the single scale.

    `p835`: Signal, background and overall (ITU-T P.835)
    """
    play_each_scale: bool | None = None
    """Should the clip be played anew for each of several scales? By default, this is done only for
    the three scales of ITU-T P.835."""
    slider: bool = False
    """Should listeners answer on a slider? They can then give any number between the ends."""

    purpose: ClassVar[str] = "How good or natural does each sound?"

    @classmethod
    def suggest(cls, stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        return super().suggest(stimuli) | {"scale": "naturalness"}

    @classmethod
    def default_question(cls, keys: Mapping[str, Any]) -> str:
        if keys.get("scales"):
            return _("Rate the clip on each scale")
        return question_of(keys.get("scale", "acr"))

    @model_validator(mode="before")
    @classmethod
    def _settle_the_best_end(cls, data: Any, info: ValidationInfo) -> Any:
        if isinstance(data, dict) and data.get("scales"):
            if data.get("best") == "lowest":
                raise ValueError("each of several scales has its own `best`. Move it there.")
        elif isinstance(data, dict) and "scale" in data:
            return with_best_end(data, data["scale"], info)
        return data

    @model_validator(mode="after")
    def _scales_differ(self) -> Self:
        refuse_repeats((scale.name for scale in self.scales), "scales")
        return self

    @model_validator(mode="after")
    def _scales_come_in_turn(self) -> Self:
        if self.play_each_scale and self.slider:
            cause = "sliders are all shown at once, after one playing. Remove `play_each_scale`."
            raise LocatedError(cause, "play_each_scale")
        return self

    def hearings(self) -> int:
        anew = self.play_each_scale
        if anew is None:
            anew = not self.slider and set(self._points) == set(P835)
        return len(self._points) if anew else 1

    @cached_property
    def _points(self) -> dict[str, Scale]:
        """Of each scale, by its name. A lone scale has none."""
        return {named.name: named.scale for named in self.scales} or {"": self.scale}

    def can_be_speeded(self) -> bool:
        return not (self.scales or self.slider)

    def translate_defaults(self, keys: dict[str, Any], carried: Carried) -> None:
        questions = [self.default_question(keys), *map(question_of, PRESETS)]
        for asked in (keys, *keys["scales"]):
            (asked["question"],) = carried([asked["question"]], ([one] for one in questions))
            labels = carried([point["label"] for point in asked["scale"]], preset_labels())
            for point, label in zip(asked["scale"], labels, strict=True):
                point["label"] = label

    def keep_settled(self, keys: dict[str, Any]) -> dict[str, Any]:
        keys = super().keep_settled(keys)
        if self.play_each_scale is False:
            keys = {"play_each_scale": False} | keys
        kept = with_best_kept(keys, self.scale, self.best) if not keys.get("scales") else keys
        if not isinstance(keys.get("scales"), list):
            return kept
        stored = {one.name: one for one in self.scales}
        scales = [
            with_best_kept(one, own.scale, own.best)
            if isinstance(one, dict) and (own := stored.get(str(one.get("name"))))
            else one
            for one in keys["scales"]
        ]
        return kept | {"scales": scales}

    def outline_answers(self) -> list[str]:
        sentences, how = [], "on a slider " * self.slider
        for name, scale in self._points.items():
            low, high = (
                f"{p.number} ({p.label})".removesuffix(" ()") for p in (scale[0], scale[-1])
            )
            sentences.append(f"They will rate {name or 'each clip'} {how}from {low} to {high}.")
        if self.hearings() > 1:
            sentences.append("They will hear the clip anew for each scale.")
        return sentences

    def check_ranking(self) -> None:
        if len(self.scales) > 1:
            raise InputError(
                f"part '{self.name}' has several scales, and rounds rank by one. Keep one."
            )

    def fixed_conditions(self, stimuli: Sequence[Stimulus]) -> set[str]:
        return self.named_in("baseline")

    def best_end(self, scale: str = "") -> str:
        return best_on(self.analysis_options().get("best"), scale or next(iter(self._points)))

    def check(self, stimuli: Sequence[Stimulus]) -> None:
        super().check(stimuli)
        self.require_systems(stimuli)

    def _expected(self, cell: str) -> dict[str, float]:
        """One number stands for every scale. In `5||2`, the second scale is not checked."""
        texts = cell.split("|") if "|" in cell else [cell] * len(self._points)
        if len(texts) != len(self._points) or not all(map(is_number, filter(None, texts))):
            return {}
        return {name: float(text) for name, text in zip(self._points, texts, strict=True) if text}

    def _on_scale(self, name: str, value: Any) -> float | None:
        """The value in its stored form, if it can be given."""
        points = self._points[name]
        if type(value) not in (int, float):
            return None
        if self.slider:
            low, high = ends(points)
            return float(value) if low <= value <= high else None
        return next((point.number for point in points if point.value == value), None)

    def can_be_answered(self, expected: str) -> bool:
        values = self._expected(expected).items()
        return bool(values) and all(self._on_scale(*pair) is not None for pair in values)

    def player_module(self) -> str:
        return "rating-scales" if self.scales or self.slider else self.paradigm

    def display(self) -> dict[str, Any]:
        own = {"scale": _shown(self.scale), "slider": self.slider}
        own["play_each_scale"] = self.hearings() > 1
        names = {"scale_names": list(self._points)} if self.scales and self.feedback else {}
        return super().display() | own | names

    def variants(self) -> list[dict[str, Any]]:
        free, last = (
            [
                {"name": named.name, "question": named.question, "scale": _shown(named.scale)}
                for named in self.scales
                if named.last == is_last
            ]
            for is_last in (False, True)
        )
        orders = williams_rows(len(free)) if len(free) > 1 else [list(range(len(free)))]
        return [{"scales": [free[n] for n in order] + last} for order in orders if self.scales]

    def further_questions(self) -> list[str]:
        return [named.question for named in self.scales]

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        answer, names = sent.get("answer"), list(self._points)
        if not self.scales:
            return {"answer": self._read("", answer)}
        if not isinstance(answer, dict) or answer.keys() != set(names):
            raise InputError(f"The answer must be an object with a number for: {listing(names)}.")
        read: Answer = {"answer": {name: self._read(name, answer[name]) for name in names}}
        if (order := sent.get("order")) is None:
            return read
        if not isinstance(order, list) or sorted(order, key=str) != sorted(names):
            raise InputError(f"'order' must list each of: {listing(names)}.")
        return read | {"order": order}

    def _read(self, name: str, value: Any) -> float:
        if (number := self._on_scale(name, value)) is not None:
            return number
        points = self._points[name]
        allowed = f"one of the numbers {listing(str(point.number) for point in points)}"
        if self.slider:
            allowed = "a number from {} to {}".format(*ends(points))
        raise InputError(f"The answer{f' for {name}' if name else ''} must be {allowed}.")

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        given = {name: self._opinion(name, trial, listener) for name in self._points}
        return {"answer": given if self.scales else given[""]}

    def _opinion(self, name: str, trial: Trial, listener: SimulatedListener) -> float:
        (clip,) = self.judged(trial)
        system, sentence = self.role("system", clip), self.role("sentence", clip)
        about, points = self.name + name, self._points[name]
        low, high = ends(points)
        middle, unit = (high + low) / 2, (high - low) / 4
        usual = middle + 0.7 * unit * listener.trait(about, system)
        opinion = self._expected(trial.expected or clip.expected).get(name, usual) + unit * (
            0.2 * listener.trait(about, "sentence", sentence)
            + 0.2 * listener.trait(about, clip.file)
            + 0.3 * listener.taste(about)
            + 0.2 * listener.taste(about, system)
            + 0.5 * listener.noise()
        )
        if self.slider:
            return float(min(high, max(low, round(opinion, 2))))
        return min(points, key=lambda point: abs(point.value - opinion)).number

    def _given(self, answer: Answer) -> dict[str, float]:
        return dict(answer["answer"]) if self.scales else {"": answer["answer"]}

    def _common(self, name: str, value: float) -> float:
        """As a number on `scale`, so that screening can weigh scales of any range alike."""
        if not name:
            return value
        low, high = ends(self._points[name])
        return (value - low) * self.scale_span() / (high - low)

    def scale_span(self) -> float:
        low, high = ends(self.scale)
        return high - low

    def judgments(self, trial: Trial, answer: Answer) -> Iterator[Judgment]:
        system = self.role("system", self.judged(trial)[0])
        for name, value in self._given(answer).items():
            yield Judgment((name, system), self._common(name, value))

    def passes(self, trial: Trial, answer: Answer) -> bool:
        given = self._given(answer)
        return all(
            self.agree(self._common(name, given[name]), self._common(name, value))
            for name, value in self._expected(trial.expected).items()
        )

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        own = ("scale", "scale_position") if self.scales else ()
        return super().columns(attributes) | dict.fromkeys(own)

    def rows(self, trial: Trial, answer: Answer) -> Iterator[Row]:
        if not self.scales:
            yield from super().rows(trial, answer)
            return
        places = {name: place for place, name in enumerate(answer.get("order", ()), start=1)}
        for name in self._points:
            own = {"answer": answer["answer"][name], "scale": name}
            yield from super().rows(trial, own | {"scale_position": places.get(name)})

    def check_analysis(self, stimuli: Sequence[Stimulus]) -> None:
        super().check_analysis(stimuli)
        with at("analysis", "margin"):
            for low, high in map(ends, self._points.values()):
                check_margin(self.planned_options()["margin"], high - low)

    def analysis_options(self) -> dict[str, Any]:
        by_scale = {one.name: one.best for one in self.scales if one.best == "lowest"}
        best = by_scale if self.scales else self.best
        scales = {name: list(ends(points)) for name, points in self._points.items()}
        own: dict[str, Any] = {"scale": scales if self.scales else scales[""]}
        if best not in ({}, "highest"):
            own["best"] = best
        return own | {k: v for k, v in super().analysis_options().items() if v is not None}

    def choices(self) -> dict[str, str]:
        """None where there are several scales, which `methods` describes."""
        return {} if self.scales else {str(point.number): point.label for point in self.scale}

    def methods(self) -> list[str]:
        sentences = super().methods() + [scale.describe() for scale in self.scales]
        if len(self.variants()) > 1:
            last = ", ".join(scale.name for scale in self.scales if scale.last)
            fixed = f", with {last} always last" if last else ""
            sentences.append(f"The scales' order was balanced over the lists{fixed}.")
        if len(self.scales) > 1:
            how = "anew for each scale" if self.hearings() > 1 else "once for all the scales"
            sentences.append(f"The clip was played {how}.")
        if self.slider:
            sentences.append(
                "The points marked a continuous slider, which had no starting position."
            )
        return sentences


def _shown(scale: Scale) -> list[dict[str, Any]]:
    return [{"value": point.number, "label": point.label} for point in scale]
