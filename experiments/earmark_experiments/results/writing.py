"""Writes results as files."""

from pathlib import Path

from earmark_analysis.tables.writing import write_csv
from earmark_experiments.results.describing import describe
from earmark_experiments.results.rows import listener_rows, response_rows
from earmark_experiments.results.sittings import Results
from earmark_experiments.vocabulary.progress import Progress

TABLES = {"responses.csv": response_rows, "listeners.csv": listener_rows}


def write_answers(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows_of in TABLES.items():
        table = rows_of(results)
        write_csv(folder / name, table.columns, table.rows)


def write_report(results: Results, folder: Path, progress: Progress) -> None:
    """From the very table that is exported, so that `earmark analyze` gives the same numbers."""
    import pandas as pd

    from earmark_analysis import analyze_study

    progress(0, "Reading the answers")
    table = response_rows(results)
    text = [[_as_text(cell) for cell in row] for row in table.rows]
    responses = pd.DataFrame(text, columns=table.columns, dtype=str)
    analyze_study(responses, describe(results)).write(folder, progress)


def _as_text(cell: object) -> str:
    return "" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)
