"""A speaker hears a turn of a dialogue, and records the line that follows it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, SerializeAsAny, model_validator

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.designs.base import Design
from earmark_experiments.protocol.paradigms.capabilities import (
    AnsweredTrials,
    HasOwnRules,
    RecordsTakes,
)
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.paradigms.text_attribute import require_text, text_attribute
from earmark_experiments.protocol.types.answers import Answer, Judgment
from earmark_experiments.protocol.types.locations import at
from earmark_experiments.protocol.types.schema import Attribute
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial
from earmark_frontend.translation import gettext_noop as _

MEASURES = ("sample_rate", "peak_db", "clipped", "silent", "retakes")


class Recording(ListeningPart, RecordsTakes, HasOwnRules):
    """Speakers hear a dialogue, and record one side's lines."""

    paradigm: Literal["recording"] = "recording"
    design: SerializeAsAny[Design] = Field(default={"type": "in-order"}, validate_default=True)
    """Which turns is each speaker given?"""
    text: Attribute = "text"
    """Which attribute holds the line to say after each clip?"""
    max_seconds: float = Field(default=30, ge=1, le=120)
    """How many seconds may a recording last?"""

    answer_seconds: ClassVar[float] = 6.0
    answer_note: ClassVar[str] = "It is the length of the recording, in seconds."
    player_words: ClassVar[dict[str, str]] = {
        "microphone": _("This part records your voice"),
        "microphone_text": _(
            "Please wear headphones. Your browser will ask to use the microphone."
        ),
        "microphone_level": _("Check your microphone"),
        "microphone_level_text": _(
            "Say a few words. The bar should go past its middle, and stay short of its end."
        ),
        "no_microphone": _("The microphone cannot be used"),
        "no_microphone_text": _(
            "Please connect one, and allow it for this page in your browser's settings."
        ),
        "insecure": _("This link cannot use the microphone"),
        "insecure_text": _(
            "Browsers allow recording only over a secure connection. Please ask the researchers "
            "for a link that begins with https."
        ),
        "level": _("Level"),
        "get_ready": _("Get ready…"),
        "countdown": _("Your turn in {seconds} s"),
        "speak": _("Recording. Speak now, and then press Stop."),
        "take_stop": _("Stop"),
        "take_done": _("Recorded. Keep it, or record it again."),
        "take_silent": _(
            "We heard almost nothing. Please check your microphone, and record it again."
        ),
        "take_clipped": _(
            "That was too loud, and is distorted. Move back a little, and try again."
        ),
        "take_cut": _("The recording ended before you stopped it. Please check that it is whole."),
        "take_play": _("Hear it"),
        "take_keep": _("Keep it"),
        "retake": _("Record again"),
        "retake_context": _("Listen and record again"),
    }

    @classmethod
    def suggest(cls, stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        return {"text": text_attribute(stimuli)}

    @classmethod
    def default_question(cls, keys: Mapping[str, Any]) -> str:
        return _("Listen, and then say this line")

    @model_validator(mode="after")
    def _plays_one_clip(self) -> Self:
        if self.reference:
            raise ValueError("a recording plays only its context. Remove `reference`.")
        if self.comment:
            raise ValueError("a take is sent as sound alone. Remove `comment`.")
        return self

    def can_be_speeded(self) -> bool:
        return False

    def can_be_answered(self, expected: str) -> bool:
        return False

    def compared_attributes(self) -> list[tuple[str, ...]]:
        return []

    def check(self, stimuli: Sequence[Stimulus]) -> None:
        super().check(stimuli)
        with at("text"):
            require_text(stimuli, self.text, "the line to say")

    def check_extra(self, trial: Trial) -> None:
        require_text(trial.stimuli, self.text, "the line to say")

    def outline_answers(self) -> list[str]:
        return ["After each clip they will record a line, and so will need a microphone."]

    def display(self) -> dict[str, Any]:
        # Only now, since it loads numpy.
        from earmark_experiments.protocol.sounds import takes

        return super().display() | {
            "max_seconds": self.max_seconds,
            "highest_rate": takes.HIGHEST_RATE,
            "clipped_samples": takes.CLIPPED_SAMPLES,
            "clipped_level": takes.CLIPPED_LEVEL,
            "silent_level": takes.SILENT_LEVEL,
        }

    def display_trial(self, trial: Trial) -> dict[str, Any]:
        shown = super().display_trial(trial)
        # The step's `text` is the line to say.
        context = {"context": shown["text"]} if self.show_text else {}
        return shown | context | {"text": trial.stimuli[0][self.text]}

    def take_seconds(self) -> float:
        return self.max_seconds

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        raise InputError("This step asks for a take. Send it to /api/v1/listener/takes/{id}.")

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        """The measures of a take. A simulated speaker has no voice, so there is no file."""
        pace = 1 + 0.1 * listener.taste(self.name) + 0.1 * listener.noise()
        seconds = 0.8 + 0.07 * len(trial.stimuli[0][self.text]) * abs(pace)
        peak = min(0, -12 + 4 * listener.taste(self.name, "level") + 3 * listener.noise())
        return {
            "answer": round(min(seconds, self.max_seconds), 3),
            "sample_rate": 48_000,
            "peak_db": round(peak, 1),
            "clipped": peak == 0,
            "silent": False,
            "retakes": int(listener.noise() > 1),
        }

    def judgments(self, trial: Trial, answer: Answer) -> Iterator[Judgment]:
        return iter(())

    def broken_rules(self, answered: AnsweredTrials) -> dict[str, str]:
        silent = sum(answer["silent"] for _, answer in answered)
        if silent <= len(answered) / 2:
            return {}
        return {"silent_takes": f"{silent} of {len(answered)} takes in '{self.name}' were silent"}

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        return {"stimulus": "file", "line": self.text, **dict.fromkeys(MEASURES)}

    def stimulus_roles(self, trial: Trial) -> dict[str, str]:
        return {"stimulus": trial.stimuli[0].file, "line": trial.stimuli[0][self.text]}

    def keeps_unfinished(self) -> bool:
        return self.analyze_unfinished is not False

    def methods(self) -> list[str]:
        return [
            self.design.describe(),
            "Speakers heard each turn of context while they saw their coming line and a "
            f"countdown, and were then recorded for up to {self.max_seconds:g} s. They could "
            "record a line again. The browser was asked to turn off echo cancellation, noise "
            "suppression and gain control, and takes were stored without lossy coding.",
        ]
