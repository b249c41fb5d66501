"""A study's takes with their stimuli table, as files or as a zip."""

from collections.abc import Sequence
from pathlib import Path

from earmark_experiments.apps.studies.chunks import stored_chunks
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.apps.studies.storage import fetch
from earmark_experiments.services.datasets.takes import Take, all_takes, takes_table
from earmark_experiments.services.exports.streams import Members

FOLDER, TABLE = "takes", "stimuli.csv"


def write_takes(study: Study, folder: Path) -> Path:
    """Every take, and their stimuli table, whose path it returns."""
    takes, folder = all_takes(study), folder / FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    for take in takes:
        fetch(take.stored, folder / take.file)
    (folder / TABLE).write_bytes(takes_table(takes))
    return folder / TABLE


def packed_takes(takes: Sequence[Take]) -> Members:
    """What `write_takes` writes, for a zip."""
    return [
        (TABLE, [takes_table(takes)]),
        *((one.file, stored_chunks(one.stored)) for one in takes),
    ]
