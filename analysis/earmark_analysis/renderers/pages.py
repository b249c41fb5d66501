"""The document with its tables formatted and its figures drawn: what HTML and PDF both show."""

import re
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import asdict
from itertools import count
from typing import Any

from earmark_analysis.document.blocks import (
    Block,
    Document,
    Figure,
    Note,
    Paragraph,
    Sound,
    TableBlock,
)
from earmark_analysis.renderers.formatting import formatted

#: Plain data, as JSON holds it, so that a template can only ever treat it as text.
Pages = dict[str, Any]


def lay_out(
    document: Document, svg_of: Callable[[Figure], str], sound_files: Mapping[Sound, str]
) -> Pages:
    table_numbers, figure_numbers = count(1), count(1)

    def block(item: Block, folder: str) -> dict[str, Any]:
        match item:
            case Paragraph(text):
                return {"kind": "paragraph", "text": text}
            case Note(text):
                return {"kind": "note", "text": text}
            case Figure():
                label = f"Figure {next(figure_numbers)}."
                return {"kind": "figure", "label": label, "text": item.caption, "svg": svg_of(item)}
            case Sound():
                text = f"{item.caption} Its file is {sound_files[item]}."
                return {"kind": "sound", "text": text, "wav": b64encode(item.wav).decode()}
            case TableBlock():
                return {"label": f"Table {next(table_numbers)}.", **_table(item, folder)}

    chapters = [
        {
            "title": chapter.title,
            "sections": [
                {"title": part.title, "blocks": [block(b, chapter.folder) for b in part.blocks]}
                for part in chapter.sections
            ],
        }
        for chapter in document.chapters
    ]
    return {
        "title": document.title,
        "subtitle": document.subtitle,
        "reading": list(document.reading),
        "notes": list(document.notes),
        "findings": [asdict(findings) for findings in document.findings],
        "methods": list(document.methods),
        "chapters": chapters,
    }


def _table(table: TableBlock, folder: str) -> dict[str, Any]:
    if table.rows.empty:
        return {"kind": "table", "text": f"{table.caption} It has no rows.", "columns": []}
    rows, caption = table.rows, table.caption
    if table.name and len(rows) > table.most_rows:
        rows = rows.head(table.most_rows)
        caption += (
            f" The first {len(rows)} of {len(table.rows):,} rows; all are in "
            f"tables/{file_stem(f'{folder}/{table.name}')}.csv."
        )
    columns = formatted(rows)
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
