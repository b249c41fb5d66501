"""Each file that a study can give, as a stream. Asking for one is logged."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from django.core.files.storage import default_storage
from django.http import Http404

from earmark_analysis.tables.writing import csv_chunks, for_excel
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.listening.comments import Comment, commented_answers, read_comments
from earmark_experiments.apps.results.archives import archive_names, read_member, read_members
from earmark_experiments.apps.results.freshness import fresh_findings
from earmark_experiments.apps.results.looks import looks_at, note_look, note_reading
from earmark_experiments.apps.results.models import EarlyFindings
from earmark_experiments.apps.stimuli.layout import Layout
from earmark_experiments.apps.studies.chunks import stored_chunks
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.datasets.tables import TABLES
from earmark_experiments.services.datasets.takes import all_takes, has_takes
from earmark_experiments.services.exports.streams import Members, zipped
from earmark_experiments.services.exports.study_zip import packed_study
from earmark_experiments.services.exports.takes import packed_takes
from earmark_experiments.services.reports.clips import RankedClip, clips_behind
from earmark_experiments.services.reports.outline import Outline, flat, read_outline
from earmark_experiments.services.reports.status import require_report

#: The name under which all of a report's files come together.
WHOLE = "report.zip"
#: The study file with its stimuli.
STUDY = "study.zip"
STIMULI = "stimuli.csv"
TAKES = "takes.zip"
COMMENTS = "comments.csv"
_OF_THE_REPORT = ("report.", "results.", "clips.", "tables/", "figures/")
_READ_THE_REPORT = "Exported the report, or files of it."
_WITHOUT_RESULTS = {
    STUDY,
    STIMULI,
    TAKES,
    COMMENTS,
    *(name for name in TABLES if "responses" not in name),
}


def raw_downloads(study: Study) -> list[str]:
    return [*TABLES, *[COMMENTS] * study.protocol.takes_comments, *[TAKES] * has_takes(study)]


class Export(NamedTuple):
    #: What to save it as. It names the study, so that downloads can be told apart.
    file_name: str
    chunks: Iterator[bytes]
    #: In bytes, where it is known beforehand.
    size: int | None = None
    #: What a zip holds. Read either these or `chunks`.
    members: Members | None = None

    @classmethod
    def zip_of(cls, file_name: str, members: Members) -> "Export":
        return cls(file_name, zipped(members), members=members)

    def for_excel(self) -> "Export":
        """With each CSV file as Excel needs it, within a zip too."""
        if self.members is not None:
            marked = (
                (name, for_excel(chunks) if name.endswith(".csv") else chunks)
                for name, chunks in self.members
            )
            return Export.zip_of(self.file_name, marked)
        if self.file_name.endswith(".csv"):
            return Export(self.file_name, for_excel(self.chunks))
        return self


def export_file(study: Study, name: str, by: str = "") -> Export:
    """A table of raw data, the study itself, or a file of its report, unless that is stale."""
    saved_as = _saved_as(study.slug, name)
    if name in TABLES and study.stimuli.exists():
        table = TABLES[name](stored_dataset(study))
        export = Export(saved_as, map(str.encode, csv_chunks(table.columns, table.rows)))
    elif name == COMMENTS and study.protocol.takes_comments:
        comments = read_comments(study, commented_answers(study).iterator(1000))
        rows = ([*one[:4], "|".join(one.clips), one.answer, one.comment] for one in comments)
        export = Export(saved_as, map(str.encode, csv_chunks(Comment._fields, rows)))
    elif name == STIMULI:
        layout = Layout.of(study)
        export = Export(saved_as, map(str.encode, csv_chunks(layout.columns, layout.rows())))
    elif name == TAKES and has_takes(study):
        export = Export.zip_of(saved_as, packed_takes(all_takes(study)))
    elif name == STUDY:
        export = Export.zip_of(f"{study.slug}.zip", packed_study(study))
    elif name.startswith(_OF_THE_REPORT):
        export = _from_archive(require_report(study).archive, name, saved_as)
    else:
        raise Http404
    log_export(study, name, by)
    return export


def _saved_as(prefix: str, name: str) -> str:
    """
    >>> _saved_as("accents", "tables/mos/scores.csv")
    'accents-mos-scores.csv'
    """
    return "-".join([prefix, *name.removeprefix("tables/").removeprefix("figures/").split("/")])


def export_run_file(run: Run, name: str, by: str) -> Export:
    if not run.archive:
        raise Http404
    own = [run.study] if run.study else []
    saved_as = _saved_as("-".join([*(study.slug for study in own), run.kind, str(run.pk)]), name)
    export = _from_archive(run.archive, name, saved_as)
    text, sources = f"Exported files of analysis {run.pk}.", run.answers_from.all()
    for study in {*own, *sources}:
        note_reading(study, text, by, is_look=study in sources)
    return export


def log_export(study: Study, name: str, by: str) -> None:
    if name in _WITHOUT_RESULTS:
        study.log(Event.Kind.EXPORTED, f"Exported {name}.", by)
    elif name.startswith(_OF_THE_REPORT):
        note_reading(study, _READ_THE_REPORT, by)
    else:
        note_look(study, Event.Kind.EXPORTED, f"Exported {name}.", by)


def view_report(study: Study, archive: str, by: str) -> Outline:
    """Its findings show the result, as the report's files do."""
    outline = read_outline(archive)
    if outline.pages:
        note_reading(study, _READ_THE_REPORT, by)
    return outline


def view_findings(study: Study, findings: EarlyFindings, by: str) -> Outline:
    """Before the rest of the report is there. It is the same reading of it."""
    note_reading(study, _READ_THE_REPORT, by)
    return Outline(json.loads(findings.pages), {})


def early_figure(study: Study, name: str, by: str) -> Export | None:
    """One that stands beside such findings, under the name that it will have in the report."""
    findings = fresh_findings(study)
    for block in flat(json.loads(findings.pages)["answer"]) if findings else ():
        if block["kind"] == "figure" and block["file"] == name:
            log_export(study, name, by)
            return Export(_saved_as(study.slug, name), iter([block["svg"].encode()]))
    return None


def view_clips(study: Study, part: str, result: str, by: str) -> list[RankedClip]:
    """The clips behind a result of the report. Their scores show the result too."""
    clips = clips_behind(require_report(study).archive, part, result)
    if not looks_at(study).pending:
        note_look(study, Event.Kind.VIEWED, "Viewed the clips behind the results.", by)
    return clips


def _from_archive(archive: str, name: str, saved_as: str) -> Export:
    if name == WHOLE:
        size = default_storage.size(archive)
        return Export(saved_as, stored_chunks(archive), size, read_members(archive))
    if name not in archive_names(archive):
        raise Http404
    return Export(saved_as, read_member(archive, name))
