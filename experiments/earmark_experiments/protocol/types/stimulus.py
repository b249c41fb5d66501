"""A stimulus, and choosing among stimuli by their attributes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from earmark_analysis.errors import InputError, suggestion
from earmark_experiments.protocol.types.schema import Filter

#: The role of a clip that stays with the study, and is never played.
UNUSED = "unused"
ROLES = ("test", "practice", "check", "example", "reference", UNUSED)
#: A table's columns that mean something else.
NOT_ATTRIBUTES = ("file", "role", "expected")


@dataclass(frozen=True, slots=True)
class Stimulus:
    """One clip, identified by its `file` as the stimuli table spells it."""

    file: str
    attributes: Mapping[str, str] = field(default_factory=dict, compare=False)
    role: str = field(default="test", compare=False)
    expected: str = field(default="", compare=False)
    seconds: float = field(default=0.0, compare=False)

    def __getitem__(self, attribute: str) -> str:
        if attribute == "role":
            return self.role
        return self.file if attribute == "file" else self.attributes.get(attribute, "")

    @property
    def is_bare(self) -> bool:
        return not any(self.attributes.values())


def require_attribute(stimuli: Sequence[Stimulus], attribute: str) -> None:
    known = ["file", *(stimuli[0].attributes if stimuli else ())]
    if attribute not in known:
        raise InputError(
            f"the stimuli have no attribute '{attribute}'. {suggestion(attribute, known)}"
        )


def values_of(stimuli: Iterable[Stimulus], attribute: str) -> list[str]:
    """The attribute's values, empty ones left out, in the order in which they first occur."""
    return [value for value in dict.fromkeys(clip[attribute] for clip in stimuli) if value]


def matches(stimulus: Stimulus, where: Filter) -> bool:
    return not where or any(
        all(stimulus[attribute] in values for attribute, values in alternative.items())
        for alternative in where
    )


def check_filter(stimuli: Sequence[Stimulus], where: Filter) -> None:
    """Refuse a filter with any attribute, value or alternative that matches nothing."""
    for alternative in where:
        for attribute, values in alternative.items():
            if attribute != "role":
                require_attribute(stimuli, attribute)
            known = {clip[attribute] for clip in stimuli}
            for value in values:
                if value not in known:
                    cure = suggestion(value, values_of(stimuli, attribute))
                    raise InputError(f"no stimulus has {attribute} '{value}'. {cure}")
        if not any(matches(clip, (alternative,)) for clip in stimuli):
            wanted = " and ".join(f"{key} {' or '.join(v)}" for key, v in alternative.items())
            raise InputError(f"no stimulus has {wanted}. Loosen the filter, or add such clips.")
