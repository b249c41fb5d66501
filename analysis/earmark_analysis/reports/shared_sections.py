"""Sets groups of listeners side by side: one table for them all, and their figures in pairs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from earmark_analysis.document.blocks import Block, Figure, Note, Paragraph, Shaded, TableBlock

#: In inches. A taller figure has too many names or points for a column's width.
TALLEST_IN_PAIRS = 4.3
_SENTENCES = re.compile(r"(?<=[.?!]) (?=[A-Z])")


def shared_blocks(blocks: Mapping[str, Sequence[Block]], groups: int) -> Iterator[Block]:
    """`blocks` are those of one section, by group. The part has so many `groups` in all."""
    alike: dict[tuple[object, int], dict[str, Any]] = {}
    for group, own in blocks.items():
        seen = Counter[object]()
        for block in own:
            seen[kind := _kind(block)] += 1
            alike.setdefault((kind, seen[kind]), {})[group] = block
    for same in alike.values():
        match first := next(iter(same.values())):
            case TableBlock():
                yield _table(same)
            case Figure():
                yield from _figures(same)
            case Paragraph() | Note():
                texts = {group: block.text for group, block in same.items()}
                yield replace(first, text=_once(texts, groups))
            case Shaded():
                for group, block in same.items():
                    yield replace(block, title=f"Group {group}. {block.title}".rstrip(". "))
            case _:
                yield from same.values()


def _kind(block: Block) -> object:
    if isinstance(block, Figure):
        return Figure, block.name.rpartition(" group ")[0].partition(" ")[0]
    return type(block), block.name if isinstance(block, TableBlock) else ""


def _table(tables: Mapping[str, TableBlock]) -> TableBlock:
    first = next(iter(tables.values()))
    frames = [one.rows.assign(group=group) for group, one in tables.items()]
    rows = pd.concat([one for one in frames if len(one)] or frames[:1], ignore_index=True)
    caption = _once({group: one.caption for group, one in tables.items()}, len(tables))
    columns = ["group", *rows.columns.drop("group")]
    return replace(first, rows=rows[columns], caption=caption, by_group=True)


def _figures(figures: Mapping[str, Figure]) -> Iterator[Figure]:
    said: list[str] = []
    for group, figure in figures.items():
        first, *rest = _SENTENCES.split(figure.caption)
        news = [sentence for sentence in rest if sentence not in said]
        said += rest
        narrow = figure.height <= TALLEST_IN_PAIRS
        yield replace(
            figure,
            caption=" ".join([f"Group {group}.", first, *news]),
            narrow=narrow,
            across=2 if len(figures) % 3 else 3,
            both_widths=figure.both_widths and not narrow,
            height=min(figure.height, 2.4 + 0.4 * (figure.height - 2.4))
            if narrow
            else figure.height,
        )


def _once(texts: Mapping[str, str], groups: int) -> str:
    """What holds for every group is said once, and the rest under its groups' names.

    >>> _once({"a": "Scores. Few heard it.", "b": "Scores.", "c": "Scores. Few heard it."}, 3)
    'Scores. Groups a, c: Few heard it.'
    """
    each = {group: _SENTENCES.split(text) for group, text in texts.items()}
    common = [
        sentence
        for sentence in next(iter(each.values()))
        if sum(sentence in own for own in each.values()) == groups
    ]
    whose: dict[str, list[str]] = {}
    for group, own in each.items():
        if rest := " ".join(sentence for sentence in own if sentence not in common):
            whose.setdefault(rest, []).append(group)
    told = (f"Group{'s' * (len(who) > 1)} {', '.join(who)}: {rest}" for rest, who in whose.items())
    return " ".join([*common, *told])
