"""The power and the expected listeners of a test that may stop early."""

import math

import numpy as np
import scipy
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from earmark_analysis.scoring.shares import LOOKS, next_share
from earmark_analysis.statistics.power.forecast import Forecast, Size
from earmark_analysis.statistics.spending import boundaries, chances_of_going_on


class StoppingForecast:
    """For a test of at most `size`, planned for `difference`, with a look after each quarter."""

    def __init__(self, forecast: Forecast, difference: float, size: Size) -> None:
        most = size.listeners
        #: The listeners at each look, by its share. A look that would add nothing is not counted.
        self.looks: dict[float, int] = {}
        error, df = forecast.error_and_df(size)
        quarters = {max(2, math.ceil(most * look / LOOKS)) for look in range(1, LOOKS)}
        for so_far in sorted(quarters - {most}):
            share = (error / forecast.error_and_df(Size(so_far, size.sentences))[0]) ** 2
            done = so_far / most
            self.looks.setdefault(next_share([*self.looks], (1 - share) / (1 - done), done), so_far)
        self.looks[1] = most
        sizes = (Size(listeners, size.sentences) for listeners in self.looks.values())
        self._errors, self._df = np.transpose([forecast.error_and_df(one) for one in sizes])
        # The looks share out the level that is left after the fixed test's correction.
        wider = forecast.test.widening(difference)
        level = 2 * stdtr(df, -forecast.test.critical(difference, error, df) / wider)
        self._critical = -wider * stdtrit(self._df, ndtr(-boundaries([*self.looks], level)))

    def power_and_listeners(self, difference: float) -> tuple[float, float]:
        """The chance of showing this true difference, and the mean number of listeners taken."""
        shift = np.minimum(difference / self._errors, 1000)
        alone = scipy.stats.nct.sf(self._critical, self._df, shift)
        # Each look's t is taken as the z that crosses as often.
        going_on = chances_of_going_on([*self.looks], -ndtri(alone))
        added = np.diff([0, *self.looks.values()])
        return float(1 - going_on[-1]), float(added @ [1, *going_on[:-1]])
