"""Intelligibility: listeners type what they hear."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from earmark_analysis.errors import InputError
from earmark_analysis.scoring.transcripts import Normalizer, read_spellings, word_error_rate
from earmark_experiments.protocol.paradigms.capabilities import (
    RanksConditions,
    ScoresClips,
    TakesText,
)
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.paradigms.text_attribute import require_text, text_attribute
from earmark_experiments.protocol.types.answers import Answer, Judgment, as_one_line
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.schema import Attribute, is_number
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial
from earmark_frontend.translation import gettext_noop as _

MOST_CHARACTERS = 1000
#: The word error rate up to which a check is passed, and two transcripts agree.
NEAR_ENOUGH = 0.25


class Transcription(ListeningPart, ScoresClips, RanksConditions, TakesText):
    """Listeners type what they hear, for word and character error rates."""

    paradigm: Literal["transcription"] = "transcription"
    truth: Attribute = "text"
    """Which attribute holds what each clip says?"""
    replays: Annotated[int, Field(ge=0)] | None = 0
    """How many times may a clip be played again? Leave it empty for any number of times."""

    answer_seconds: ClassVar[float] = 12.0
    player_words: ClassVar[dict[str, str]] = {
        "transcript": _("The words that you heard"),
        "type": _("Type as much as you understood. Then go on."),
        "understood_nothing": _("I understood nothing"),
    }

    @classmethod
    def suggest(cls, stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        return super().suggest(stimuli) | {"truth": text_attribute(stimuli)}

    @classmethod
    def default_question(cls, keys: Mapping[str, Any]) -> str:
        return _("What do you hear?")

    @cached_property
    def _normalizer(self) -> Normalizer:
        return Normalizer(read_spellings(self.analysis.get("spellings", {})))

    def has_right_answers(self) -> bool:
        return True

    def known_answer(self, trial: Trial) -> str:
        return trial.expected or self.judged(trial)[0][self.truth]

    def can_be_speeded(self) -> bool:
        return False

    def can_be_answered(self, expected: str) -> bool:
        """A bare number belongs to a rating's check."""
        return not is_number(expected.split("|")[0] or "0") and bool(Normalizer({}).words(expected))

    def check(self, stimuli: Sequence[Stimulus]) -> None:
        super().check(stimuli)
        with at("truth"):
            require_text(stimuli, self.truth, "what the clip says")
        for clip in stimuli:
            if not self._normalizer.words(clip[self.truth]):
                raise LocatedError(
                    f"the {self.truth} of {clip.file} has no words. Correct it.", "truth"
                )
        self.require_systems(stimuli)

    def display(self) -> dict[str, Any]:
        return super().display() | {"most_characters": MOST_CHARACTERS, "near_enough": NEAR_ENOUGH}

    def display_trial(self, trial: Trial) -> dict[str, Any]:
        shown = super().display_trial(trial)
        if "expected" in shown:
            # Only this trial's, since the others would give away words of the test.
            shown["spellings"] = self._normalizer.spellings_in(shown["expected"].replace("|", " "))
        return shown

    def outline_answers(self) -> list[str]:
        return ["They will type their answer."]

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        text = sent.get("answer")
        if not isinstance(text, str) or len(text) > MOST_CHARACTERS:
            raise InputError(f"The answer must be text, of {MOST_CHARACTERS:,} characters at most.")
        return {"answer": as_one_line(text)}

    def masked(self, trial: Trial, answer: Answer) -> Answer:
        """The count of word errors stays as it was."""
        words, said = self._normalizer.words, self.known_answer(trial).replace("|", " ")
        known = set(words(said))
        return {"answer": " ".join(one if one in known else "×" for one in words(answer["answer"]))}

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        (clip,) = self.judged(trial)
        clarity = (
            (1.3 if trial.role == "test" else 4)
            + 0.4 * listener.trait(self.name, self.role("system", clip))
            + 0.2 * listener.trait(self.name, "sentence", self.role("sentence", clip))
            + 0.2 * listener.taste(self.name)
        )
        heard = [
            word if listener.noise() < clarity else listener.random.choice(["", f"{word[1:]}s"])
            for word in self.known_answer(trial).split()
        ]
        return self.read_answer({"answer": " ".join(heard)[:MOST_CHARACTERS]}, 1)

    def judgments(self, trial: Trial, answer: Answer) -> Iterator[Judgment]:
        words = self._normalizer.words(answer["answer"])
        yield Judgment(self.judged(trial)[0].file, "|".join(words))

    def agree(self, one: float | str, other: float | str) -> bool:
        heard, said = (self._normalizer.words(str(text).replace("|", " ")) for text in (one, other))
        return word_error_rate(said, heard) <= NEAR_ENOUGH

    def best_end(self, scale: str = "") -> str:
        return "lowest"

    def clip_score(self, rows: Sequence[Mapping[str, Any]]) -> tuple[str, float]:
        words = self._normalizer.words
        rates = [word_error_rate(words(row["truth"]), words(row["answer"])) for row in rows]
        return "percent word accuracy", 100 * (1 - sum(rates) / len(rates))

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        return super().columns(attributes) | {"truth": self.truth}

    def stimulus_roles(self, trial: Trial) -> dict[str, str]:
        return super().stimulus_roles(trial) | {"truth": self.known_answer(trial)}
