"""A forecast from a pilot's preferences. Each pair is tested on its own answers."""

import numpy as np

from earmark_analysis.paradigms.preference.analysis import Preference
from earmark_analysis.power.forecast import Forecast
from earmark_analysis.power.mixed import mixed_forecast, require_variation
from earmark_analysis.power.thresholds import pairs_test, true_spread, variance_left
from earmark_analysis.statistics.mixed_model.fit import fit_mixed_model
from earmark_analysis.statistics.mixed_model.separate import MOST_IN_A_MODEL, sampled
from earmark_analysis.statistics.mixed_model.weights import plain_means


def preference_forecast(pilot: Preference, difference: float) -> Forecast:
    """`difference` is a mean grade, or for plain choices percentage points above 50."""
    # As in the analysis, a baseline's pairs are all seen from the other side.
    sides = pilot.sides
    order = sides.groupby("system")["other"].nunique().rank(method="first")
    trials = sides[sides["system"].map(order) < sides["other"].map(order)]
    pairs = trials["system"] + "\n" + trials["other"]
    outcomes = trials["lead"] if pilot.graded else 100 * trials["won"] - 50
    by_pair = outcomes.groupby(pairs)
    effects, spread = by_pair.mean(), by_pair.transform("std", ddof=0)
    table = sampled(trials, pairs).assign(answer=outcomes)
    if not pilot.graded and spread.any():
        # A pair near 100% varies little, so each is brought to the spread of an even one.
        even = 50 * float((trials["lead"] != 0).mean()) ** 0.5
        table["answer"] = even * (outcomes - pairs.map(effects)) / spread
        table = table[spread > 0]
    modeled = table["system"].drop_duplicates().head(MOST_IN_A_MODEL)
    model = fit_mixed_model(table[table["system"].isin(modeled)])
    require_variation(model, least_systems=1)
    variance = float(np.median(model.means.standard_error**2))
    weights = plain_means(model.response, model.system)
    loadings = [float(np.diag(weights.covariance(term)).mean()) for term in model.components.terms]
    test = pairs_test(true_spread(effects.to_numpy(), variance, lost=0), graded=pilot.graded)
    if not pilot.graded:
        variance *= variance_left(difference)
    return mixed_forecast(model, loadings, variance, model.means.df, pilot.answers, test)
