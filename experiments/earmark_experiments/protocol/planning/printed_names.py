"""Checks the option `names` against a whole study, since one part's names serve the others too."""

from collections.abc import Sequence

from earmark_analysis.errors import suggestion
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.locations import LocatedError
from earmark_experiments.protocol.types.stimulus import Stimulus


def check_printed_names(
    part: ListeningPart, protocol: Protocol, stimuli: Sequence[Stimulus]
) -> None:
    if not (names := part.printed_names()):
        return
    known = {value for clip in stimuli for value in clip.attributes.values()}
    known.update(protocol.groups if isinstance(protocol.groups, dict) else ())
    for one in protocol.listening_parts.values():
        known.update(one.choices(), one.comparable(stimuli))
    for name in names:
        if name not in known and not known.issuperset(name.split("/")):
            raise LocatedError(
                f"no system, condition, label or group is named '{name}'. "
                + suggestion(name, sorted(known - {""})),
                "analysis",
                "names",
            )
