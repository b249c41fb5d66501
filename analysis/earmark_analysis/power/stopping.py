"""What a forecast means for a study that may stop early."""

from collections.abc import Iterator
from itertools import product

import pandas as pd

from earmark_analysis.document.blocks import Section, TableBlock
from earmark_analysis.paradigms.base import Topic, table
from earmark_analysis.power.results import Power, as_percent
from earmark_analysis.statistics.power.forecast import Size
from earmark_analysis.statistics.power.stopping import StoppingForecast


class Stopping(Topic):
    def __init__(self, fixed: Power) -> None:
        self.fixed, self.difference = fixed, fixed.question.difference

    def _row(self, size: Size) -> dict[str, float]:
        forecast = StoppingForecast(self.fixed.forecast, self.difference, size)
        power, expected = forecast.power_and_listeners(self.difference)
        _, if_twice = forecast.power_and_listeners(2 * self.difference)
        figures = {"power": power, "expected_listeners": expected, "if_twice_as_large": if_twice}
        return size._asdict() | figures

    @table
    def stopping(self) -> pd.DataFrame:
        sizes = product(self.fixed.sentences, self.fixed.listeners)
        return pd.DataFrame(self._row(Size(listeners, sentences)) for sentences, listeners in sizes)

    def findings(self) -> Iterator[str]:
        size = self.fixed.start
        row = self._row(size)
        yield (
            f"If the study may stop early, with at most {size.listeners:,} listeners and "
            f"{self.fixed.so_many(size.sentences)}, the chance of finding a difference of "
            f"{self.difference:g} is {as_percent(row['power'])}. It then takes "
            f"{row['expected_listeners']:,.0f} listeners on average, and "
            f"{row['if_twice_as_large']:,.0f} if the difference is twice as large."
        )

    def methods(self) -> Iterator[str]:
        yield (
            "Stopping early is forecast for one comparison, with a look after each quarter of the "
            "listeners. Rounding up to whole sets, and waiting for other planned comparisons, make "
            "a study longer. A margin can make it shorter."
        )

    def sections(self) -> Iterator[Section]:
        caption = (
            "Power if the study may stop early, by the most listeners that it takes. The last two "
            f"columns give how many it takes on average, for a difference of {self.difference:g} "
            f"and of {2 * self.difference:g}."
        )
        yield Section("Stopping early", [TableBlock(self.stopping, caption, "stopping")])
