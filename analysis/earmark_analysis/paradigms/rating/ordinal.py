"""The ordinal model of ratings."""

from functools import cached_property

import numpy as np
import pandas as pd

from earmark_analysis.paradigms.rating.tables import RatingTables
from earmark_analysis.paradigms.systems.ordinal import Ordinal, OrdinalDesign
from earmark_analysis.statistics.cumulative_link.categories import Categories
from earmark_analysis.statistics.mixed_model.terms import indicators

SCREENED = (
    "The ordinal model has only the listeners who passed the screening, which favors the hidden "
    "reference. For a system that is close to the reference, go by the tests of the means."
)


class OrdinalRatings(Ordinal):
    odds = "the odds ratio of a higher rating for {} than for {}"

    def __init__(self, rating: RatingTables) -> None:
        super().__init__(rating)
        self.rating = rating

    @cached_property
    def design(self) -> OrdinalDesign:
        model = self.rating.model
        first, second = (
            np.eye(len(model.names))[model.names.get_indexer(pd.Index(self.comparisons[side]))]
            for side in ("first", "second")
        )
        return OrdinalDesign(
            model,
            Categories.of(model.response),
            indicators([model.system]),
            first - second,
            "flexible thresholds, a fixed effect of system",
            cautions=[SCREENED] * bool(len(self.rating.screened_out)),
        )
