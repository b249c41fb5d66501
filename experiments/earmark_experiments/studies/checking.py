"""Reads a study file with its stimuli, and checks that it can run. Needs no database."""

from dataclasses import dataclass
from pathlib import Path

from earmark_analysis.errors import InputError
from earmark_experiments.planning.plan import Plan
from earmark_experiments.protocol.stimuli_table import find_stimuli
from earmark_experiments.protocol.study import Protocol
from earmark_experiments.protocol.study_file import line_of, read_protocol
from earmark_experiments.rounds.cascade import checked_plan
from earmark_experiments.stimuli.sources import Sources, inspect_sources
from earmark_experiments.vocabulary.folder import Folder
from earmark_experiments.vocabulary.places import PlacedError, at


@dataclass(frozen=True)
class CheckedStudy:
    protocol: Protocol
    sources: Sources
    plan: Plan


def check_study_file(path: Path, *, fence: Path | None = None) -> CheckedStudy:
    folder = Folder(path.parent, fence)
    protocol = read_protocol(path, folder)
    sources = inspect_sources(find_stimuli(protocol.stimuli, folder))
    try:
        with at():
            return CheckedStudy(protocol, sources, checked_plan(protocol, list(sources.paths)))
    except PlacedError as error:
        line = f", line {line_of(error.place, path)}" if error.place else ""
        raise InputError(f"{path.name}{line}: {error}") from None
