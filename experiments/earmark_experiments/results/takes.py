"""A study's recorded takes, as stimuli for another study or for a comparison of groups."""

import io
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from django.core.files.storage import default_storage

from earmark_analysis.tables.writing import csv_chunks
from earmark_experiments.results.collected import stored_results
from earmark_experiments.results.sittings import Results
from earmark_experiments.studies.files import fetch
from earmark_experiments.studies.models import Study

FOLDER, TABLE = "takes", "stimuli.csv"
_OWN = ("file", "role", "expected", "speaker", "text", "part", "position", "context", "analyzed")
_MEASURES = ("peak_db", "clipped", "silent", "retakes")


@dataclass(frozen=True)
class Take:
    #: Its name in storage. It is FLAC.
    stored: str
    #: Its name in the exported stimuli table.
    file: str
    #: `speaker`, `text` and more. Every take of a study has the same ones.
    attributes: dict[str, str]
    role: str
    #: False for practice, and for the takes of an excluded speaker.
    analyzed: bool


def records(study: Study) -> bool:
    return any(part.take_seconds() for part in study.protocol.parts)


def list_takes(study: Study) -> list[Take]:
    """The takes that count, speaker by speaker."""
    return [take for take in all_takes(study) if take.analyzed]


def all_takes(study: Study) -> list[Take]:
    return list(_takes(stored_results(study))) if records(study) else []


def _takes(results: Results) -> Iterator[Take]:
    parts = results.protocol.parts_by_name
    # The table travels with the audio, so it holds nothing that a speaker typed.
    typed = results.anonymized().hidden_attributes()
    asked = [name for part in parts.values() for name in part.listener_attributes()]
    taken = {*_OWN, *_MEASURES, "group", "seconds"}
    lines = {part.columns(())["line"] for part in parts.values() if part.take_seconds()}
    for sitting in results.sittings:
        about = {"group": sitting.group} if results.protocol.groups else {}
        about |= {
            f"listener_{name}".lower(): sitting.attributes.get(name, "")
            for name in asked
            if name not in typed
        }
        for response in sitting.responses():
            step, answer = response.step, response.answer
            if "stored" not in answer:
                continue
            ((cells, context),) = parts[step.part].rows(step.trial, answer)
            context = {name: value for name, value in context.items() if name not in lines}
            attributes = {
                "speaker": sitting.listener,
                "text": cells["line"],
                "part": step.part,
                "position": str(step.position),
                "context": cells["stimulus"],
                **{f"context_{n}" if n in taken else n: value for n, value in context.items()},
                **about,
                "seconds": str(answer["answer"]),
                **{name: str(answer[name]).lower() for name in _MEASURES},
            }
            file = f"{sitting.listener}/{step.part}-{step.position:05d}.flac"
            analyzed = sitting.is_analyzed(parts[step.part], response)
            yield Take(answer["stored"], file, attributes, step.trial.role, analyzed)


def _table(takes: Sequence[Take]) -> bytes:
    names = list(takes[0].attributes) if takes else ["speaker", "text"]
    rows = ([take.file, *take.attributes.values(), take.role, take.analyzed] for take in takes)
    return "".join(csv_chunks(["file", *names, "role", "analyzed"], rows)).encode()


def write_takes(study: Study, folder: Path) -> Path:
    """Every take, and their stimuli table, whose path it returns."""
    takes, folder = all_takes(study), folder / FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    for take in takes:
        fetch(take.stored, folder / take.file)
    (folder / TABLE).write_bytes(_table(takes))
    return folder / TABLE


class _Pipe(io.RawIOBase):
    """Holds what a zip file writes, until it is passed on."""

    def __init__(self) -> None:
        self.waiting: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.waiting.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        chunks, self.waiting = self.waiting, []
        return b"".join(chunks)


def zipped_takes(takes: Sequence[Take]) -> Iterator[bytes]:
    """What `write_takes` writes, as a zip file that is streamed take by take."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        archive.writestr(TABLE, _table(takes))
        for take in takes:
            with default_storage.open(take.stored) as source, archive.open(take.file, "w") as copy:
                shutil.copyfileobj(source, copy)
            yield pipe.drain()
    yield pipe.drain()
