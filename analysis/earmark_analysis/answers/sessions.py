"""A listener whose whole session comes again, with no time or number that shows it to be a copy."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from earmark_analysis.answers.selection import tested
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.document.wording import joined
from earmark_analysis.errors import Cure

#: So many answers must come again. Where everyone repeats trials, a few may do so by chance.
FEWEST_COPIED, FEWEST_AMONG_REPEATS = 2, 8


def without_second_sessions(sheet: Sheet, roles: Sequence[str], copies: str | None) -> Sheet:
    """The columns `roles` tell one listener's trial. Unless `copies` says, a copy is refused."""
    if "listener" not in roles or copies == "keep" or not (rows := tested(sheet)).any():
        return sheet
    cells = sheet.cells if rows.all() else sheet.cells[rows]
    # As numbers, these are compared in half the time.
    keys = pd.DataFrame({r: pd.factorize(np.asarray(cells[r]))[0] for r in roles}, cells.index)
    if not (again := keys.duplicated()).any():
        return sheet
    listeners, answers = keys["listener"], cells["answer"]
    trials = answers.groupby([keys[role] for role in roles], sort=False)
    # How often each listener answered a trial, on average.
    times = 1 / (~again).groupby(listeners).mean()
    usual = round(float(times.quantile(0.5, interpolation="lower")), 6)
    if usual == 2 and (trials.shift() == answers)[again].all():
        if copies is None:
            drop = Cure("If the rows were saved twice", "copies", ("drop",))
            return sheet.telling(f"Trials come twice with the same answer, and both count. {drop}")
        usual = 1
    if usual % 1 or round(times.max(), 6) < 2 * usual:
        return sheet

    def throughout(holds: "pd.Series[bool]") -> "pd.Series[bool]":
        return holds.groupby(listeners).transform("all")

    earlier = trials.shift(int(usual))
    further, doubled = earlier.notna(), throughout(trials.transform("size") >= 2 * usual)
    fewest = FEWEST_COPIED if usual == 1 else FEWEST_AMONG_REPEATS
    enough = further.groupby(listeners).transform("sum") >= fewest
    copied = doubled & enough & throughout(~further | (earlier == answers))
    if copied.any() and copies is None:
        raise sheet.origin.error(
            cells["listener"][copied & further],
            "{} goes through every trial again and gives the same answers, unlike most listeners.",
            Cure("If that session was saved twice", "copies", ("drop",)),
            Cure("If the trials were really repeated", "copies", ("keep",)),
        )
    if usual == 1 and len(names := cells["listener"][doubled & ~copied].unique()):
        sheet = sheet.telling(
            f"{joined(names)} answered every trial more than once, and most listeners did not. "
            "All those answers count, so check that each name is one person with one session."
        )
    dropped = (copied & further).reindex(sheet.cells.index, fill_value=False)
    return sheet.without(dropped, "of sessions that were saved twice")
