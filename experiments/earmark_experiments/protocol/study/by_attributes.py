"""Checks a part's analysis option `by` against the columns that the study's answers will have."""

from collections.abc import Sequence

from earmark_analysis.errors import suggestion
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.locations import LocatedError


def check_by(protocol: Protocol, part: ListeningPart, attributes: Sequence[str]) -> None:
    """`attributes` are those of the clips."""
    if not (names := part.named_in("by")):
        return
    # Only now, since it loads pandas.
    from earmark_analysis.paradigms.base import BOOKKEEPING

    of_listeners = [f"listener_{name}" for name in protocol.listener_attributes()]
    offered = [*attributes, *of_listeners, *["group"] * bool(protocol.groups)]
    others = {"listener", "answer", *part.columns(attributes), *part.attribute_names(attributes)}
    others |= {*BOOKKEEPING - {"group"}, *(f"stimulus_{name}" for name in attributes)}
    for name in sorted(names):
        if name.casefold() not in {known.casefold() for known in (*offered, *others)}:
            cause = f"no attribute is named '{name}'. {suggestion(name, offered)}"
            if name.casefold() == "group":
                cause = "the study has no groups. Give it `groups`, or name an attribute."
            elif f"listener_{name}" in of_listeners:
                cause = f"'{name}' is asked of the listeners. Write 'listener_{name}'."
            raise LocatedError(f"`by`: {cause}", "analysis", "by")
