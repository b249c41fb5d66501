"""The report as a workbook: findings and methods first, then a sheet for each table."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import IO, Any

import pandas as pd
import xlsxwriter

from earmark_analysis.document.blocks import Document
from earmark_analysis.renderers.formatting import plain_values

LONGEST_SHEET_NAME = 31
MOST_ROWS = 200_000
TEXT_WIDTH = 120


def write_workbook(file: IO[bytes], document: Document, tables: Mapping[str, pd.DataFrame]) -> None:
    fitting = {name: rows for name, rows in tables.items() if len(rows) <= MOST_ROWS}
    sheet_names = _sheet_names(fitting)
    contents = [
        f"{name}: sheet “{sheet_names[name]}”"
        if name in fitting
        else f"{name}: too long for a sheet; see its CSV file"
        for name in tables
    ]
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        _write_summary(book, document, contents, bold)
        for name, rows in fitting.items():
            _write_table(book.add_worksheet(sheet_names[name]), rows, bold)


def _write_summary(book: Any, document: Document, contents: list[str], bold: Any) -> None:
    sheet = book.add_worksheet("Report")
    sheet.set_column(0, 0, TEXT_WIDTH, book.add_format({"text_wrap": True, "valign": "top"}))
    sheet.hide_gridlines(2)
    passages = [
        (document.title, [document.subtitle, *document.notes, *document.reading]),
        *((found.heading or "Findings", found.sentences) for found in document.findings),
        ("Methods", document.methods),
        ("Tables", contents),
    ]
    row = 0
    for heading, lines in passages:
        sheet.write_string(row, 0, heading, bold)
        for offset, line in enumerate(lines, 1):
            sheet.write_string(row + offset, 0, line)
        row += len(lines) + 2


def _write_table(sheet: Any, rows: pd.DataFrame, bold: Any) -> None:
    sheet.freeze_panes(1, 0)
    for column, (name, values) in enumerate(rows.items()):
        cells = plain_values(values)
        widest = max(len(str(cell)) for cell in [name, *cells[:100]])
        sheet.set_column(column, column, min(widest, 40) + 2)
        # Each type by its own method: the general `write` would make a formula of "=...".
        sheet.write_string(0, column, str(name), bold)
        for row, cell in enumerate(cells, 1):
            if isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif isinstance(cell, int | float) and math.isfinite(cell):
                sheet.write_number(row, column, cell)
            elif cell is not None and cell != "":
                sheet.write_string(row, column, str(cell))


def _sheet_names(tables: Iterable[str]) -> dict[str, str]:
    """Excel wants them short, unique in any case and free of some marks. The end is kept."""
    names: dict[str, str] = {}
    taken = {"report", "history"}
    for number, table in enumerate(tables, 1):
        name = re.sub(r"[^\w-]+", " ", table)[-LONGEST_SHEET_NAME:].strip()
        if not name or name.lower() in taken:
            name = f"{name[5 - LONGEST_SHEET_NAME :]}#{number}"
        taken.add(name.lower())
        names[table] = name
    return names
