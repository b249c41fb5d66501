"""Tells headphones from loudspeakers, by sounds that only two separate ears can judge."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any, ClassVar, Literal

from pydantic import Field

from earmark_analysis.document.wording import count
from earmark_analysis.errors import InputError
from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.paradigms.capabilities import DescribesListener, MakesClips
from earmark_experiments.protocol.types.answers import Answer, ListenerFacts, Row
from earmark_experiments.protocol.types.schema import OneOrMany
from earmark_experiments.protocol.types.simulated import STEP_SECRET, SimulatedListener
from earmark_experiments.protocol.types.trial import Trial
from earmark_frontend.translation import gettext_noop as _

TRIALS = 6
TO_PASS = 5
#: Which noise of the Huggins example holds the tone, as the word `huggins_example` says.
EXAMPLE_TARGET = 2
_CITED = {
    "antiphase": "antiphase tones (Woods et al., 2017)",
    "huggins": "Huggins pitch (Milne et al., 2020)",
}


class HeadphoneCheck(Part, DescribesListener, MakesClips):
    """Checks that the listener wears headphones. Those who fail are screened out."""

    paradigm: Literal["headphone-check"] = "headphone-check"
    tests: OneOrMany[Literal["antiphase", "huggins"]] = Field(
        default=("antiphase", "huggins"), min_length=1, max_length=2
    )
    """Which tests must be passed? Together they let the fewest loudspeakers through.

    `antiphase`: Finding the quietest tone (antiphase)
    `huggins`: Finding a tone in noise (Huggins pitch)
    """
    attempts: int = Field(default=2, ge=1, le=5)
    """How many tries does a listener get?"""

    answer_note: ClassVar[str] = "It is the sound chosen in each turn, from 1 to 3, joined by |."
    player_words: ClassVar[dict[str, str]] = {
        "headphones": _("Headphone check"),
        "headphones_text": _(
            "Please put on headphones. In each turn you will hear three sounds, once."
        ),
        "headphones_again": _("Let us try that again"),
        "headphones_again_text": _("Please check that you wear headphones on both ears."),
        "antiphase": _("Which sound was the quietest?"),
        "huggins": _("Which noise had a faint tone in it?"),
        "antiphase_task": _("You will hear three tones. Choose the one that is the quietest."),
        "huggins_task": _("You will hear three noises. Choose the one that hides a faint tone."),
        "huggins_example": _("First play this example. Its tone is in the second noise."),
        "play_example": _("Play the example"),
        "turn": _("Turn {position} of {total}"),
    }

    def own_trials(self) -> list[Trial]:
        """A step is one whole attempt, with a clip for each of its trials."""
        return [Trial()] * self.attempts

    def outline(self, trials: Sequence[Trial]) -> list[str]:
        return [
            f"They will take a headphone check of {len(self._trials)} short turns.",
            f"Whoever has not passed in {count(self.attempts, 'attempt')} will be turned away.",
        ]

    def decides(self) -> bool:
        return True

    def listener_attributes(self) -> list[str]:
        return [self.name]

    def meanings(self) -> dict[str, str]:
        return {self.name: "How the listener's last attempt at the headphone check ended."}

    @property
    def _trials(self) -> list[str]:
        """The test of each trial in an attempt."""
        return [test for test in self.tests for _ in range(TRIALS)]

    def made_clips(self) -> int:
        """One for each trial, and then the Huggins example."""
        return len(self._trials) + ("huggins" in self.tests)

    def make_clip(self, slot: int, secret: str, rate: int, loudness: float) -> bytes:
        # Imported here, so that checking a study file does not wait for numpy.
        from earmark_experiments.protocol.sounds.headphones import headphone_trial

        trials = zip(self._trials, self.targets(secret), strict=True)
        test, target = [*trials, ("huggins", EXAMPLE_TARGET)][slot]
        return headphone_trial(test, target, Random(f"{secret} {slot}"), rate, loudness)

    def targets(self, secret: str) -> list[int]:
        """Which of each trial's three sounds is the right one, counted from 1."""
        random = Random(secret)
        return [random.randint(1, 3) for _ in self._trials]

    def display(self) -> dict[str, Any]:
        return {"tests": self._trials}

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        given = sent.get("answer")
        whole = isinstance(given, list) and len(given) in (len(self._trials), self.made_clips())
        if not whole or not all(type(one) is int and 1 <= one <= 3 for one in sent["answer"]):
            raise InputError("The answer must be a list with 1, 2 or 3 for each clip.")
        # A client that answers every clip has answered the example too.
        return {"answer": sent["answer"][: len(self._trials)]}

    def facts(self, answer: Answer, secret: str) -> ListenerFacts:
        right = [a == b for a, b in zip(answer["answer"], self.targets(secret), strict=True)]
        scores = [sum(right[start : start + TRIALS]) for start in range(0, len(right), TRIALS)]
        if min(scores) >= TO_PASS:
            return ListenerFacts({self.name: "passed"})
        told = ", ".join(f"{t} {n} of {TRIALS}" for t, n in zip(self.tests, scores, strict=True))
        return ListenerFacts({self.name: "failed"}, f"failed the headphone check ({told})")

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        return {"answer": self.targets(STEP_SECRET)}

    def rows(self, trial: Trial, answer: Answer) -> Iterator[Row]:
        yield Row({"answer": "|".join(map(str, answer["answer"]))}, {})

    def summary(self, listeners: Sequence[Mapping[str, str]]) -> list[dict[str, Any]]:
        results = Counter(listener.get(self.name) for listener in listeners)
        return [{"result": name, "listeners": results[name]} for name in ("passed", "failed")]

    def methods(self) -> list[str]:
        sentences = [
            f"To go on, listeners had to pass a headphone check with "
            f"{' and '.join(_CITED[test] for test in self.tests)}, at {TO_PASS} of {TRIALS} trials "
            f"in each test, within {self.attempts} attempt{'s' * (self.attempts > 1)}.",
            "Unlike in the published procedure, listeners set their volume on a chime rather than "
            "on a calibration noise, and each trial played by itself, about as loud as the "
            "study's clips.",
        ]
        if "huggins" in self.tests:
            from earmark_experiments.protocol.sounds.headphones import NOISE_UP_TO_HZ

            sentences.append(
                "Listeners first heard an example of the Huggins pitch. Its noise was made anew "
                f"for each trial and low-passed at {NOISE_UP_TO_HZ / 1000} kHz, whereas Milne et "
                "al. use fixed samples of white noise, and by default require 6 of 6."
            )
        return sentences
