"""A forecast from a pilot's ratings, by the mixed model that will analyze the study."""

from earmark_analysis.paradigms.rating.tables import RatingTables
from earmark_analysis.paradigms.systems.power import systems_forecast
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.power.forecast import Forecast
from earmark_analysis.statistics.power.typical import USUAL_VARIANCES, Typical

TYPICAL = Typical(
    USUAL_VARIANCES,
    "from five-point naturalness ratings in the Voice Conversion Challenge 2020",
    seconds=6,
    designs={"latin-square": True, "every": False},
)


def rating_forecast(pilot: RatingTables, model: MixedModel) -> Forecast:
    """The noise is that of `model`, which may leave out some of the pilot's systems."""
    return systems_forecast(pilot, model, pilot.estimates())
