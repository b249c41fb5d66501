"""Word marking: listeners see the sentence, and tap the words that sound wrong or prominent."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, ClassVar, Literal

from earmark_analysis.errors import InputError
from earmark_analysis.scoring.words import (
    Word,
    by_character,
    needs_bars,
    read_numbers,
    runs_right_to_left,
    words_of,
)
from earmark_experiments.protocol.designs.base import Clips
from earmark_experiments.protocol.paradigms.capabilities import ScoresClips
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.paradigms.listening_keys import FixedTrial
from earmark_experiments.protocol.paradigms.text_attribute import text_attribute
from earmark_experiments.protocol.types.answers import Answer, Row
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.remark import DealtPart, Remark
from earmark_experiments.protocol.types.schema import Attribute
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.stimulus import Stimulus, require_attribute
from earmark_experiments.protocol.types.trial import Trial
from earmark_frontend.translation import gettext_noop as _

#: How many further words may be marked in a check. A fault often spills into the next word.
SPARE_MARKS = 1


class WordMarking(ListeningPart, ScoresClips):
    """Listeners see the sentence, and mark the words that sound wrong or prominent."""

    paradigm: Literal["word-marking"] = "word-marking"
    words: Attribute = "text"
    """Which attribute holds each clip's sentence? Spaces divide it into words. In a script without
    spaces, put | between the words."""
    truth: Attribute | None = None
    """For training, which attribute holds the words that should be marked? It gives their numbers,
    as in 2|5, and is empty where there are none."""
    practice: tuple[FixedTrial, ...] = ()
    """Should it begin with practice trials? They are not analyzed. As the right answer, give the
    words' numbers from 1, as in 2|5, or a bare | for none."""

    answer_seconds: ClassVar[float] = 6.0
    answer_note: ClassVar[str] = (
        "The marked words' numbers, from 1, are joined by |. It is empty if none was marked."
    )
    player_words: ClassVar[dict[str, str]] = {
        "mark_words": _("Select words to mark them. Then go on."),
        "no_word": _("No word"),
    }

    @classmethod
    def suggest(cls, stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        keys: dict[str, Any] = super().suggest(stimuli) | {"words": text_attribute(stimuli)}
        # Natural speech is often marked with no systems to compare.
        if keys.get("roles", {}).get("system") in (["file"], [keys["words"]], ["sentence"]):
            del keys["roles"]
        return keys

    @classmethod
    def default_question(cls, keys: Mapping[str, Any]) -> str:
        return _("Which words sound wrong?")

    def _words(self, trial: Trial) -> tuple[Word, ...]:
        return words_of(self.judged(trial)[0][self.words])

    # Planning

    def can_be_speeded(self) -> bool:
        return False

    def has_right_answers(self) -> bool:
        return self.truth is not None

    def right_answer(self, clips: Clips) -> str:
        """A bare | says that no word should be marked."""
        return (clips[0][self.truth] or "|") if self.truth else ""

    def takes_extra(self, clip: Stimulus) -> bool:
        """One with no sentence is another part's, such as a check that expects a rating."""
        return not clip.expected or bool(clip[self.words] and self._can_mark(clip, clip.expected))

    def disputes_extra(self, clip: Stimulus) -> bool:
        """A 3 is the third word here, and elsewhere a rating or a label."""
        return bool(clip.expected and clip[self.words]) and read_numbers(clip.expected) is not None

    def _can_mark(self, clip: Stimulus, marks: str) -> bool:
        numbers = read_numbers(marks)
        return numbers is not None and max(numbers, default=0) <= len(words_of(clip[self.words]))

    def shown_attributes(self, clips: Sequence[Stimulus]) -> dict[str, str]:
        return super().shown_attributes(clips) | {self.words: "words"}

    def check_shown(self, clips: Sequence[Stimulus]) -> None:
        super().check_shown(clips)
        for clip in clips:
            text, whose = clip[self.words], f"the {self.words} of {clip.file}"
            if not words_of(text):
                raise LocatedError(f"{whose} has no words. Correct it.", "words")
            if needs_bars(text):
                cure = "Put | between its words, or after it if it is one word."
                raise LocatedError(f"{whose} is in a script without spaces. {cure}", "words")
        if self.truth:
            with at("truth"):
                require_attribute(clips, self.truth)
                for clip in clips:
                    self._require_words(clip, clip[self.truth])

    def check_extra(self, trial: Trial) -> None:
        self.check_shown(clips := self.judged(trial))
        self._require_words(clips[0], trial.expected)

    def _require_words(self, clip: Stimulus, marks: str) -> None:
        if not self._can_mark(clip, marks):
            raise InputError(
                f"{clip.file} expects '{marks}'. Give the numbers of the words to mark, joined by "
                f"|, or a bare | for none. Its words are {_numbered(clip[self.words])}."
            )

    # Reviewing

    def outline_answers(self) -> list[str]:
        return ["They will see the sentence, and mark any number of its words, or none."]

    def remarks(self, dealt: DealtPart) -> Iterator[Remark]:
        yield from super().remarks(dealt)
        if text := next(filter(by_character, (clip[self.words] for clip in dealt.clips)), None):
            yield Remark(
                "characters-as-words",
                f"Listeners will mark single characters: {_numbered(text)}. For whole words, put "
                "| between them in the table of stimuli.",
                ("words",),
            )
        if self.show_text == self.words:
            yield Remark(
                "sentence-shown-twice",
                "Listeners will see the sentence twice, since the words to mark are always shown.",
                ("show_text",),
            )

    # Asking

    def display(self) -> dict[str, Any]:
        return super().display() | {"spare_marks": SPARE_MARKS}

    def display_trial(self, trial: Trial) -> dict[str, Any]:
        words = self._words(trial)
        return super().display_trial(trial) | {
            "words": [word.text for word in words],
            "punctuation": [[word.before, word.after] for word in words],
            "right_to_left": runs_right_to_left(self.judged(trial)[0][self.words]),
        }

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        given = sent.get("answer")
        if not isinstance(given, list) or not all(type(one) is int and one > 0 for one in given):
            raise InputError("The answer must be a list of words' numbers from 1, or [] for none.")
        return {"answer": sorted(set(given))}

    def answers_vary(self) -> bool:
        return True

    def fit(self, answer: Answer, trial: Trial) -> Answer:
        if max(answer["answer"], default=0) > (words := len(self._words(trial))):
            raise InputError(f"The answer must be a list of words' numbers from 1 to {words}.")
        return answer

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        (clip,), true = self.judged(trial), _numbers(self.known_answer(trial))
        if trial.expected:
            return {"answer": sorted(true)}
        system = self.role("system", clip)
        eagerness = 0.4 * listener.trait(self.name, system) + 0.3 * listener.taste(self.name)
        skill = 1 + 2 * listener.learning(self.name) if self.trains else 2

        def strikes(number: int, word: Word) -> float:
            if self.truth:
                return skill * ((number in true) - 0.5)
            own = listener.trait(self.name, clip.file, str(number))
            return own + 0.7 * listener.trait(self.name, "word", word.text) - 1.8

        words = enumerate(self._words(trial), 1)
        return {"answer": [n for n, w in words if strikes(n, w) + eagerness > listener.noise()]}

    # Screening

    def passes(self, trial: Trial, answer: Answer) -> bool:
        wanted, given = _numbers(trial.expected), set(answer["answer"])
        return wanted <= given and len(given - wanted) <= SPARE_MARKS * bool(wanted)

    def agree(self, one: float | str, other: float | str) -> bool:
        """Honest listeners waver over single words."""
        first, second = _numbers(str(one)), _numbers(str(other))
        return bool(first & second) or len(first ^ second) <= 1

    # Exporting and reporting

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        truth = {"truth": None} if self.truth else {}
        return super().columns(attributes) | {"text": self.words} | truth

    def stimulus_roles(self, trial: Trial) -> dict[str, str]:
        truth = {"truth": self.known_answer(trial)} if self.truth else {}
        return super().stimulus_roles(trial) | {"text": self.judged(trial)[0][self.words]} | truth

    def rows(self, trial: Trial, answer: Answer) -> Iterator[Row]:
        return super().rows(trial, answer | {"answer": "|".join(map(str, answer["answer"]))})

    def clip_score(self, rows: Sequence[Mapping[str, Any]]) -> tuple[str, float]:
        marked = fmean(len(_numbers(row["answer"] or "")) for row in rows)
        percent = 100 * marked / len(words_of(rows[0]["text"]))
        if self.analysis.get("best") == "highest":
            return "percent of words marked", percent
        return "percent of words left unmarked", 100 - percent

    def describe_screen(self) -> Iterator[str]:
        yield "Listeners saw the sentence, and could mark its words from the start of the clip."
        yield from super().describe_screen()


def _numbers(marks: str) -> frozenset[int]:
    return read_numbers(marks) or frozenset()


def _numbered(text: str) -> str:
    return ", ".join(f"{number} {word.text}" for number, word in enumerate(words_of(text), 1))
