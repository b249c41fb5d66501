"""Writes the report of a dataset."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from earmark_analysis.progress import Progress
from earmark_experiments.apps.stimuli.played import played_clip
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.datasets.dataset import Dataset
from earmark_experiments.services.datasets.rows import Rows, response_rows
from earmark_experiments.services.datasets.tables import as_frame
from earmark_experiments.services.reports.context import describe

if TYPE_CHECKING:
    from earmark_analysis.reports.report import Report


def write_report(
    dataset: Dataset,
    folder: Path,
    progress: Progress,
    audio_of: Study | None = None,
    show_early: Callable[[dict[str, Any]], None] | None = None,
) -> Rows:
    """Returns the table of answers that it rests on. Without `audio_of`, it holds no clips."""
    progress(0, "Reading the answers")
    report, table = analyzed(dataset)
    audio = partial(played_clip, audio_of) if audio_of else None
    report.write(folder, progress, audio, show_early=show_early)
    return table


def analyzed(dataset: Dataset) -> "tuple[Report, Rows]":
    """From the very table that is exported, so that `earmark analyze` gives the same numbers."""
    from earmark_analysis import analyze_study

    # A report gets passed around.
    dataset = dataset.without_ids()
    table = response_rows(dataset)
    table = Rows(table.columns, list(table.rows))
    return analyze_study(as_frame(table), describe(dataset)), table
