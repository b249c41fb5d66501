"""Reads a study file with its stimuli, and checks that it can run. Needs no database."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from earmark_analysis.errors import InputError
from earmark_experiments.planning.plan import Plan
from earmark_experiments.protocol.stimuli_table import find_stimuli
from earmark_experiments.protocol.study import Protocol
from earmark_experiments.protocol.study_file import read_protocol
from earmark_experiments.rounds.cascade import checked_plan
from earmark_experiments.stimuli.sources import Sources, inspect_sources
from earmark_experiments.vocabulary.folder import Folder
from earmark_experiments.vocabulary.places import Place, PlacedError, at
from earmark_experiments.vocabulary.stimulus import Stimulus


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
        return CheckedStudy(protocol, sources, plan_or_fault(protocol, list(sources.paths)))
    except PlacedError as error:
        line = f", line {_line_of(error.place, path)}" if error.place else ""
        raise InputError(f"{path.name}{line}: {error}") from None


def plan_or_fault(protocol: Protocol, stimuli: Sequence[Stimulus]) -> Plan:
    """Raises PlacedError if any round cannot be dealt."""
    with at():
        plan = Plan(protocol, stimuli)
    if protocol.rounds:
        with at("rounds"):
            checked_plan(protocol, stimuli)
    return plan


def _line_of(place: Place, path: Path) -> int:
    """Of the innermost key that the file spells out."""
    node, line = yaml.compose(path.read_text("utf-8-sig"), yaml.CBaseLoader), 0
    for key in place:
        inner: dict[Any, Any] = {}
        if isinstance(node, yaml.MappingNode):
            inner = {name.value: (name, value) for name, value in node.value}
        elif isinstance(node, yaml.SequenceNode):
            inner = {number: (item, item) for number, item in enumerate(node.value)}
        if key not in inner:
            break
        start, node = inner[key]
        line = start.start_mark.line
    return line + 1
