"""A dataset's tables, as files or as a data frame."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from earmark_analysis.tables.writing import cell_texts, in_columns, write_csv
from earmark_experiments.services.datasets.anonymous import anonymized
from earmark_experiments.services.datasets.dataset import Dataset
from earmark_experiments.services.datasets.payments import consent_rows, payment_rows
from earmark_experiments.services.datasets.rows import Rows, listener_rows, response_rows

if TYPE_CHECKING:
    import pandas as pd

_ANSWERS = {"responses.csv": response_rows, "listeners.csv": listener_rows}
_RECORDS = {"payments.csv": payment_rows, "consents.csv": consent_rows}
#: Every table that can be downloaded, by its file's name.
TABLES: dict[str, Callable[[Dataset], Rows]] = {
    **_ANSWERS,
    "anonymous-responses.csv": lambda dataset: response_rows(anonymized(dataset)),
    "anonymous-listeners.csv": lambda dataset: listener_rows(anonymized(dataset)),
    **_RECORDS,
}


def table_names(*, named: bool) -> list[str]:
    """With records of payment and consent, if listeners are real and named."""
    return [*_ANSWERS, *(_RECORDS if named else ())]


def write_answers(dataset: Dataset, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in table_names(named=not (dataset.anonymous or dataset.simulated)):
        table = TABLES[name](dataset)
        write_csv(folder / name, table.columns, table.rows)


def as_frame(table: Rows) -> "pd.DataFrame":
    import pandas as pd

    texts: dict[str, list[str]] = {name: [] for name in table.columns}
    for batch in in_columns(table.rows):
        for column, cells in zip(texts.values(), batch, strict=True):
            column += cell_texts(cells)
    return pd.DataFrame(texts, dtype=str)
