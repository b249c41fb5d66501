"""What looks unintended in a study. A remark never keeps it from opening."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from earmark_experiments.protocol.types.locations import Location
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial


@dataclass(frozen=True)
class Remark:
    #: What scripts tell remarks apart by.
    kind: str
    #: What will happen and how to change it, in words that suit a form and a study file alike.
    text: str
    #: The key to change. It is empty if the cure lies with the clips.
    location: Location = ()


@dataclass(frozen=True)
class DealtPart:
    """What a part is given, to look itself over."""

    #: Its trials in the first list of each group.
    trials: Sequence[Trial]
    #: The test clips that its filter passes, and all of the study's.
    clips: Sequence[Stimulus]
    stimuli: Sequence[Stimulus]
    #: The player's words, as listeners will read them.
    words: Mapping[str, str]
