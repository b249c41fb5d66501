"""Write a report's folder."""

import json
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from earmark_analysis.document.blocks import (
    Document,
    Figure,
    MainTable,
    Place,
    Shaded,
    Sound,
    TableBlock,
)
from earmark_analysis.document.wording import joined
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_analysis.renderers.clips import ClipReader, read_clips
from earmark_analysis.renderers.drawing import draw_svg
from earmark_analysis.renderers.fonts import Fonts, fonts_for
from earmark_analysis.renderers.formatting import plain_values
from earmark_analysis.renderers.html import render_html
from earmark_analysis.renderers.latex import for_a_paper, render_latex, render_main_table
from earmark_analysis.renderers.pages import Pages, file_stem, lay_out
from earmark_analysis.renderers.pdf import Typesetter
from earmark_analysis.renderers.word import write_word
from earmark_analysis.renderers.workbook import write_workbook
from earmark_analysis.tables.writing import write_csv

MOST_LATEX_ROWS = 2000
#: Ends the name of a figure's file at a column's width.
COLUMN = "-column"
Filed = TypeVar("Filed", Figure, Sound, MainTable, TableBlock)


def write_report(
    document: Document,
    tables: Mapping[str, pd.DataFrame],
    printed: Mapping[str, pd.DataFrame],
    folder: Path,
    progress: Progress,
    attachments: Callable[[], Mapping[str, str]],
    read_clip: ClipReader | None = None,
    show_early: Callable[[Pages], None] | None = None,
) -> None:
    """`printed` are the same tables, with the names that the report prints."""
    blocks = (b for one in document.chapters for own in one.sections for b in own.blocks)
    lines = (line for block in blocks if isinstance(block, Shaded) for line in block.lines)
    clips = read_clips((line.file for line in lines), read_clip)
    if clips.note:
        document = replace(document, reading=[*document.reading, clips.note])
    fonts = fonts_for(_characters(document, printed))
    if fonts.missing:
        document = replace(document, notes=[*document.notes, _missing_note(fonts)])
    figures = dict(_file_stems(document, Figure))
    sounds = {sound: f"audio/{stem}.wav" for sound, stem in _file_stems(document, Sound)}
    draw = cache(lambda figure, narrow: draw_svg(figure, fonts, narrow=narrow))
    svgs: dict[str, str] = {}

    def shown(figure: Figure) -> dict[str, str]:
        column = figures[figure] + COLUMN
        stem, svg = column if figure.narrow else figures[figure], draw(figure, figure.narrow)
        for_a_column = f"figures/{column}.svg" * (column in svgs)
        return {"svg": svg, "file": f"figures/{stem}.svg", "column_file": for_a_column}

    if show_early:
        show_early(lay_out(_opening(document), shown, sounds))
    further = attachments()

    # Typst lets go of the interpreter, so it typesets while figures and tables are made.
    thread, typesetter = ThreadPoolExecutor(1), Typesetter(fonts)
    figure_pdf = cache(lambda svg: thread.submit(typesetter.figure, svg))
    try:
        for done, figure in enumerate(figures):
            progress(0.25 + 0.55 * done / len(figures), "Drawing the figures")
            for stem, narrow in _widths(figure, figures[figure]).items():
                svgs[stem] = draw(figure, narrow)
                figure_pdf(svgs[stem])
        pages = lay_out(document, shown, sounds)
        pdf = thread.submit(typesetter.report, pages)
        progress(0.8, "Writing the tables")
        shown_columns = _shown_columns(document)
        for name, rows in tables.items():
            own = for_a_paper(printed.get(name, rows), shown_columns.get(name, ()))
            _write_table(folder / "tables" / file_stem(name), rows, own)
        for table, stem in _file_stems(document, MainTable):
            _write_main_table(folder / "tables" / stem, table)
        with _made(folder / "results.xlsx").open("wb") as file:
            write_workbook(file, document, tables)
        for name, text in further.items():
            (folder / name).write_bytes(text.encode())
        progress(0.9, "Writing the report")
        (folder / "figures").mkdir(exist_ok=True)
        for stem, svg in svgs.items():
            _made(folder / "figures" / f"{stem}.svg").write_text(svg, encoding="utf-8")
            (folder / "figures" / f"{stem}.pdf").write_bytes(figure_pdf(svg).result())
        for sound, file_name in sounds.items():
            _made(folder / file_name).write_bytes(sound.wav)
        (folder / "report.pdf").write_bytes(pdf.result())
        (folder / "report.html").write_text(render_html(pages, clips.flac), encoding="utf-8")
        (folder / "report.json").write_text(_outline(pages), encoding="utf-8")
    except (PermissionError, FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        raise InputError(
            f"{error.filename}: cannot be written ({error.strerror}). "
            "Close it if it is open, or choose another folder."
        ) from error
    finally:
        thread.shutdown(cancel_futures=True)
    progress(1, "Done")


def _opening(document: Document) -> Document:
    """The findings, with the figures and tables that stand beside them."""
    places = Place.OPENING, Place.ANSWER
    chapters = [
        replace(chapter, sections=[one for one in chapter.sections if one.place in places])
        for chapter in document.chapters
    ]
    return replace(document, chapters=chapters, methods=[])


def _widths(figure: Figure, stem: str) -> dict[str, bool]:
    """Whether each file is narrow, by its stem. The plain name has any wide drawing."""
    if not (figure.narrow or figure.both_widths):
        return {stem: False}
    return {stem: not figure.both_widths, stem + COLUMN: True}


def _outline(pages: Pages) -> str:
    """The pages for another program to show. The drawings and sounds have files of their own."""

    def lighter(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: lighter(one) for key, one in item.items() if key not in ("svg", "wav")}
        return list(map(lighter, item)) if isinstance(item, list) else item

    return json.dumps(lighter(pages), ensure_ascii=False)


def _write_main_table(stem: Path, table: MainTable) -> None:
    _made(stem.with_suffix(".tex")).write_text(render_main_table(table), encoding="utf-8")
    with stem.with_suffix(".docx").open("wb") as file:
        write_word(file, table)


def _write_table(stem: Path, rows: pd.DataFrame, printed: pd.DataFrame) -> None:
    cells = zip(*(plain_values(values) for _, values in rows.items()), strict=True)
    write_csv(_made(stem.with_suffix(".csv")), list(map(str, rows.columns)), cells)
    if len(rows) <= MOST_LATEX_ROWS:
        stem.with_suffix(".tex").write_text(render_latex(printed), encoding="utf-8")


def _shown_columns(document: Document) -> dict[str, list[str]]:
    """By a table's name, the columns that the report prints of it."""
    found: dict[str, list[str]] = {}
    for folder, block in _blocks(document, TableBlock):
        found.setdefault(f"{folder}/{block.name}".lstrip("/"), []).extend(block.rows.columns)
    return found


def _made(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _blocks(document: Document, kind: type[Filed]) -> Iterator[tuple[str, Filed]]:
    """Each with its chapter's folder."""
    for chapter in document.chapters:
        for block in (block for section in chapter.sections for block in section.blocks):
            if isinstance(block, kind):
                yield chapter.folder, block


def _file_stems(document: Document, kind: type[Filed]) -> Iterator[tuple[Filed, str]]:
    taken: set[str] = set()
    for folder, block in _blocks(document, kind):
        stem = file_stem(f"{folder}/{block.name.replace('/', '-')}")
        while {stem.lower(), stem.lower() + COLUMN} & taken:
            stem += f"-{len(taken)}"
        taken |= {stem.lower(), stem.lower() + COLUMN}
        yield block, stem


def _characters(document: Document, tables: Mapping[str, pd.DataFrame]) -> set[str]:
    """Figures take their names from the tables, so these are all that a report can show."""
    characters = set(repr(document))
    for rows in tables.values():
        characters.update(*map(str, rows.columns))
        for _, values in rows.select_dtypes(exclude=["number", "bool"]).items():
            characters.update(*map(str, values.unique()))
    return characters


def _missing_note(fonts: Fonts) -> str:
    named = joined(f"{letter} (U+{ord(letter):04X})" for letter in fonts.missing)
    return (
        f"No font on the machine that wrote this report has {named}, so the figures and the PDF "
        "show boxes instead. Install one, such as Noto Sans CJK, delete matplotlib's font list "
        "(fontlist-*.json in its cache folder), and write the report again."
    )
