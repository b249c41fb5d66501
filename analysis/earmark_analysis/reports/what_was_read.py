"""The sentences with which a report begins: the layout, the columns, and the rows that counted."""

from collections import Counter
from collections.abc import Sequence

from earmark_analysis.document.wording import count, joined
from earmark_analysis.reports.parts import PartAnalysis


def what_was_read(part: PartAnalysis) -> list[str]:
    return [*part.sheet.told, _columns(part), rows_used([part])]


def _columns(part: PartAnalysis) -> str:
    headers, answers = part.whole.origin.headers, part.whole.answers
    roles = dict.fromkeys([*(role.name for role in part.whole.roles), "group"])
    filled = [
        f"{role} from “{headers[role]}”" for role in roles if role in headers and role in answers
    ]
    return f"It took the {joined(filled, most=20)}."


def rows_used(parts: Sequence[PartAnalysis]) -> str:
    used, left_out = 0, Counter[str]()
    for part in parts:
        selection, own = part.selection, len(part.whole.answers)
        missed = 0 if part.missed is None else len(part.missed)
        used += own
        left_out.update(part.sheet.left_out)
        left_out.update({f"of {kind} trials": n for kind, n in selection.other_trials.items()})
        left_out["whose deadline passed"] += missed
        left_out["of excluded or unfinished listeners"] += len(selection.given) - own - missed
    reasons = [f"{count(n, 'row')} {reason}" for reason, n in left_out.items() if n]
    return f"It used {count(used, 'row')}, and left out {joined(reasons, most=20) or 'none'}."
