"""A forecast from a pilot's ratings, by the mixed model that will analyze the study."""

import numpy as np

from earmark_analysis.paradigms.mushra import Mushra
from earmark_analysis.paradigms.rating.analysis import Rating
from earmark_analysis.power.forecast import Forecast
from earmark_analysis.power.mixed import mixed_forecast, require_variation
from earmark_analysis.power.thresholds import all_pairs_test, true_spread
from earmark_analysis.statistics.mixed_model.spread import contrast
from earmark_analysis.statistics.mixed_model.weights import adjusted_means

_ENDS_OF_THE_SCALE = r"(?i)ref|reference|anchor.*"


def rating_forecast(pilot: Rating) -> Forecast:
    model = (_without_ends(pilot) if isinstance(pilot, Mushra) else pilot).model
    require_variation(model, least_systems=2)
    first, second = np.triu_indices(len(model.names), 1)
    usual = model.differences(first, second)
    variance = float(np.median(usual.standard_error**2))
    weights = adjusted_means(
        model.response, model.system, model.sampled["listener"], model.components
    )
    terms = model.components.terms
    loadings = [float(contrast(weights.covariance(term), (first, second)).mean()) for term in terms]
    means = pilot.estimates().to_numpy()
    test = all_pairs_test(true_spread(means - means.mean(), variance / 2, lost=1))
    return mixed_forecast(model, loadings, variance, usual.df, pilot.answers, test)


def _without_ends(pilot: Mushra) -> Rating:
    """The reference and anchors count in the correction, but their noise is unlike a system's."""
    answers, systems = pilot.answers, pilot.answers["system"]
    ends = systems.str.fullmatch(_ENDS_OF_THE_SCALE) | (systems == pilot.options.reference)
    if pilot.has("hidden_reference"):
        ends |= answers["hidden_reference"].str.casefold() == "true"
    return pilot.on(answers[~ends]) if systems[~ends].nunique() > 1 else pilot
