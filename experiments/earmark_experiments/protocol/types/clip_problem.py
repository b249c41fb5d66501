"""Something amiss with a study's clips, and what would cure it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal

from earmark_analysis.document.wording import count
from earmark_analysis.errors import MOST_NAMED, listing
from earmark_experiments.protocol.types.stimulus import Stimulus

CureKind = Literal[
    "add", "correct", "leave-out", "put-back", "accept", "pick-column", "play-all", "sound-only"
]


@dataclass(frozen=True)
class Cure:
    kind: CureKind
    #: What its button says.
    label: str
    #: What it acts on: files, or else a column or a part.
    names: tuple[str, ...] = ()
    #: What the clip that is added or corrected gets.
    attributes: Mapping[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """Changes with what it would do, so that a stale page cannot do something else."""
        return sha256(repr((self.kind, self.names, self.attributes)).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class ClipProblem:
    kind: str
    text: str
    cures: tuple[Cure, ...] = ()
    #: Whether the study cannot open like this.
    blocks: bool = False
    #: A line for each file, where the text only counts them.
    details: tuple[str, ...] = ()


def leave_out(what: str, clips: Sequence[Stimulus]) -> Cure:
    return Cure("leave-out", f"Leave out {what}", tuple(clip.file for clip in clips))


def unlisted_problems(unlisted: Mapping[str, str]) -> list[ClipProblem]:
    """One for each reason why audio files are left out."""
    problems = []
    for reason in dict.fromkeys(unlisted.values()):
        files = tuple(file for file in unlisted if unlisted[file] == reason)
        are = "is" if len(files) == 1 else "are"
        text = f"{count(len(files), 'audio file')} {are} left out, as {reason}: {listing(files)}."
        cures = (Cure("accept", "That is intended", files),)
        details = files if len(files) > MOST_NAMED else ()
        problems.append(ClipProblem("unlisted", text, cures, details=details))
    return problems
