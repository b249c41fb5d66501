"""Conditions by items, as the clips fill them: what is missing, doubled or astray."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from earmark_experiments.protocol.designs.dealing.cells import Key, key_of
from earmark_experiments.protocol.types.stimulus import Stimulus

#: A condition, and an item.
Cell = tuple[Key, Key]


class Grid:
    """Has a row for each condition and a column for each item. Clips that lack either are apart."""

    def __init__(
        self, stimuli: Iterable[Stimulus], condition: Sequence[str], item: Sequence[str]
    ) -> None:
        self.condition, self.item = condition, item
        self.cells: dict[Cell, list[Stimulus]] = {}
        self.rows: dict[Key, list[Stimulus]] = {}
        self.columns: dict[Key, list[Stimulus]] = {}
        for clip in stimuli:
            row, column = key_of(clip, condition), key_of(clip, item)
            if all(row) and all(column):
                self.cells.setdefault((row, column), []).append(clip)
                self.rows.setdefault(row, []).append(clip)
                self.columns.setdefault(column, []).append(clip)
        #: How many cells each row fills, and each column.
        self.widths = Counter(row for row, _ in self.cells)
        self.heights = Counter(column for _, column in self.cells)

    @property
    def is_meant_to_cross(self) -> bool:
        """Whether at least half of the clips are of items that most conditions share."""
        tall = max(1, len(self.rows) // 2)
        shared = sum(height for height in self.heights.values() if height > tall)
        return 2 * shared >= len(self.cells) > 0

    @cached_property
    def usual_takes(self) -> int:
        """The clips that at least three cells in four hold, or 0 if there is no such number."""
        for takes, cells in Counter(map(len, self.cells.values())).most_common(1):
            return takes if 4 * cells >= 3 * len(self.cells) else 0
        return 0

    def pools(self) -> list["Grid"]:
        """Conditions that share items, as the speakers of one language do, make a grid each."""
        sharing = defaultdict(list)
        for row, column in self.cells:
            sharing[column].append(row)
        pools, seen = [], set[Key]()
        for first in self.rows:
            rows = [] if first in seen else [first]
            seen.add(first)
            for row in rows:
                for clip in self.rows[row]:
                    new = [r for r in sharing.pop(key_of(clip, self.item), []) if r not in seen]
                    seen.update(new)
                    rows += new
            if rows:
                pools.append([clip for row in rows for clip in self.rows[row]])
        # A lone clip is astray in the largest, rather than a pool of its own.
        pools.sort(key=len, reverse=True)
        lone = [clips[0] for clips in pools[1:] if len(clips) == 1]
        kept = [pools[0] + lone, *(p for p in pools[1:] if len(p) > 1)] if pools else []
        return [Grid(clips, self.condition, self.item) for clips in kept]

    @cached_property
    def core(self) -> tuple[list[Key], list[Key]]:
        """The rows and columns that are not so empty as to look like slips."""
        tallest = max(self.heights.values(), default=0)
        columns = [column for column, height in self.heights.items() if 2 * height >= tallest]
        shared = set(columns)
        widths = Counter(row for row, column in self.cells if column in shared)
        # A row of many clips is a condition, even if it names its items its own way.
        rows = [row for row in self.rows if self.widths[row] > 1 or 2 * widths[row] >= len(columns)]
        return rows, columns

    def astray(self) -> list[Cell]:
        """The filled cells outside the core."""
        rows, columns = map(set, self.core)
        return [cell for cell in self.cells if cell[0] not in rows or cell[1] not in columns]

    def missing(self) -> Iterator[Cell]:
        """The empty cells of the core."""
        rows, columns = self.core
        return ((r, c) for r in rows for c in columns if (r, c) not in self.cells)

    def count_missing(self) -> int:
        rows, columns = self.core
        return len(rows) * len(columns) - len(self.cells) + len(self.astray())

    def uneven(self) -> list[Cell]:
        """Those with more or fewer clips than is usual."""
        usual = self.usual_takes
        return [cell for cell, clips in self.cells.items() if usual and len(clips) != usual]
