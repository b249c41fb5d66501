"""One part's answers with its own analysis options. Whatever is made from a part starts here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.services.datasets.dataset import Dataset, ListenerRecord
from earmark_experiments.services.datasets.rows import Rows, response_rows
from earmark_experiments.services.datasets.tables import as_frame

if TYPE_CHECKING:
    import pandas as pd

    from earmark_analysis.reports.parts import PartAnalysis


@dataclass(frozen=True)
class StoredPart:
    study: str
    name: str
    paradigm: str
    #: What any analysis of `frame` must be given, to agree with the study's own report.
    options: dict[str, Any]
    columns: list[str]
    #: Its rows of responses.csv, analyzed or not.
    rows: list[list[Any]]
    #: What is known of the listeners, by name.
    records: Mapping[str, ListenerRecord]

    def frame(self) -> "pd.DataFrame":
        """With what became of each listener, which the rows alone do not tell."""
        from earmark_analysis.answers.selection import OUTCOME

        if not self.rows:
            raise InputError(f"Nobody has answered part {self.name} of {self.study}.")
        frame = as_frame(Rows(self.columns, self.rows))
        records = self.records.items()
        frame[OUTCOME] = frame["listener"].map({name: str(one.outcome) for name, one in records})
        frame["reason"] = frame["listener"].map({name: one.reason for name, one in records})
        return frame

    def analyzed_rounds(self) -> set[int]:
        return {row["round"] for row in self.counted()}

    def of_round(self, number: int) -> "StoredPart":
        column, listener = self.columns.index("round"), self.columns.index("listener")
        rows = [row for row in self.rows if row[column] == number]
        if not rows:
            raise InputError(f"Nobody has answered round {number} of {self.study}.")
        # An analysis refuses to exclude someone whom it does not know.
        present = {row[listener] for row in rows}
        excluded = [name for name in self.excluded if name in present]
        return replace(self, rows=rows, options=self.options | {"exclude": excluded})

    def analysis(self) -> "PartAnalysis":
        from earmark_analysis.reports.analysis import load_part

        return load_part(self.frame(), self.paradigm, self.name, self.options)

    @property
    def excluded(self) -> tuple[str, ...]:
        """The listeners whom its options leave out."""
        from earmark_analysis.paradigms.options import Options

        return Options.checked({"exclude": self.options.get("exclude", ())}).exclude

    def counted(self) -> Iterator[dict[str, Any]]:
        """The answers that its results rest on, as they were stored."""
        excluded = self.excluded
        for values in self.rows:
            row = dict(zip(self.columns, values, strict=True))
            if row["analyzed"] and not row.get("missed") and row["listener"] not in excluded:
                yield row


def read_part(dataset: Dataset, name: str, responses: Rows | None = None) -> StoredPart:
    """Give the dataset's `responses` if they have already been made."""
    part, table = dataset.protocol.parts_by_name[name], responses or response_rows(dataset)
    options = dataset.analysis_options(part) if isinstance(part, ListeningPart) else {}
    column = table.columns.index("part")
    rows = [row for row in table.rows if row[column] == name]
    records = {record.listener: record for record in dataset.records}
    slug = dataset.protocol.slug
    return StoredPart(slug, name, part.paradigm, options, table.columns, rows, records)
