"""What `compare` and rounds take from preferences.

A win rate depends on the opponents, so only a pair's means the same in two evaluations.
"""

from collections.abc import Iterator

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.headline import Headline, headline_rows
from earmark_analysis.paradigms.measure import Measure
from earmark_analysis.paradigms.preference import pairs
from earmark_analysis.paradigms.preference.tables import SCORE, WON, PreferenceTables
from earmark_analysis.paradigms.preference.trials import both_sides

GRADE = "Mean grade"
#: A mean squared order of this much is that of a split of 65 to 35.
MOST_IMBALANCE = 0.09
MOST_WIDER = 3
#: Which side of a pair comes first goes by the alphabet, so an average over pairs means nothing.
DESCRIBED = {
    GRADE: Measure("the mean grade", "pair", "of {}", unit="points"),
    WON: Measure("the win rate", "pair", "of {}", whole=100),
}


def by_pair(preference: PreferenceTables) -> dict[str, pd.DataFrame]:
    if preference.trials.played.empty:
        return {}
    rows = preference.pair_estimates
    rows = pd.concat([rows, pairs.turned(rows)]).rename(
        columns={"first": "system", "second": "other"}
    )
    rows = _names(preference).merge(rows)
    columns = {GRADE: ["difference", "se", "df"], WON: ["percent_won", "percent_se", "percent_df"]}
    return {
        label: rows[["name", "n", *own]].set_axis(["name", "n", "estimate", "se", "df"], axis=1)
        for label, own in columns.items()
        if preference.graded or label == WON
    }


def headlines(preference: PreferenceTables) -> Iterator[Headline]:
    if (rates := preference.win_rates) is None:
        return
    # With one playing order, the figures may show only a leaning to one side.
    ranks = None if not preference.trials.confounded else 0
    if (scores := preference.scores) is not None and len(scores):
        for baseline, own in scores.groupby("baseline"):
            rows, merit = headline_rows(own, "system", "mean"), own.set_index("system")["mean"]
            merit = merit[merit.index.isin(preference.contenders.names)]
            label = f"{GRADE} against {baseline}"
            yield Headline(label, rows, "system", 2, merit.iloc[:ranks], against="a grade of 0")
        return
    merit = preference.contending_merits().iloc[:ranks]
    tests = preference.comparisons if preference.worth_ratios is None else preference.worth_ratios
    yield Headline(WON, headline_rows(rates, "system", "percent_won"), merit=merit, pairs=tests)


def check_grades(one: PreferenceTables, other: PreferenceTables, names: tuple[str, str]) -> None:
    """Where neither states its scale of grades, only one that is several times as wide shows."""
    stated = [side.options.highest_grade for side in (one, other)]
    widest = [side.options.highest_grade or float(side.leads.abs().max()) for side in (one, other)]
    most = min(filter(None, stated), default=MOST_WIDER * max(min(widest), 1))
    if one.graded and other.graded and max(widest) > most:
        raise InputError(
            "The two evaluations seem to have used different scales, so their grades cannot be "
            f"compared: {names[0]} has grades up to ±{widest[0]:g}, and {names[1]} up to "
            f"±{widest[1]:g}. Convert the grades of one to the scale of the other."
        )


def observations(preference: PreferenceTables) -> dict[str, pd.DataFrame]:
    trials, bias = preference.trials, preference.trials.choice_bias
    if trials.played.empty:
        return {}
    # Pairing knows nothing of the doubt about the side, so it is not offered where that counts.
    if bias.variance and (trials.pairs["order"] ** 2).mean() > MOST_IMBALANCE:
        return {}
    named = preference.answers.filter(["speaker"]).loc[trials.played.index]
    rows = both_sides(trials.evened.drop(columns="speaker", errors="ignore").join(named))
    rows = rows.merge(_names(preference))
    values = {GRADE: rows["lead"]} if preference.graded else {}
    sample = rows.filter(["name", "listener", "sentence", "speaker"])
    return {
        label: sample.assign(value=own)
        for label, own in (values | {WON: 100 * rows["won"]}).items()
    }


def _names(preference: PreferenceTables) -> pd.DataFrame:
    """Each pair's system, other and name. The side goes by the alphabet, as in any evaluation."""
    sides = both_sides(preference.trials.pairs)
    sides = sides[sides["system"] < sides["other"]].sort_values(["system", "other"])
    name = sides["system"] + " against " + sides["other"]
    if preference.trials.confounded:
        name += sides["order"].map({1: ", played first", -1: ", played second"})
    return sides[["system", "other"]].assign(name=name)


def standings(preference: PreferenceTables) -> dict[str, pd.DataFrame]:
    if preference.trials.played.empty:
        return {}
    scores = {SCORE: preference.estimates()} if preference.graded else {}
    scores[WON] = 100 * pairs.shares_won(preference.trials)
    return {
        label: own.rename_axis("name").reset_index(name="estimate") for label, own in scores.items()
    }
