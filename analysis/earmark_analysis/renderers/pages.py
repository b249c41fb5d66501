"""The document in reading order, with tables formatted and figures drawn, for HTML and PDF."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count, groupby
from typing import Any

from earmark_analysis.document.blocks import (
    Block,
    Chapter,
    Document,
    Figure,
    MainTable,
    Note,
    Paragraph,
    Place,
    Shaded,
    Sound,
    TableBlock,
)
from earmark_analysis.renderers.formatting import for_a_page

#: Plain data, as JSON holds it, so that a template can only ever treat it as text.
Pages = dict[str, Any]
#: The fewest rows that each group keeps of a table that is cut short.
FEWEST_ROWS = 6
#: From this percentage up, a shaded word has its figure beside it.
LEAST_PRINTED = 25


def lay_out(
    document: Document,
    drawn: Callable[[Figure], dict[str, str]],
    sound_files: Mapping[Sound, str],
) -> Pages:
    """`drawn` gives a figure's `svg`, the `file` that holds it, and any `column_file`."""
    table_numbers, figure_numbers = count(1), count(1)

    def block(item: Block, folder: str) -> dict[str, Any]:
        match item:
            case Paragraph(text):
                return {"kind": "paragraph", "text": text}
            case Note(text):
                return {"kind": "note", "text": text}
            case Figure():
                about = {"label": f"Figure {next(figure_numbers)}.", "text": item.caption}
                room = {"narrow": item.narrow, "across": item.across}
                return {"kind": "figure", **room, **about, **drawn(item)}
            case Sound():
                text = f"{item.caption} Its file is {sound_files[item]}."
                return {"kind": "sound", "text": text, "wav": b64encode(item.wav).decode()}
            case Shaded():
                return _shaded(item)
            case TableBlock():
                return {"label": f"Table {next(table_numbers)}.", **_table(item, folder)}
            case MainTable():
                return {"label": f"Table {next(table_numbers)}.", **_main_table(item)}

    def sections(place: Place, chapters: Iterable[Chapter], *, titled: bool = False) -> list[Pages]:
        return [
            {
                "title": _within(chapter, section.title) if titled else section.title,
                "blocks": [block(item, chapter.folder) for item in section.blocks],
            }
            for chapter in chapters
            for section in chapter.sections
            if section.place == place
        ]

    def findings(place: Place) -> list[Pages]:
        found = (one for one in document.findings if one.place == place)
        return [
            {
                "heading": one.heading,
                "sentences": list(one.sentences),
                "lesser": [text in one.lesser for text in one.sentences],
            }
            for one in found
        ]

    def front(place: Place) -> list[Pages]:
        own = sections(place, document.chapters)
        return list(_side_by_side(item for one in own for item in one["blocks"]))

    # In the order of the pages, which is that of the tables' and figures' numbers.
    opening, answer = front(Place.OPENING), front(Place.ANSWER)
    paragraphs = (text for whole in document.methods for text in whole.split("\n\n"))
    methods = [{"kind": "paragraph", "text": text} for text in paragraphs]
    chapters = [
        ("Listeners", sections(Place.LISTENERS, document.chapters, titled=True)),
        ("Methods", [{"title": "", "blocks": methods}]),
        *((one.title, sections(Place.DETAILS, [one])) for one in document.chapters),
        ("Appendix", sections(Place.APPENDIX, document.chapters, titled=True)),
    ]
    if each := findings(Place.APPENDIX):
        lists = [{"kind": "findings", **one} for one in each]
        chapters[-1][1].insert(0, {"title": "The findings in each group", "blocks": lists})
    return {
        "title": document.title,
        "subtitle": document.subtitle,
        "reading": list(document.reading),
        "notes": list(document.notes),
        "findings": findings(Place.ANSWER),
        "answer": opening + answer,
        # How many of these must stand on page one: the figure, and the first main table.
        "on_page_one": 1 + _is_lone_figure(opening[0]) if opening[1:] else len(opening),
        "chapters": [
            {
                "title": title,
                "sections": [{**s, "blocks": [*_side_by_side(s["blocks"])]} for s in own],
            }
            for title, own in chapters
            if own
        ],
    }


def _is_lone_figure(block: Pages) -> bool:
    return all(one["kind"] == "figure" for one in block.get("blocks", [block]))


def _within(chapter: Chapter, title: str) -> str:
    return f"{title} ({chapter.title})" if chapter.folder and title else title


def _side_by_side(blocks: Iterable[Pages]) -> Iterator[Pages]:
    """Narrow figures and tables share a line."""
    for across, same in groupby(blocks, lambda item: item.get("narrow") and item.get("across", 2)):
        run = list(same)
        if not across or (len(run) == 1 and run[0]["kind"] == "main"):
            yield from run
            continue
        for start in range(0, len(run), across):
            yield {"kind": "line", "across": across, "blocks": run[start : start + across]}


def _shaded(text: Shaded) -> Pages:
    lines = [
        line._asdict()
        | {"words": [w._asdict() | {"figure": _figure(w.percent)} for w in line.words]}
        for line in text.lines
    ]
    return {"kind": "shaded", "text": text.title, "lines": lines}


def _figure(percent: float) -> str:
    return f"{percent:.0f}" * (percent >= LEAST_PRINTED)


def _main_table(table: MainTable) -> Pages:
    return {
        "kind": "main",
        "narrow": table.narrow,
        "text": table.caption,
        "file": f"tables/{table.name}",
        "spans": list(table.spans),
        "headers": list(table.headers),
        "rows": [[cell._asdict() for cell in row] for row in table.rows],
    }


def _table(table: TableBlock, folder: str) -> Pages:
    if table.rows.empty:
        return {"kind": "table", "text": f"{table.caption} It has no rows.", "columns": []}
    rows, caption = table.rows, table.caption
    if table.name and len(rows) > table.most_rows:
        rows, shown = rows.head(table.most_rows), f"{table.most_rows} of"
        if table.by_group:
            groups = table.rows.groupby("group", sort=False)
            each = max(FEWEST_ROWS, table.most_rows // groups.ngroups)
            rows, shown = groups.head(each), f"{each} in each group, of"
        file = f"tables/{file_stem(f'{folder}/{table.name}')}.csv"
        if len(rows) < len(table.rows):
            caption += f" The first {shown} {len(table.rows):,} rows; all are in {file}."
    columns = for_a_page(rows)
    return {
        "kind": "table",
        "text": caption,
        "columns": [{"header": column.header, "numeric": column.numeric} for column in columns],
        "rows": list(zip(*(column.cells for column in columns), strict=True)),
    }


def file_stem(name: str) -> str:
    """A relative path that is safe on any system, whatever the users' names hold.

    >>> file_stem("/../map group 女"), file_stem("part/a: b")
    ('_/map-group-女', 'part/a-b')
    """
    pieces = (re.sub(r"[^\w-]+", "-", piece).strip("-") for piece in name.split("/") if piece)
    return "/".join(piece[:70] or "_" for piece in pieces)
