"""Finds the cells that a study's clips leave empty, or fill twice, in each part."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.designs.dealing.grid import Grid
from earmark_experiments.protocol.designs.listed import Listed
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.paradigms.suggestions import crossing
from earmark_experiments.protocol.planning.gaps import Gaps
from earmark_experiments.protocol.planning.material import Stock
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.study.study_file import naming
from earmark_experiments.protocol.types.clip_problem import ClipProblem
from earmark_experiments.protocol.types.stimulus import Stimulus


def refuse_left_out(
    protocol: Protocol, stimuli: Sequence[Stimulus], files: Collection[str]
) -> None:
    tests = [clip for clip in stimuli if clip.role == "test"]
    for part in protocol.listening_parts.values() if files else ():
        with naming(f"part '{part.name}'"):
            part.check_left_out(tests, files)


def cell_problems(protocol: Protocol | None, stimuli: Sequence[Stimulus]) -> list[ClipProblem]:
    """By each part's design. With no protocol yet, by what the attributes suggest."""
    tests = [clip for clip in stimuli if clip.role == "test"]
    bare = [clip for clip in tests if clip.is_bare]
    shares: list[tuple[ListeningPart | None, str, Sequence[Stimulus]]] = []
    # The plan itself tells of a filter that is wrong.
    with suppress(InputError):
        if protocol and (stock := Stock(protocol, stimuli)).parts:
            for one in stock.parts:
                shares += [(one, group, m.stimuli) for group, m in stock.materials(one).items()]
    found: dict[str, ClipProblem] = {}
    for part, group, clips in shares or [(None, "", tests)]:
        blocks = bool(part and "sentence" in part.design.roles())
        for grid in _grids(part, clips):
            where = f" in group '{group}'" if group and part and part.grouped else ""
            for problem in Gaps(grid, where, blocks).problems(bare):
                if problem.text not in found or problem.blocks:
                    found[problem.text] = problem
    return list(found.values())


def _grids(part: ListeningPart | None, clips: Sequence[Stimulus]) -> list[Grid]:
    if part and isinstance(part.design, Listed):
        return []
    if part and "sentence" in (roles := part.design.roles()):
        grid = Grid(clips, roles["system"] + roles.get("condition", ()), roles["sentence"])
        if part.design.needs_every_cell():
            return [grid] if len(grid.cells) > len(grid.columns) else []
        return [pool for pool in grid.pools() if pool.is_meant_to_cross]
    if "item" not in (crossed := crossing(clips)):
        return []
    grid = Grid(clips, [crossed["condition"]], crossed["item"])
    return [grid] if grid.is_meant_to_cross and grid.usual_takes else []
