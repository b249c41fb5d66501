"""Reads a study file with its stimuli, and checks that it can run. Needs no database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.planning.clip_problems import cell_problems, refuse_left_out
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.review.dead_ends import dead_ends
from earmark_experiments.protocol.review.pictures import lost_pictures
from earmark_experiments.protocol.review.remarks import remarks
from earmark_experiments.protocol.rounds.cascade import checked_plan
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.study.sources import (
    Sources,
    faults_in_full,
    inspect_sources,
    refuse,
)
from earmark_experiments.protocol.study.stimuli_table import find_stimuli
from earmark_experiments.protocol.study.study_file import file_warnings, line_of, read_protocol
from earmark_experiments.protocol.types.clip_problem import unlisted_problems
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.remark import Remark


@dataclass(frozen=True)
class CheckedStudy:
    protocol: Protocol
    sources: Sources
    plan: Plan
    #: The audio files that its table or pattern leaves out, each with the reason.
    unlisted: Mapping[str, str]
    #: What may have been misread in its study file or its table.
    doubts: Sequence[str] = ()

    def warnings(self) -> list[str]:
        """What looks unintended about its clips, and what would keep it from opening."""
        gaps = cell_problems(self.protocol, list(self.sources.paths))
        lost = lost_pictures(self.protocol, self.sources.paths, self.sources.pictures)
        return [
            *self.doubts,
            *(one.text for one in unlisted_problems(self.unlisted) + gaps),
            *(f"The study cannot open yet. {text}" for text in dead_ends(self.protocol)),
            *filter(None, [lost]),
        ]

    def remarks(self) -> list[Remark]:
        return remarks(self.protocol, list(self.sources.paths), self.plan)


def check_study_file(path: Path) -> CheckedStudy:
    folder = Folder(path.parent)
    protocol = read_protocol(path, folder)
    listed = find_stimuli(protocol.stimuli, folder)
    sources = inspect_sources(listed.paths)
    if sources.faults:
        refuse(faults_in_full({clip.file: file for clip, file in listed.paths.items()}))
    stimuli = list(sources.paths)
    try:
        with at():
            plan = checked_plan(protocol, stimuli)
            refuse_left_out(protocol, stimuli, listed.unlisted)
    except LocatedError as error:
        line = f", line {line_of(error.location, path)}" if error.location else ""
        slips = [p for p in cell_problems(protocol, stimuli) if p.kind in ("misspelt", "stray")]
        causes = [problem.text for problem in slips + unlisted_problems(listed.unlisted)]
        raise InputError("\n".join([f"{path.name}{line}: {error}", *causes])) from None
    doubts = file_warnings(path) + (listed.table.warnings() if listed.table else [])
    return CheckedStudy(protocol, sources, plan, listed.unlisted, doubts)
