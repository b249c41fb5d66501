"""One clip, one label."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal

from earmark_analysis.errors import InputError, listing
from earmark_experiments.protocol.paradigms.labels import SEVERAL, Label, LabelPart, Labels
from earmark_experiments.protocol.paradigms.text_attribute import require_text
from earmark_experiments.protocol.types.answers import Answer
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.remark import DealtPart, Remark
from earmark_experiments.protocol.types.schema import Attribute, Mark, is_number
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.stimulus import Stimulus, values_of
from earmark_experiments.protocol.types.trial import Trial
from earmark_frontend.translation import gettext_noop as _


class SingleLabel(Label):
    # Every label rules out the others here, so no form asks. A study file may still say it.
    exclusive: Annotated[bool, Mark.DERIVED] = False


class Classification(LabelPart):
    """Listeners choose one label for each clip, such as its accent."""

    paradigm: Literal["classification"] = "classification"
    labels: Labels[SingleLabel] = ()
    continuum: Attribute | None = None
    """Do the clips form a continuum? Choose its numeric attribute, such as voice onset time, to get
    identification curves."""

    purpose: ClassVar[str] = "Which accent, word or sound is it?"

    @classmethod
    def default_question(cls, keys: Mapping[str, Any]) -> str:
        return _("Which of these do you hear?")

    def comparable(self, stimuli: Sequence[Stimulus]) -> list[str]:
        return super().comparable(stimuli) if self.truth else []

    def check(self, stimuli: Sequence[Stimulus]) -> None:
        super().check(stimuli)
        if self.trains:
            with at("truth"):
                require_text(stimuli, str(self.truth), "the right answer, which feedback tells")
        if self.labels_from and self.truth:
            for clip in (clip for clip in stimuli if len(self.labels_in(clip[self.truth])) > 1):
                raise LocatedError(
                    f"the {self.truth} of {clip.file} holds several labels, and listeners choose "
                    "one. Keep only the right one.",
                    "truth",
                )
        if not (name := self.continuum):
            return
        if self.labels_from:
            raise LocatedError(
                "a continuum needs the same labels for every clip. List them under `labels`.",
                "continuum",
            )
        steps = values_of(stimuli, name)
        if wrong := [step for step in steps if not is_number(step)]:
            raise LocatedError(
                f"a continuum's steps are numbers, and {name} has: {listing(wrong)}.", "continuum"
            )
        if len(set(map(float, steps))) < 2:
            raise LocatedError(
                f"a continuum needs two steps or more. Add clips of another {name}.", "continuum"
            )

    def outline_answers(self) -> list[str]:
        return [*super().outline_answers(), "They will choose one label for each clip."]

    def remarks(self, dealt: DealtPart) -> Iterator[Remark]:
        yield from super().remarks(dealt)
        if len(self.names) == 1:
            text = "There is only one label, so everyone will have to choose it. Add another."
            yield Remark("one-label", text, ("labels",))
        if self.follow_up and set(self.follow_up.when) == {SEVERAL}:
            yield Remark(
                "idle-follow-up",
                "The follow-up question waits for several labels, but listeners can choose only "
                "one, so nobody will be asked it. Name the labels that should prompt it.",
                ("follow_up", "when"),
            )

    def analysis_options(self) -> dict[str, Any]:
        own: dict[str, Any] = {"continuum": self.continuum} if self.continuum else {}
        if self.truth and len(self.names) > 1:
            own["choices"] = len(self.names)
        return own | super().analysis_options()

    def labels_in(self, cell: str) -> list[str]:
        return [cell] if cell in self.names else super().labels_in(cell)

    def can_be_answered(self, expected: str) -> bool:
        return len(self.labels_in(expected)) == 1 and super().can_be_answered(expected)

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        label = sent.get("answer")
        if not self.labels_from:
            _require_among(label, self.names)
        return {"answer": label, **self.read_follow_up(sent, [str(label)])}

    def fit(self, answer: Answer, trial: Trial) -> Answer:
        _require_among(answer["answer"], self.offered(trial))
        return answer

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        step = self.judged(trial)[0][self.continuum] if self.continuum else ""
        if trial.role == "test" and step:
            label = self._simulate_identifying(float(step), listener)
        else:
            label = self.simulate_label(trial, listener)
        return {"answer": label, **self.simulate_follow_up([label], listener)}

    def _simulate_identifying(self, step: float, listener: SimulatedListener) -> str:
        """The labels share the continuum equally, in the order in which they are listed."""
        low, high = listener.range_of(str(self.continuum))
        place = (step - low) / (high - low or 1) + 0.05 * listener.taste(self.name)
        index = int(len(self.names) * (place + 0.12 * listener.noise()))
        return self.names[min(max(index, 0), len(self.names) - 1)]


def _require_among(label: Any, names: Sequence[str]) -> None:
    if label not in names:
        raise InputError(f"The answer must be one of: {listing(names)}.")
