"""A forecast for a pair of systems, by the mixed model that will analyze the study."""

from typing import Any

import numpy as np
import pandas as pd

from earmark_analysis.paradigms.base import Analysis
from earmark_analysis.scoring.planned_pairs import read_pair
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.power.forecast import Forecast
from earmark_analysis.statistics.power.mixed import mixed_forecast, require_variation
from earmark_analysis.statistics.power.thresholds import all_pairs_test, true_spread


def systems_forecast(
    pilot: Analysis[Any], model: MixedModel, means: "pd.Series[float]"
) -> Forecast:
    """`means` are those of all of the pilot's systems, of which `model` may leave some out."""
    require_variation(model, least_systems=2)
    first, second = np.triu_indices(len(model.names), 1)
    names = set(model.names)
    planned = (read_pair(text, names) for text in pilot.options.planned)
    # A group or a round may have heard none of them.
    if pairs := [pair for pair in planned if names.issuperset(pair)]:
        first, second = np.array([model.names.get_indexer(pd.Index(pair)) for pair in pairs]).T
    usual = model.differences(first, second)
    variance = float(np.median(usual.standard_error**2))
    loadings = model.pair_loadings.tolist()
    test = all_pairs_test(true_spread(np.asarray(means - means.mean()), variance / 2, lost=1))
    return mixed_forecast(model, loadings, variance, usual.df, pilot.answers, test)
