"""The one way to a public folder, for the command, the admin and the API."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from django.template.loader import render_to_string

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_analysis.reports.report import Report
from earmark_analysis.tables.writing import write_csv
from earmark_experiments.apps.results.looks import note_look
from earmark_experiments.apps.stimuli.layout import Layout
from earmark_experiments.apps.stimuli.played import played_clip
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.apps.studies.storage import fetch, scratch_folder
from earmark_experiments.protocol.paradigms.capabilities import RecordsTakes, TakesText
from earmark_experiments.services.datasets.anonymous import anonymized
from earmark_experiments.services.datasets.dataset import Dataset
from earmark_experiments.services.datasets.rows import Rows, listener_rows, response_rows
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.datasets.takes import Take, takes_of, takes_table
from earmark_experiments.services.publishing.choice import Choice
from earmark_experiments.services.publishing.codebook import codebook
from earmark_experiments.services.publishing.redaction import public_protocol
from earmark_experiments.services.publishing.samples import Grid, part_grids, takes_grid
from earmark_experiments.services.publishing.typed_answers import (
    with_text_masked,
)
from earmark_experiments.services.reports.writing import analyzed
from earmark_experiments.services.screening import screen_finishers
from earmark_experiments.services.studies.as_file import StudyFileWriter

STIMULI, SAMPLES, TAKES = "stimuli/", "samples/", "takes/"


class Published(NamedTuple):
    clips: int
    all_clips: int
    takes: int

    def __str__(self) -> str:
        takes = f"{self.takes:,}" if self.takes else "none"
        return (
            f"It holds {self.clips:,} of the study's {self.all_clips:,} clips, "
            f"and {takes} of the recordings that its listeners made."
        )


def publish(
    study: Study, folder: Path, choice: Choice, progress: Progress, by: str = ""
) -> Published:
    choice.check(study)
    if folder.exists() and any(folder.iterdir()):
        raise InputError(
            f"{folder} is not empty, and what it holds would be published too. Choose a new folder."
        )
    reader = screen_finishers(study)
    progress(0, "Reading the answers")
    named = stored_dataset(study, reader)
    dataset = anonymized(named, choice.without_questions).in_memory()
    dataset = replace(dataset, protocol=public_protocol(named, dataset))
    # Nothing reaches the folder until all of it has been made.
    with scratch_folder() as scratch:
        published = _write(study, dataset, choice, scratch / "public", progress)
        shutil.copytree(scratch / "public", folder, dirs_exist_ok=True)
    note_look(study, Event.Kind.EXPORTED, f"Made a folder to publish. {published}", by)
    return published


def _write(
    study: Study, dataset: Dataset, choice: Choice, folder: Path, progress: Progress
) -> Published:
    report, _ = analyzed(dataset)
    _require_results(report, dataset)
    layout, public = Layout.of(study), choice.public(dataset.stimuli)
    (report if choice.transcripts else report.without_quotations()).write(
        folder, progress, lambda file: played_clip(study, file) if file in public else None
    )
    _write_answers(dataset, folder, masked=not choice.transcripts)

    progress(1, "Copying the clips")
    _write_study(layout, dataset, public, folder)
    takes = [take for take in takes_of(dataset) if take.analyzed] if choice.takes else []
    for take in takes:
        fetch(take.stored, folder / TAKES / take.file)
    if takes:
        (folder / TAKES / "stimuli.csv").write_bytes(takes_table(takes))

    published = Published(len(public), len(dataset.stimuli), len(takes))
    page = {
        "title": report.document().title,
        "language": dataset.protocol.language,
        "simulated": dataset.simulated,
        "published": published,
        "table": STIMULI + layout.table,
        "masked": bool(dataset.protocol.parts_with(TakesText)) and not choice.transcripts,
        "parts": list(_parts(layout, dataset, report, public, takes, folder)),
    }
    (folder / "index.html").write_text(render_to_string("published/index.html", page), "utf-8")
    return published


def _require_results(report: Report, dataset: Dataset) -> None:
    if failures := report.failures:
        part, cause = next(iter(failures.items()))
        raise InputError(f"Part '{part}' would have no results. {cause}")
    if not any(part.analyses for part in report.parts.values()):
        raise InputError(f"'{dataset.protocol.slug}' has no analyzed answers to publish.")


def _write_answers(dataset: Dataset, folder: Path, *, masked: bool) -> None:
    responses = response_rows(with_text_masked(dataset) if masked else dataset)
    made = {"responses.csv": responses, "listeners.csv": listener_rows(dataset)}
    tables = {name: Rows(table.columns, list(table.rows)) for name, table in made.items()}
    for name, table in (
        tables | {"codebook.csv": codebook(dataset, tables, masked=masked)}
    ).items():
        write_csv(folder / name, table.columns, table.rows)


def _write_study(layout: Layout, dataset: Dataset, public: set[str], folder: Path) -> None:
    """With the researcher's own files, so that it loads again where all of them are public."""
    writer = StudyFileWriter(layout, STIMULI)
    (folder / "study.yaml").write_text(writer.text(dataset.protocol), "utf-8")
    (folder / STIMULI / layout.table).parent.mkdir(parents=True)
    write_csv(folder / STIMULI / layout.table, layout.columns, layout.rows())
    for name, text in writer.tables.items():
        (folder / STIMULI / name).write_bytes(text.encode())
    for clip in layout.clips:
        if clip.file in public:
            fetch(clip.source, folder / STIMULI / layout.path(clip))


def _parts(
    layout: Layout,
    dataset: Dataset,
    report: Report,
    public: set[str],
    takes: Sequence[Take],
    folder: Path,
) -> Iterator[Mapping[str, Any]]:
    """For the page. It plays the clips as listeners heard them, which are copied here."""
    clips = {clip.file: clip for clip in dataset.stimuli if clip.file in public}
    stored = {clip.file: (n, clip.audio) for n, clip in enumerate(layout.clips, start=1)}

    def sample(file: str) -> str:
        # Numbered, since a file's own name may mean something else in a link.
        number, audio = stored[file]
        fetch(audio, folder / (link := f"{SAMPLES}{number:04d}.flac"))
        return link

    def linked(grid: Grid) -> Grid:
        rows = [row._replace(files=[f and sample(f) for f in row.files]) for row in grid.rows]
        return replace(grid, rows=rows)

    seed = dataset.protocol.seed
    for name, results in report.parts.items():
        part = dataset.protocol.listening_parts[name]
        if isinstance(part, RecordsTakes):
            own = [replace(t, file=TAKES + t.file) for t in takes if t.attributes["part"] == name]
            grids = [takes_grid(own, seed)] if own else []
        else:
            grids = list(map(linked, part_grids(part, results, clips, seed)))
        if grids:
            listeners = results.analyzed_listeners
            yield {"name": name, "question": part.question, "listeners": listeners, "grids": grids}
