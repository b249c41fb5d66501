"""A study as its study file and stimuli, for a zip that loads or uploads again."""

from collections.abc import Iterable

from earmark_analysis.tables.writing import csv_chunks
from earmark_experiments.apps.stimuli.layout import Layout
from earmark_experiments.apps.studies.chunks import stored_chunks
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.exports.streams import Members
from earmark_experiments.services.studies.as_file import StudyFileWriter


def packed_study(study: Study) -> Members:
    layout = Layout.of(study)
    writer = StudyFileWriter(layout)
    files: dict[str, Iterable[bytes]] = {
        "study.yaml": [writer.text(study.protocol).encode()],
        layout.table: map(str.encode, csv_chunks(layout.columns, layout.rows())),
        **{name: [text.encode()] for name, text in writer.tables.items()},
        **{layout.path(clip): stored_chunks(clip.source) for clip in layout.clips},
    }
    return files.items()
