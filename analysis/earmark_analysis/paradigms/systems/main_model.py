"""What an analysis declares if its main results come from one linear mixed model."""

from typing import NamedTuple, Protocol, runtime_checkable

import pandas as pd

from earmark_analysis.statistics.mixed_model.fit import MixedModel


class MainModel(NamedTuple):
    #: The label of its measure, among those of `measures`.
    measure: str
    model: MixedModel
    #: A row for each of the model's answers, with the roles that name its terms.
    design: pd.DataFrame


@runtime_checkable
class Modeled(Protocol):
    """Its report comes with `analysis.R`, and `compare` places systems that one side lacks."""

    def main_model(self) -> MainModel: ...
