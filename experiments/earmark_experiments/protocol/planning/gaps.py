"""Words the gaps in one grid of conditions by items, each with its cures."""

from collections.abc import Iterator, Sequence
from itertools import islice

from earmark_analysis.document.wording import count
from earmark_analysis.errors import listing
from earmark_analysis.tables.patterns import spelt
from earmark_experiments.protocol.designs.dealing.cells import named
from earmark_experiments.protocol.designs.dealing.grid import Cell, Grid
from earmark_experiments.protocol.planning.near_misses import meant_for, named_for, typicality
from earmark_experiments.protocol.types.clip_problem import ClipProblem, Cure, leave_out
from earmark_experiments.protocol.types.stimulus import Stimulus

#: Of each kind of problem in one grid.
MOST_NAMED = 10
#: The empty cells among which a misspelt name's own is sought.
MOST_SEARCHED = 200


class Gaps:
    def __init__(self, grid: Grid, where: str, blocks: bool) -> None:
        self.grid, self.where, self.blocks = grid, where, blocks

    def problems(self, bare: Sequence[Stimulus]) -> Iterator[ClipProblem]:
        grid = self.grid
        missing = list(islice(grid.missing(), MOST_SEARCHED))
        astray, unnamed = grid.astray(), grid.count_missing() - len(missing)
        # Between two conditions, a misspelt item is no rarer than the right one.
        lone = [cell for cell in grid.cells if grid.heights[cell[1]] == 1 and len(grid.rows) == 2]
        lone = sorted(lone[:MOST_SEARCHED], key=lambda cell: typicality(cell, grid))[
            : 2 * MOST_NAMED
        ]
        strays, mended, outside = list[Cell](), 0, set(astray)
        for cell in dict.fromkeys(astray + lone):
            gap = meant_for(cell, missing, grid) if len(strays) + mended < MOST_NAMED else None
            if gap:
                mended += 1
                yield self._misspelt(grid.cells[cell], cell, gap)
                missing = [one for one in missing if one != gap and not self._goes(one, cell)]
            elif cell in outside:
                strays.append(cell)
        for clip in bare[:MOST_NAMED]:
            if gap := named_for(clip, missing):
                missing.remove(gap)
                yield self._misspelt([clip], None, gap)
        yield from map(self._missing, missing[:MOST_NAMED])
        if more := len(missing[MOST_NAMED:]) + unnamed:
            text = f"{count(more, 'further cell')} {'lack' if more > 1 else 'lacks'} a clip too."
            yield ClipProblem("missing", text, blocks=self.blocks)
        if strays:
            yield self._astray([clip for cell in strays for clip in grid.cells[cell]])
        yield from map(self._uneven, grid.uneven()[:MOST_NAMED])

    def _goes(self, gap: Cell, misspelt: Cell) -> bool:
        """Whether it is empty only because the misspelt name made a row or a column."""
        row, column = misspelt
        return (gap[1] == column and self.grid.heights[column] == 1) or (
            gap[0] == row and self.grid.widths[row] == 1
        )

    def _name(self, cell: Cell) -> str:
        grid = self.grid
        return f"{named(grid.condition, cell[0])} with {named(grid.item, cell[1])}{self.where}"

    def _attributes(self, cell: Cell) -> dict[str, str]:
        """Its own, and whatever else its whole column or row shares, such as a sentence's text."""
        grid, shared = self.grid, dict[str, str]()
        for clips in (grid.rows[cell[0]], grid.columns[cell[1]]):
            first = clips[0].attributes.items()
            shared |= {name: value for name, value in first if all(c[name] == value for c in clips)}
        return shared | dict(zip([*grid.condition, *grid.item], cell[0] + cell[1], strict=True))

    def _cures(self, gap: Cell) -> list[Cure]:
        grid, (row, column) = self.grid, gap
        cures = [Cure("add", "Add the clip", (grid.rows[row][0].file,), self._attributes(gap))]
        if len(grid.columns) > 1:
            cures.append(leave_out(named(grid.item, column), grid.columns[column]))
        if len(grid.rows) > 2:
            cures.append(leave_out(named(grid.condition, row), grid.rows[row]))
        return cures

    def _missing(self, gap: Cell) -> ClipProblem:
        text = f"There is no clip of {self._name(gap)}."
        return ClipProblem("missing", text, tuple(self._cures(gap)), self.blocks)

    def _misspelt(self, clips: Sequence[Stimulus], cell: Cell | None, gap: Cell) -> ClipProblem:
        grid, files = self.grid, tuple(clip.file for clip in clips)
        names = [*grid.condition, *grid.item]
        right = {
            n: value for n, value in zip(names, sum(gap, ()), strict=True) if clips[0][n] != value
        }
        has = spelt({name: clips[0][name] for name in right}) if cell else "no attributes"
        text = f"There is no clip of {self._name(gap)}. Is it {listing(files)}, which has {has}?"
        label = f"Yes, give it {spelt(right)}"
        correct = Cure("correct", label, files, right if cell else self._attributes(gap))
        return ClipProblem("misspelt", text, (correct, *self._cures(gap)), self.blocks)

    def _astray(self, clips: Sequence[Stimulus]) -> ClipProblem:
        grid, one = self.grid, len(clips) == 1
        condition, item = "/".join(grid.condition), "/".join(grid.item)
        text = (
            f"{listing(clip.file for clip in clips)} {'does' if one else 'do'} not fit in: few "
            f"other clips, or none, have the same {item} or the same {condition}."
        )
        cure = leave_out("that clip" if one else f"those {len(clips):,} clips", clips)
        return ClipProblem("stray", text, (cure,), self.blocks)

    def _uneven(self, cell: Cell) -> ClipProblem:
        clips, usual = self.grid.cells[cell], self.grid.usual_takes
        text = (
            f"{self._name(cell)} has {count(len(clips), 'clip')}, where most cells have "
            f"{usual}: {listing(clip.file for clip in clips)}."
        )
        if len(clips) < usual:
            cures = self._cures(cell)[:1]
        else:
            cures = [leave_out(clip.file, [clip]) for clip in clips[:MOST_NAMED]]
        return ClipProblem("uneven", text[0].upper() + text[1:], tuple(cures))
