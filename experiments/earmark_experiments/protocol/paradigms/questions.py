"""The kinds of question in a questionnaire."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from earmark_analysis.errors import InputError, listing, suggestion
from earmark_experiments.protocol.types.schema import Mark, Name, OneOrMany, Schema, Text, Wording
from earmark_experiments.protocol.types.simulated import SimulatedListener

MOST_CHARACTERS = 2000
#: The keys that each type of question takes, beyond those that all take.
_OWN_KEYS = {
    "choice": {"choices", "eligible"},
    "multiple": {"choices", "eligible"},
    "number": {"min", "max", "eligible_min", "eligible_max"},
    "text": set(),
    "bipolar": {"left", "right", "points"},
}


class Question(Schema):
    name: Name
    """What is the answer's column called? Use one short word, such as age. Listeners do not see
    it."""
    question: Wording
    """What is the question?"""
    type: Literal["choice", "multiple", "number", "text", "bipolar"] = "text"
    """What kind of answer does it take?

    `choice`: One of several choices
    `multiple`: Any number of choices
    `number`: A number
    `text`: Free text
    `bipolar`: A point between two opposites
    """
    optional: bool = False
    """May it be left unanswered?"""
    choices: Annotated[tuple[Text, ...], Field(max_length=300), Mark.ANSWERS, Mark.REQUIRED] = ()
    """What can listeners choose from?"""
    eligible: OneOrMany[Text] = ()
    """Which choices let a listener go on? If you list none, everyone goes on."""
    min: float | None = None
    """What is the lowest number allowed?"""
    max: float | None = None
    """What is the highest number allowed?"""
    eligible_min: float | None = None
    """What is the lowest number that lets a listener go on?"""
    eligible_max: float | None = None
    """What is the highest number that lets a listener go on?"""
    left: Annotated[Wording, Mark.REQUIRED] = ""
    """Which word stands at the left end?"""
    right: Annotated[Wording, Mark.REQUIRED] = ""
    """Which word stands at the right end?"""
    points: int = Field(default=5, ge=2, le=11)
    """How many points lie from end to end?"""

    #: So that a form shows only those of the chosen type.
    keys_by_type: ClassVar[dict[str, set[str]]] = _OWN_KEYS

    @model_validator(mode="before")
    @classmethod
    def _infer_type(cls, data: Any) -> Any:
        if isinstance(data, dict) and "type" not in data:
            fitting = [kind for kind, keys in _OWN_KEYS.items() if keys & data.keys()]
            return data | {"type": fitting[0] if fitting else "text"}
        return data

    @model_validator(mode="after")
    def _keys_fit_the_type(self) -> Self:
        for key in sorted(set().union(*_OWN_KEYS.values()) - _OWN_KEYS[self.type]):
            if getattr(self, key) != Question.model_fields[key].default:
                raise ValueError(f"a {self.type} question takes no '{key}'. Remove it.")
        if "choices" in _OWN_KEYS[self.type] and not self.choices:
            raise ValueError(f"a {self.type} question needs `choices`.")
        if len(set(self.choices)) < len(self.choices) or any("|" in c for c in self.choices):
            raise ValueError("each choice may be listed once, and may hold no |.")
        if self.type == "bipolar" and not (self.left and self.right):
            raise ValueError("a bipolar question needs its poles, `left` and `right`.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`. Swap them.")
        for choice in self.eligible:
            if choice not in self.choices:
                raise ValueError(f"'{choice}' is no choice. {suggestion(choice, self.choices)}")
        return self

    def display(self) -> dict[str, Any]:
        """Without its eligibility rule, which would tell listeners what to say."""
        return self.model_dump(exclude={"eligible", "eligible_min", "eligible_max"})

    def read(self, given: Any) -> Any:
        """The answer in its stored form, which is None for none."""
        if isinstance(given, str) and self.type == "text":
            given = given.strip()
        if given in (None, "", []):
            if not self.optional:
                raise InputError(f"'{self.name}' needs an answer.")
            return None
        if self.type == "choice" and given in self.choices:
            return given
        listed = isinstance(given, list) and all(choice in self.choices for choice in given)
        if self.type == "multiple" and listed:
            return [choice for choice in self.choices if choice in given]
        if self.type == "text" and isinstance(given, str) and len(given) <= MOST_CHARACTERS:
            return storable(given)
        if self.type == "bipolar" and type(given) is int and 1 <= given <= self.points:
            return given
        if self.type == "number" and type(given) in (int, float) and self._admits(given):
            return int(given) if given == int(given) else given
        raise InputError(f"The answer to '{self.name}' must be {self._wanted()}.")

    def _admits(self, number: float) -> bool:
        return abs(number) < 1e15 and _within(number, self.min, self.max)

    def _wanted(self) -> str:
        bounds = {"from": self.min, "up to": self.max}
        limits = "".join(
            f" {word} {bound:g}" for word, bound in bounds.items() if bound is not None
        )
        return {
            "choice": f"one of: {listing(self.choices)}",
            "multiple": f"a list from: {listing(self.choices)}",
            "number": f"a number{limits}",
            "text": f"text of at most {MOST_CHARACTERS:,} characters",
            "bipolar": f"a whole number from 1 to {self.points}",
        }[self.type]

    @property
    def screens(self) -> bool:
        return bool(self.eligible) or (self.eligible_min, self.eligible_max) != (None, None)

    def is_eligible(self, answer: Any) -> bool:
        if not self.screens or answer is None:
            return not self.screens
        if self.type == "number":
            return _within(answer, self.eligible_min, self.eligible_max)
        return not set(self.eligible).isdisjoint(answer if self.type == "multiple" else [answer])

    def simulate(self, listener: SimulatedListener) -> Any:
        """An eligible listener's answer."""
        random = listener.random
        if self.choices:
            choice = random.choice(self.eligible or self.choices)
            return [choice] if self.type == "multiple" else choice
        if self.type == "number":
            lows = [bound for bound in (self.min, self.eligible_min) if bound is not None]
            highs = [bound for bound in (self.max, self.eligible_max) if bound is not None]
            low = max(lows, default=min(highs, default=60) - 40)
            high = min(highs, default=low + 40)
            return min(max(round(random.uniform(low, high)), low), high)
        return random.randint(1, self.points) if self.type == "bipolar" else "(simulated)"


def storable(text: str) -> str:
    """Without what JSON can carry but a database or a file cannot: NUL, and lone surrogates."""
    return text.replace("\0", "").encode(errors="replace").decode()


def _within(number: float, least: float | None, most: float | None) -> bool:
    return (least is None or number >= least) and (most is None or number <= most)
