"""A study's recorded takes, as stimuli for another study or for a comparison of groups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from earmark_analysis.tables.writing import csv_chunks
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.paradigms.capabilities import RecordsTakes
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.services.datasets.dataset import Dataset
from earmark_experiments.services.datasets.stored import stored_dataset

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


def has_takes(study: Study) -> bool:
    return bool(study.protocol.parts_with(RecordsTakes))


def is_take(clip: Stimulus) -> bool:
    """Whether a stimulus came from another study's table of takes, as its columns tell."""
    return all(clip[name] for name in ("clipped", "silent", "retakes"))


def takes_table(takes: Sequence[Take]) -> bytes:
    names = list(takes[0].attributes) if takes else ["speaker", "text"]
    rows = ([take.file, *take.attributes.values(), take.role, take.analyzed] for take in takes)
    return "".join(csv_chunks(["file", *names, "role", "analyzed"], rows)).encode()


def list_takes(study: Study) -> list[Take]:
    """The takes that count, speaker by speaker."""
    return [take for take in all_takes(study) if take.analyzed]


def all_takes(study: Study) -> list[Take]:
    return list(takes_of(stored_dataset(study))) if has_takes(study) else []


def takes_of(dataset: Dataset) -> Iterator[Take]:
    parts = dataset.protocol.parts_by_name
    # The table travels with the audio, so it holds nothing that a speaker typed.
    typed = dataset.without_ids().hidden_attributes()
    asked = dataset.protocol.listener_attributes()
    taken = {*_OWN, *_MEASURES, "group", "seconds"}
    lines = {part.columns(())["line"] for part in parts.values() if isinstance(part, RecordsTakes)}
    for record in dataset.records:
        about = {"group": record.group} if dataset.protocol.groups else {}
        about |= {
            f"listener_{name}".lower(): record.attributes.get(name, "")
            for name in asked
            if name not in typed
        }
        for response in record.responses():
            step, answer = response.step, response.answer
            if "stored" not in answer:
                continue
            ((cells, context),) = parts[step.part].rows(step.trial, answer)
            context = {name: value for name, value in context.items() if name not in lines}
            attributes = {
                "speaker": record.listener,
                "text": cells["line"],
                "part": step.part,
                "position": str(step.position),
                "context": cells["stimulus"],
                **{f"context_{n}" if n in taken else n: value for n, value in context.items()},
                **about,
                "seconds": str(answer["answer"]),
                **{name: str(answer[name]).lower() for name in _MEASURES},
            }
            file = f"{record.listener}/{step.part}-{step.position:05d}.flac"
            analyzed = record.is_analyzed(parts[step.part], response)
            yield Take(answer["stored"], file, attributes, step.trial.role, analyzed)
