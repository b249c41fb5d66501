"""When a study that may stop early looks at its answers, and what it cannot be combined with."""

import math
from collections.abc import Iterator, Sequence

from earmark_analysis.document.wording import joined
from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.scoring.shares import LOOKS
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.planning.material import Stock
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.study.study_file import naming
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.stimulus import Stimulus


def lists_at_looks(plan: Plan, per_group: int) -> list[int]:
    """How many lists, of all groups together, are finished at each look. The last has them all.

    Each quarter is rounded up to whole balanced sets, so large sets leave fewer looks.
    """
    quarters = (math.ceil(per_group * look / LOOKS) for look in range(1, LOOKS + 1))
    sizes = {min(plan.whole_sets(quarter), per_group) for quarter in quarters}
    return [size * len(plan.groups) for size in sorted(sizes)]


def foretell_looks(protocol: Protocol, plan: Plan) -> Iterator[str]:
    if protocol.stop_early:
        yield (
            f"The planned comparisons of part '{protocol.stop_early.part}' will be looked at after "
            f"{joined(lists_at_looks(plan, protocol.listeners))} lists, and the study will close "
            "once all are settled. Lists will be released a look at a time."
        )


def check_stopping(protocol: Protocol, stimuli: Sequence[Stimulus], plan: Plan) -> None:
    if protocol.stop_early is None:
        return
    with naming("stop_early"), at("stop_early"):
        if protocol.rounds:
            raise InputError(
                "a study in rounds cannot stop early, since nobody knows beforehand which "
                "conditions its last round compares. Remove `rounds` or `stop_early`."
            )
        part = protocol.as_analyzed(deciding_part(protocol))
        try:
            part.check_analysis(Stock(protocol, stimuli).of_part(part))
        except InputError as error:
            # Its own options have passed already.
            raise LocatedError(str(error), "margin") from None
        if len(lists_at_looks(plan, protocol.listeners)) < 2:
            raise InputError(
                f"a look needs whole balanced sets, of {plan.set_size} listeners each, and "
                f"{protocol.listeners} listeners leave none before the end. Raise `listeners` to "
                f"{2 * plan.set_size} or more, or to {LOOKS * plan.set_size} for all {LOOKS} looks."
            )


def deciding_part(protocol: Protocol) -> ListeningPart:
    """The part that `stop_early` names. Refuses one whose analysis gives a look nothing to do."""
    assert protocol.stop_early
    name, margin = protocol.stop_early.part, protocol.stop_early.margin
    if name not in protocol.parts_by_name:
        raise InputError(f"there is no part '{name}'. {suggestion(name, protocol.parts_by_name)}")
    part = protocol.listening_parts.get(name)
    if part is None or not part.planned_options()["planned"]:
        raise InputError(
            f"part '{name}' has no planned comparisons to look at. Choose a part that compares "
            "conditions, and name them in its analysis, as in `planned: [proposed vs baseline]`."
        )
    own = part.analysis_options()
    if str(own.get("looks", 1)) != "1":
        raise InputError(f"the study counts its own looks. Remove `looks` from part '{name}'.")
    if margin and float(own.get("margin") or margin) != margin:
        raise InputError(
            f"its margin is {margin:g}, and that of part '{name}' is {own['margin']}. The looks "
            "and the report must go by the same one, so remove either."
        )
    return part


def require_same_question(before: Protocol, after: Protocol) -> None:
    """In a study that has opened. Choosing the question by its answers would undo the test."""
    if before.stop_early is None:
        return
    name = before.stop_early.part
    then, now = (one.as_analyzed(one.listening_parts[name]) for one in (before, after))
    if then.planned_options() != now.planned_options():
        raise InputError(
            f"The planned comparisons and the margin of part '{name}' decide when this study "
            "stops, so they cannot change once it has opened. For other comparisons, analyze its "
            "export."
        )
    with naming("stop_early"):
        deciding_part(after)
