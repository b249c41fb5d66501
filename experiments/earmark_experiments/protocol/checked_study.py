"""Reads a study file with its stimuli, and checks that it can run. Needs no database."""

from dataclasses import dataclass
from pathlib import Path

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.review.remarks import remarks
from earmark_experiments.protocol.rounds.cascade import checked_plan
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.study.sources import Sources, inspect_sources
from earmark_experiments.protocol.study.stimuli_table import find_stimuli
from earmark_experiments.protocol.study.study_file import line_of, read_protocol
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.remark import Remark


@dataclass(frozen=True)
class CheckedStudy:
    protocol: Protocol
    sources: Sources
    plan: Plan

    def remarks(self) -> list[Remark]:
        return remarks(self.protocol, list(self.sources.paths), self.plan)


def check_study_file(path: Path, *, fence: Path | None = None) -> CheckedStudy:
    folder = Folder(path.parent, fence)
    protocol = read_protocol(path, folder)
    sources = inspect_sources(find_stimuli(protocol.stimuli, folder))
    try:
        with at():
            return CheckedStudy(protocol, sources, checked_plan(protocol, list(sources.paths)))
    except LocatedError as error:
        line = f", line {line_of(error.location, path)}" if error.location else ""
        raise InputError(f"{path.name}{line}: {error}") from None
