"""How a part that plays stimuli is checked, dealt, shown and exported by default."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, ClassVar

import earmark_analysis
from earmark_analysis.document.wording import joined
from earmark_analysis.errors import InputError, listing, two_spellings
from earmark_analysis.paradigms.systems.limits import BASELINE_NAMES
from earmark_analysis.scoring.planned_pairs import known_pairs, require_known
from earmark_analysis.scoring.printed_names import as_entries, read_names
from earmark_experiments.protocol.designs.base import Clips, Material
from earmark_experiments.protocol.designs.tally import Tally
from earmark_experiments.protocol.paradigms.comments import MOST_COMMENT_CHARACTERS
from earmark_experiments.protocol.paradigms.giveaways import (
    braces_outside_questions,
    giveaways,
    unfilled_braces,
)
from earmark_experiments.protocol.paradigms.listening_keys import ROLES, ListeningKeys
from earmark_experiments.protocol.paradigms.reviewing import (
    blank_cells,
    idle_feedback,
    outline_pace,
    outline_trials,
)
from earmark_experiments.protocol.paradigms.shown_attributes import fill_in, shown_value
from earmark_experiments.protocol.paradigms.suggestions import crossing, is_square
from earmark_experiments.protocol.paradigms.text_attribute import require_text
from earmark_experiments.protocol.types.answers import MISSED, Answer, Judgment, Row
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.remark import DealtPart, Remark
from earmark_experiments.protocol.types.stimulus import Stimulus, values_of
from earmark_experiments.protocol.types.trial import Trial

_SHOWN = "the text to show, for checks too, which would stand out without one"


class ListeningPart(ListeningKeys):
    #: A listener's usual time to answer, for estimates of duration.
    answer_seconds: ClassVar[float] = 2.0
    #: Whether a step's clips are sent at one size, since their sizes would give them away.
    hides_sizes: ClassVar[bool] = False
    #: What its planned comparisons name.
    compared_kind: ClassVar[str] = "system"

    # Planning

    @classmethod
    def suggest(cls, stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        crossed = crossing(stimuli)
        if cls.clips != 1:
            kind = "all-pairs" if cls.clips else "side-by-side"
            return {"design": {"type": kind, **crossed}}
        if is_square(stimuli, crossed):
            return {"design": {"type": "latin-square", **crossed}}
        return {"roles": {"system": [crossed.get("condition", "file")]}}

    @cached_property
    def role_attributes(self) -> dict[str, tuple[str, ...]]:
        return {role: (role,) for role in ROLES} | self.design.roles() | self.roles

    @property
    def trains(self) -> bool:
        return self.feedback == "always"

    def role(self, role: str, stimulus: Stimulus) -> str:
        """The stimulus's value in one of the analysis's roles, or "" if it has none."""
        attributes = self.role_attributes.get(role, ())
        if len(attributes) == 1:
            return stimulus[attributes[0]]
        return "/".join(filter(None, map(stimulus.__getitem__, attributes)))

    def deal(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        """The design's lists, with whatever clips the paradigm adds to each trial."""
        return self.design.lists(material, rng)

    def tallies(self, material: Material) -> list[Tally]:
        """What the audit counts."""
        return self.design.tallies(material)

    def check_left_out(self, stimuli: Sequence[Stimulus], files: Collection[str]) -> None:
        """Raise InputError if it should not run without these files, which were left out."""

    def arrange_lists(self, lists: Iterator[list[Trial]], rng: Random) -> Iterator[list[Trial]]:
        """For a paradigm that balances what it arranges over the lists too."""
        return (self.arrange(trials, rng) for trials in lists)

    def arrange(self, trials: list[Trial], rng: Random) -> list[Trial]:
        """One whole list, with the slots of its trials as they will be played."""
        return trials

    def judged(self, trial: Trial) -> Clips:
        return trial.stimuli[1:] if self.reference and len(trial.stimuli) > 1 else trial.stimuli

    def right_answer(self, clips: Clips) -> str:
        """The right answer about these judged clips, or "" where there is none."""
        return ""

    def has_right_answers(self) -> bool:
        """Whether every test trial has one, so that listeners can be trained on it."""
        return False

    def known_answer(self, trial: Trial) -> str:
        """As feedback tells it, or "" where there is none."""
        if trial.expected or not self.has_right_answers():
            return trial.expected
        # Without any reference, which comes first.
        return self.right_answer(trial.stimuli[-(self.clips or 0) :])

    def takes_extra(self, clip: Stimulus) -> bool:
        """Whether a practice or check clip that its filter passes is meant for this part."""
        return not clip.expected or self.can_be_answered(clip.expected)

    def disputes_extra(self, clip: Stimulus) -> bool:
        """Whether its `expected` means something here that another kind of part would misread."""
        return False

    def can_be_answered(self, expected: str) -> bool:
        """Whether a listener could give the answer that a check or practice trial expects."""
        return not self.choices() or expected in self.choices()

    def compared_attributes(self) -> list[tuple[str, ...]]:
        """What the results are compared by, and so what must not differ in loudness unasked."""
        roles = self.role_attributes
        return [roles[role] for role in ("system", "condition") if role in roles]

    def by_attributes(self, clips: Sequence[Stimulus]) -> list[str]:
        """The attributes of these clips that the option `by` names, in any letter case."""
        named = {name.casefold() for name in self._listed("by")}
        return [one for clip in clips[:1] for one in clip.attributes if one.casefold() in named]

    def check_by_values(self, clips: Sequence[Stimulus]) -> None:
        """Only for a draft, since the clips of an open study can no longer be mended."""
        with at("analysis", "by"):
            for attribute in self.by_attributes(clips):
                if not self.keeps_letter_case(attribute):
                    _refuse_two_spellings(attribute, values_of(clips, attribute))

    def keeps_letter_case(self, attribute: str) -> bool:
        """Whether values that differ only in case are meant to, as in REcord and reCORD."""
        return False

    def comparable(self, stimuli: Sequence[Stimulus]) -> list[str]:
        """What a planned comparison may name, as the export will write it."""
        return sorted({self.role("system", clip) for clip in stimuli} - {""})

    def check_planned(self, first: str, second: str, stimuli: Sequence[Stimulus]) -> None:
        """Raise InputError if the answers will not compare these two, though both are played."""

    def check_analysis(self, stimuli: Sequence[Stimulus]) -> None:
        """This also runs once the study is open, since its options can still change."""
        if not self.analysis:
            return
        # Only now, since it loads pandas.
        with at("analysis"):
            earmark_analysis.check_options(self.paradigm, self.analysis)
        planned, contenders = self._listed("planned"), self._listed("contenders")
        margin = self.analysis.get("margin")
        names = set(self.comparable(stimuli) if planned or contenders or margin else ())
        usual = any(name.casefold() in BASELINE_NAMES for name in names)
        if margin and not (planned or usual or self.analysis.get("baseline")):
            cause = "a margin needs something to compare. Plan a comparison, or name a baseline."
            raise LocatedError(cause, "analysis", "margin")
        with at("analysis", "planned"):
            for pair in known_pairs(planned, names, self.compared_kind):
                self.check_planned(*pair, stimuli)
        with at("analysis", "contenders"):
            require_known(contenders, names, self.compared_kind, "contenders are named")

    def check(self, stimuli: Sequence[Stimulus]) -> None:
        self.check_analysis(stimuli)
        if self.trains and not self.has_right_answers():
            raise LocatedError(
                "feedback after every trial needs a right answer to each, and this part has none. "
                "Give it a `truth` if it takes one, or give feedback in practice only.",
                "feedback",
            )
        for attributes in self.compared_attributes():
            for attribute in attributes:
                _refuse_two_spellings(attribute, values_of(stimuli, attribute))

    def require_systems(self, stimuli: Sequence[Stimulus]) -> None:
        if not any(self.role("system", clip) for clip in stimuli):
            raise LocatedError(
                "answers are compared by system, and the stimuli have no such attribute. Name "
                f"the one to compare by, as in `roles: {{system: file}}`. "
                f"The attributes are: {listing(['file', *stimuli[0].attributes])}.",
                "roles",
            )

    def shown_attributes(self, clips: Sequence[Stimulus]) -> dict[str, str]:
        """Each attribute of these clips that listeners read, with the key that shows it."""
        asked = self.filled_attributes(clips[0].attributes if clips else ())
        text = {self.show_text: "show_text"} if self.show_text else {}
        return dict.fromkeys(asked, "question") | text

    def check_shown(self, clips: Sequence[Stimulus]) -> None:
        """Raise InputError if one of these judged clips lacks what its trial is to show."""
        for attribute, key in self.shown_attributes(clips).items():
            with at(key):
                require_text(clips, attribute, _SHOWN)

    def check_extra(self, trial: Trial) -> None:
        """Raise InputError if the part cannot run this practice or check trial."""

    # Reviewing

    def outline(self, trials: Sequence[Trial]) -> list[str]:
        asked = [*outline_trials(self, trials), *self.outline_answers()]
        return [*asked, *outline_pace(self), self.design.foretell()]

    def outline_answers(self) -> list[str]:
        shown = [f"“{label or answer}”" for answer, label in self.choices().items()]
        return [f"They will choose among {joined(shown, most=12)}."] if shown else []

    def remarks(self, dealt: DealtPart) -> Iterator[Remark]:
        yield from idle_feedback(self, dealt.trials)
        yield from self._remarks_on_shown(dealt)
        compared = [name for names in self.compared_attributes() for name in names]
        yield from blank_cells(dealt.clips, compared + self.by_attributes(dealt.clips))
        tests = [trial.stimuli for trial in dealt.trials if trial.role == "test"]
        # Without any reference, which comes first.
        right = [self.right_answer(clips[-(self.clips or 0) :]) for clips in tests]
        if len(right) > 2 and right[0] and len(set(right)) == 1:
            yield Remark(
                "one-right-answer",
                f"The right answer will be “{right[0]}” in every trial of a list, so someone who "
                "always gives it will seem to hear perfectly. Add trials with another.",
                ("design",),
            )

    def _remarks_on_shown(self, dealt: DealtPart) -> Iterator[Remark]:
        attributes = list(dealt.clips[0].attributes)
        yield from unfilled_braces(self.names_in_braces, attributes)
        if self.fill_question:
            fixed = [self.instructions, *self.choices(), *self.choices().values()]
            yield from braces_outside_questions(fixed, attributes)
        tests = [trial for trial in dealt.trials if trial.role == "test"]
        if self.clips == 1:
            # One list may hold too few of the clips to tell by.
            tests = [Trial((clip,)) for clip in dealt.clips]
        for attribute, key in self.shown_attributes(dealt.clips).items():
            systems = [(clip[attribute], self.role("system", clip)) for clip in dealt.clips]
            values = [values_of(self.judged(trial), attribute) for trial in tests]
            # Of several clips, it is enough to see whether they have one text or two.
            texts = [own[0] if self.clips == 1 else str(len(own)) for own in values]
            answers = list(zip(texts, map(self.known_answer, tests), strict=True))
            yield from giveaways(attribute, key, systems, answers)
            if differing := next((own for own in values if len(own) > 1), None):
                yield Remark(
                    "shown-attribute-differs",
                    f"The clips of a trial can differ in {attribute}. Listeners will then read "
                    f"each value, in playing order, as in “{' / '.join(differing)}”.",
                    (key,),
                )

    # Asking

    def has_deadline(self) -> bool:
        """If so, a step may be answered with MISSED, which only `missed_rows` is ever given."""
        return self.timing.deadline_ms is not None

    def display(self) -> dict[str, Any]:
        return {
            **self.display_question(),
            "reference": self.reference is not None,
            "replays": 0 if self.timing.speeded else self.replays,
            "speeded": self.timing.speeded,
            "response_keys": self.response_keys,
            **self.timing.model_dump(),
            **({"choices": self.keyed_choices()} if self.timing.speeded else {}),
        }

    def display_question(self) -> dict[str, Any]:
        comment = {"comment": True, "comment_length": MOST_COMMENT_CHARACTERS}
        return {"question": self.question, **(comment if self.comment else {})}

    def display_trial(self, trial: Trial) -> dict[str, Any]:
        shown = self._own_texts(trial)
        if trial.labels:
            shown["labels"] = list(trial.labels)
        if trial.role == "practice":
            shown["practice"] = True
        told = self.trains or (self.feedback and trial.role == "practice" and trial.expected)
        if told and (expected := self.known_answer(trial)):
            shown["expected"] = expected
        return shown

    def _own_texts(self, trial: Trial) -> dict[str, Any]:
        shown: dict[str, Any] = {}
        if self.show_text:
            shown["text"] = shown_value(self.judged(trial), self.show_text)
        if attributes := self.filled_attributes(trial.stimuli[0].attributes):
            clips = self.judged(trial)
            shown["question"] = fill_in(self.question, clips, attributes)
            if further := self.further_questions():
                shown["further_questions"] = {q: fill_in(q, clips, attributes) for q in further}
        return shown

    # Screening

    def scale_span(self) -> float:
        """The range of its scale, or 0 if its answers are not numbers."""
        return 0

    def agree(self, one: float | str, other: float | str) -> bool:
        """Numbers agree within a quarter of the scale."""
        span = self.scale_span()
        return abs(float(one) - float(other)) <= span / 4 if span else one == other

    def passes(self, trial: Trial, answer: Answer) -> bool:
        """Whether the answer to a check trial is the expected one, or near enough."""
        return self.agree(answer["answer"], trial.expected)

    def hearings(self) -> int:
        """How often a trial must be heard through, each time for an answer of its own."""
        return 1

    def required_seconds(self, trial: Trial) -> float:
        """The least listening that the player lets anyone get away with."""
        gaps = (len(trial.stimuli) - 1) * self.timing.gap_ms / 1000
        heard = trial.stimuli[:-1] if self.timing.answer_from == "onset" else trial.stimuli
        return self.hearings() * (gaps + sum(clip.seconds for clip in heard))

    def judgments(self, trial: Trial, answer: Answer) -> Iterator[Judgment]:
        # Few listeners share a clip in a large rating test, but all share the systems.
        subject = "system" if self.scale_span() else "stimulus"
        for cells, _ in self.rows(trial, answer):
            about = tuple(map(cells.get, (subject, "first", "second", "condition")))
            yield Judgment(about, cells["answer"])

    # Exporting and reporting

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        own = {
            "reference": self.reference,
            "missed": self.timing.speeded,
            "with_feedback": self.trains,
            "comment": self.comment,
        }
        return self.role_columns(attributes) | dict.fromkeys(filter(own.get, own))

    def role_columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        sources = {role: self.role_attributes[role] for role in ROLES}
        known = {"file", *attributes}
        filled = {role: "/".join(names) for role, names in sources.items() if set(names) <= known}
        return {"stimulus": "file", **filled}

    def attribute_names(self, attributes: Sequence[str]) -> list[str]:
        return list(attributes)

    def rows(self, trial: Trial, answer: Answer) -> Iterator[Row]:
        cells = answer | self.stimulus_roles(trial)
        if self.reference:
            cells["reference"] = trial.stimuli[0].file
        if self.timing.speeded:
            cells.setdefault("missed", False)
        if self.trains:
            cells["with_feedback"] = True
        yield Row(cells, self.stimulus_attributes(trial))

    def missed_rows(self, trial: Trial) -> Iterator[Row]:
        # A paradigm's own `rows` may count on an answer.
        return ListeningPart.rows(self, trial, MISSED)

    def stimulus_roles(self, trial: Trial) -> dict[str, str]:
        """The columns that say what was judged."""
        (clip,) = self.judged(trial)
        filled = {role: value for role in ROLES if (value := self.role(role, clip))}
        return {"stimulus": clip.file, **filled}

    def stimulus_attributes(self, trial: Trial) -> Mapping[str, str]:
        return self.judged(trial)[0].attributes

    def keeps_unfinished(self) -> bool:
        """Whether the answers of a listener who left early are analyzed."""
        return bool(self.analyze_unfinished)

    def analysis_options(self) -> dict[str, Any]:
        return self.analysis

    def named_in(self, option: str) -> set[str]:
        """The conditions that one of its analysis options names."""
        return set(self._listed(option))

    def _listed(self, option: str) -> list[str]:
        return listed(self.analysis_options().get(option))

    def printed_names(self) -> dict[str, str]:
        """What the report prints for each name that the option `names` lists."""
        given = self.analysis_options().get("names")
        return read_names(as_entries(given) if isinstance(given, dict) else self._listed("names"))

    def planned_options(self) -> dict[str, Any]:
        """Those of its analysis options that should be settled before any answer is seen."""
        margin = self.analysis_options().get("margin")
        return {"planned": self._listed("planned"), "margin": float(margin) if margin else None}

    def describe_screen(self) -> Iterator[str]:
        if self.show_text:
            yield f"Each clip's {self.show_text} was shown with it."
        if self.trains:
            yield "Listeners were told the right answer after every trial."
        if self.comment:
            yield "Listeners could add a comment to each trial."

    def methods(self) -> list[str]:
        sentences = [self.design.describe()]
        if self.repeats > 1:
            sentences.append(f"Each trial occurred {self.repeats} times.")
        if self.reference:
            sentences.append("Each trial began with a reference recording.")
        sentences += self.describe_screen()
        if self.timing.speeded:
            return [*sentences, self.timing.describe()]
        often = {None: "freely", 1: "once"}.get(self.replays, f"up to {self.replays} times")
        replay = "not replay it" if self.replays == 0 else f"replay it {often}"
        sentences.append(
            f"Listeners heard each clip to its end before answering, and could {replay}."
        )
        return sentences


def _refuse_two_spellings(attribute: str, values: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for value in values:
        if (other := seen.setdefault(value.casefold(), value)) != value:
            raise InputError(two_spellings(attribute, other, value))


def listed(option: Any) -> list[str]:
    """An analysis option's names, from a list or from text with commas."""
    names = map(str.strip, option.split(",")) if isinstance(option, str) else map(str, option or ())
    return list(filter(None, names))
