"""The sentences with which a report begins: the layout, the columns, and the rows that counted."""

from collections import Counter
from collections.abc import Iterator, Sequence

from earmark_analysis.document.wording import count, joined
from earmark_analysis.reports.parts import PartAnalysis


def what_was_read(part: PartAnalysis) -> list[str]:
    return [*part.sheet.told, *_columns(part), rows_used([part]), *_extent(part)]


def _columns(part: PartAnalysis) -> Iterator[str]:
    headers, answers = part.whole.origin.headers, part.whole.answers
    roles = dict.fromkeys([*(role.name for role in part.whole.roles), "group"])
    filled = {role: headers[role] for role in roles if role in headers and role in answers}
    if other := [f"{role} from “{own}”" for role, own in filled.items() if own.casefold() != role]:
        yield f"It took the {joined(other, most=20)}."
    if same := [role for role, own in filled.items() if own.casefold() == role]:
        which = "role of that name" if len(same) == 1 else "roles of those names"
        yield f"The column{'s' * (len(same) > 1)} {joined(same, most=20)} filled the {which}."


def _extent(part: PartAnalysis) -> Iterator[str]:
    """A code that passed for a rating, or a file that passed for a listener, shows here."""
    answers = part.whole.answers
    if len(answers) and "listener" in answers:
        span = ""
        if "answer" in answers and answers["answer"].dtype.kind == "f":
            span = f", and run from {answers['answer'].min():g} to {answers['answer'].max():g}"
        yield f"The answers are from {count(part.analyzed_listeners, 'listener')}{span}."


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
