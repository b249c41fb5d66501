"""One look at the planned comparisons of a test that may stop early."""

from typing import Any

import numpy as np
import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.base import Analysis
from earmark_analysis.reports.parts import PartAnalysis, Slice
from earmark_analysis.reports.planned import UNDECIDED, Planned
from earmark_analysis.scoring.shares import next_share


def look_at(
    part: PartAnalysis, earlier: tuple[float, ...], done: float
) -> tuple[float, pd.DataFrame]:
    """The look's share of the information, and the rows of `planned` that allow for it.

    `done` is the fraction of the listeners who have answered, and `earlier` holds the shares of
    the looks before. The rows also have `label`, for their group or scale, and `settled`.
    """
    analyses = [analysis for _, analysis in part.analyses]
    share = next_share([one for one in earlier if one < 1], shrinking(analyses), done)
    looks = earlier if share < 1 and share in earlier else (*earlier, share)
    rows = pd.concat(
        Planned(one.with_options(looks=looks)).planned.assign(label=Slice(keys, one).label)
        for keys, one in part.analyses
    )
    # A group that does not hear both of a pair leaves that comparison to the groups that do.
    made = rows["difference"].notna()
    elsewhere = made.groupby([rows["first"], rows["second"]]).transform("any")
    return share, rows.assign(settled=rows["verdict"] != UNDECIDED)[made | ~elsewhere]


def shrinking(analyses: list[Analysis[Any]]) -> float:
    """The fraction of a planned difference's variance that more listeners would shrink.

    That is its variance as if each listener had heard sentences of their own. Where their lists do
    differ, it comes out a little high, so that early looks spend less than they might.
    """
    fractions = []
    for analysis in analyses:
        answers = analysis.answers.drop(columns=["speaker", "stimulus"], errors="ignore")
        own = answers.groupby(["listener", answers.get("sentence", answers.index)]).ngroup()
        alone = analysis.on(answers.assign(sentence=own.astype(str)))
        se = Planned(analysis).tested()["se"].dropna()
        # A handful of answers may allow the one fit and not the other.
        fractions += list((Planned(alone).tested()["se"][se.index] / se).fillna(1) ** 2)
    if not fractions:
        raise InputError("The answers so far allow no test of the planned comparisons.")
    return float(np.mean(np.minimum(fractions, 1)))
