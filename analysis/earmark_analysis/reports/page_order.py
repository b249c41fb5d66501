"""Puts a part's sections and findings in their places: the answer first, and every pair last."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from earmark_analysis.document.blocks import (
    Block,
    Figure,
    Note,
    Paragraph,
    Place,
    Section,
    TableBlock,
)
from earmark_analysis.reports.parts import Slice
from earmark_analysis.reports.shared_sections import shared_blocks

#: In inches.
TALLEST_IN_A_COLUMN = 6.5


class Told(NamedTuple):
    """A slice with its sections, which are made once."""

    piece: Slice
    sections: Sequence[Section]

    @property
    def group(self) -> str:
        return self.piece.keys.get("group", "")


def told_of(slices: Iterable[Slice]) -> list[Told]:
    return [
        Told(piece, [_for_files(section, piece.label) for section in _pairs_apart(piece)])
        for piece in slices
    ]


def _pairs_apart(piece: Slice) -> Iterator[Section]:
    for section in piece.topic.sections():
        pairs = [block for block in section.blocks if _is_of_every_pair(block)]
        rest = [block for block in section.blocks if not _is_of_every_pair(block)]
        if section.place != Place.DETAILS or not pairs:
            yield section
        elif all(isinstance(block, Paragraph | Note) for block in rest):
            yield replace(section, place=Place.APPENDIX)
        else:
            yield replace(section, blocks=rest)
            notes = [block for block in rest if isinstance(block, Note)]
            yield Section(section.title, [*notes, *pairs], Place.APPENDIX)


def _is_of_every_pair(block: Block) -> bool:
    return (
        isinstance(block, TableBlock)
        and {"first", "second"} <= {*block.rows.columns}
        and (not {"p_adjusted", "percent_same"}.isdisjoint(block.rows.columns))
    )


def _for_files(section: Section, label: str) -> Section:
    """Figures are named for their slice. Those that a paper may want are drawn for a column too."""
    both = section.place != Place.APPENDIX
    blocks = [
        replace(
            block,
            name=f"{block.name} {label}",
            both_widths=both and block.height <= TALLEST_IN_A_COLUMN,
        )
        if isinstance(block, Figure)
        else block
        for block in section.blocks
    ]
    return replace(section, blocks=blocks)


def sections_in_order(told: Sequence[Told]) -> list[Section]:
    """Sections that several groups have become one."""
    groups = {one.group for one in told} - {""}
    found: dict[tuple[str, Place], dict[str, list[Block]]] = {}
    for one in told:
        group = one.group if len(groups) > 1 else ""
        keys = {key: value for key, value in one.piece.keys.items() if key != "group" or not group}
        for section in one.sections:
            title = labeled(section.title, replace(one.piece, keys=keys).label)
            by_group = found.setdefault((title, section.place), {})
            by_group.setdefault(group, []).extend(section.blocks)
    return [
        Section(title, [*own.pop("", []), *shared_blocks(own, len(groups))], place)
        for (title, place), own in found.items()
    ]


def labeled(title: str, label: str) -> str:
    return f"{title}: {label}" if title and label else title or label[:1].upper() + label[1:]
