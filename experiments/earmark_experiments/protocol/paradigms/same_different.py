"""Discrimination: two clips in turn, then same or different."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, TypeAdapter

from earmark_analysis.document.wording import joined
from earmark_analysis.errors import InputError
from earmark_experiments.protocol.designs.against import Against
from earmark_experiments.protocol.designs.all_pairs import AllPairs
from earmark_experiments.protocol.designs.base import Clips, Material
from earmark_experiments.protocol.designs.pair_tallies import BOTH_KINDS, KINDS
from earmark_experiments.protocol.designs.tally import EACH_LIST, Tally, one_family
from earmark_experiments.protocol.paradigms.capabilities import RanksConditions
from earmark_experiments.protocol.paradigms.pairs import SIDES, PairPart
from earmark_experiments.protocol.paradigms.suggestions import balanced_pairs
from earmark_experiments.protocol.types.answers import Answer
from earmark_experiments.protocol.types.remark import DealtPart, Remark
from earmark_experiments.protocol.types.schema import Attribute
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial
from earmark_frontend.translation import gettext_noop as _

NO_TRUTH = "none"


class SameDifferent(PairPart, RanksConditions):
    """Listeners hear two clips, and say whether they are the same or different."""

    paradigm: Literal["same-different"] = "same-different"
    confidence: Annotated[int, Field(ge=2, le=9)] | None = None
    """Should listeners also say how sure they are? Give the number of points on that scale, or
    leave it empty."""
    truth: Attribute | None = Field(default=None, examples=[NO_TRUTH])
    """Which attribute decides the right answer? It is “same” when both clips share this one.

    `nothing`: The one that the design compares
    `none`: There is no right answer
    """

    purpose: ClassVar[str] = "Can listeners tell them apart?"
    compared_kind: ClassVar[str] = "condition"
    design_defaults: ClassVar[dict[str, Any]] = {"self_pairs": True, "items": "different"}
    player_words: ClassVar[dict[str, str]] = {
        "same": _("Same"),
        "different": _("Different"),
        "confidence": _("How sure are you?"),
        "unsure": _("Not sure"),
        "sure": _("Very sure"),
    }

    @classmethod
    def suggest(cls, stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        design = balanced_pairs(stimuli)
        return {"design": design} if design else super().suggest(stimuli)

    def tallies(self, material: Material) -> list[Tally]:
        """Whatever the design, both kinds of trial are counted by their right answer."""
        tallies = super().tallies(material)
        if self.truth == NO_TRUTH:
            return tallies
        kinds = Tally(
            BOTH_KINDS,
            EACH_LIST,
            one_family(KINDS),
            lambda trials: map(self.right_answer, trials),
            cure="the design balanced-pairs makes them equal" * isinstance(self.design, AllPairs),
            itemized=True,
        )
        return [kinds, *(tally for tally in tallies if tally.what != BOTH_KINDS)]

    @classmethod
    def default_question(cls, keys: Mapping[str, Any]) -> str:
        return _("Is it the same speaker, or two different speakers?")

    def remarks(self, dealt: DealtPart) -> Iterator[Remark]:
        yield from super().remarks(dealt)
        names = set(map(self.compared, dealt.clips))
        for option in ("target", "join"):
            if unknown := sorted(self.named_in(option) - names):
                yield Remark(
                    "option-names-nothing",
                    f"The analysis option {option} names {joined(unknown)}, which no pair will "
                    "hold. Correct the option, or remove it.",
                    ("analysis", option),
                )

    def display(self) -> dict[str, Any]:
        return super().display() | {"confidence": self.confidence}

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        if sent.get("answer") not in ("same", "different"):
            raise InputError("The answer must be 'same' or 'different'.")
        if not self.confidence:
            return {"answer": sent["answer"]}
        confidence = sent.get("confidence")
        if isinstance(confidence, bool) or confidence not in range(1, self.confidence + 1):
            raise InputError(f"'confidence' must be a whole number from 1 to {self.confidence}.")
        return {"answer": sent["answer"], "confidence": int(sent["confidence"])}

    def comparable(self, stimuli: Sequence[Stimulus]) -> list[str]:
        """Conditions by their accuracy, and whatever is set against one target by its likeness."""
        targets = self.named_in("target") or self.baselines(stimuli)
        partners = [
            n for n in super().comparable(stimuli) if len(targets) == 1 and n not in targets
        ]
        return [*self._conditions(stimuli), *partners]

    def _conditions(self, stimuli: Sequence[Stimulus]) -> list[str]:
        merged = TypeAdapter(bool).validate_python(self.analysis.get("merge_mirrors", False))
        pairs = self.paired_conditions(stimuli) if self.truth != NO_TRUTH else []
        return [f"{first}/{second}" for first, second in pairs if not merged or first <= second]

    def check_planned(self, first: str, second: str, stimuli: Sequence[Stimulus]) -> None:
        if len({first, second}.intersection(self._conditions(stimuli))) == 1:
            raise InputError(
                f"of '{first}' and '{second}', only one is a condition. Compare two conditions, or "
                "two voices that are set against the target."
            )

    def check_ranking(self) -> None:
        one_baseline = isinstance(self.design, Against) and len(self.design.baseline) == 1
        if not (one_baseline or self.named_in("target")):
            raise InputError(
                f"part '{self.name}' ranks by similarity to a target, and has none. Give it "
                "`analysis: {target: NAME}`, or the design `against` with one baseline."
            )

    def fixed_conditions(self, stimuli: Sequence[Stimulus]) -> set[str]:
        return self.named_in("target")

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        own = ["truth", "confidence"] if self.confidence else ["truth"]
        for role, names in self._renamed_roles().items():
            if set(names) <= {"file", *attributes}:
                own += [f"{side}_{role}" for side in SIDES]
        return super().columns(attributes) | dict.fromkeys(own)

    def stimulus_roles(self, trial: Trial) -> dict[str, str]:
        sampled = {
            f"{side}_{role}": self.role(role, clip)
            for role in self._renamed_roles()
            for side, clip in zip(SIDES, self.judged(trial), strict=True)
        }
        return super().stimulus_roles(trial) | sampled | {"truth": self._truth(trial)}

    def _renamed_roles(self) -> dict[str, tuple[str, ...]]:
        """The analysis reads both clips' speaker and sentence, whichever attributes hold them."""
        roles = {role: self.role_attributes[role] for role in ("speaker", "sentence")}
        return {role: names for role, names in roles.items() if role not in names}

    def _truth(self, trial: Trial) -> str:
        return self.right_answer(self.judged(trial)) if trial.role == "test" else trial.expected

    def has_right_answers(self) -> bool:
        return self.truth != NO_TRUTH

    def right_answer(self, clips: Clips) -> str:
        if self.truth == NO_TRUTH:
            return ""
        first, second = (clip[self.truth] if self.truth else self.compared(clip) for clip in clips)
        if not (first and second):
            return ""
        return "same" if first == second else "different"

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        first, second = self.judged(trial)
        # Voices lie in a plane, and sound the same when they lie close.
        distance = abs(self._place(first, listener) - self._place(second, listener))
        distance = {"same": 0, "different": 0.8 + distance}.get(self._truth(trial), distance)
        mixed = self.role("condition", first) != self.role("condition", second)
        evidence = 1 + 0.3 * listener.taste(self.name) - distance
        evidence += (1.4 if mixed else 0.7) * listener.noise()
        answer: Answer = {"answer": "same" if evidence > 0 else "different"}
        if self.confidence:
            answer["confidence"] = min(
                self.confidence, 1 + int(abs(evidence) * self.confidence / 2)
            )
        return answer

    def _place(self, clip: Stimulus, listener: SimulatedListener) -> complex:
        name = self.compared(clip)
        return complex(listener.trait("x", name), listener.trait("y", name))

    def choices(self) -> dict[str, str]:
        return {"same": "", "different": ""}

    def methods(self) -> list[str]:
        sentences = super().methods()
        if self.confidence:
            sentences.append(f"They rated their confidence on a {self.confidence}-point scale.")
        return sentences
