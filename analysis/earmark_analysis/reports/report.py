"""A report: tables on demand, and the files of every format."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from earmark_analysis.document.blocks import Chapter, Document, Section, TableBlock
from earmark_analysis.errors import listing
from earmark_analysis.progress import Progress, unwatched
from earmark_analysis.renderers.clips import ClipReader
from earmark_analysis.reports.parts import PartAnalysis

TableMakers = Mapping[str, Callable[[], pd.DataFrame | None]]


class LazyTables(Mapping[str, pd.DataFrame]):
    """Each table is computed when first asked for. One that does not apply is absent."""

    def __init__(self, makers: TableMakers) -> None:
        self._makers = {name: cache(make) for name, make in makers.items()}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._makers:
            raise KeyError(f"No table '{name}'. There may be: {listing(self._makers)}.")
        if (frame := self._makers[name]()) is None:
            raise KeyError(f"The table '{name}' does not apply to these answers.")
        return frame

    def __iter__(self) -> Iterator[str]:
        return (name for name, make in self._makers.items() if make() is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Report:
    """`tables` are named like `scores`, or like `naturalness/scores` in a whole study."""

    def __init__(
        self,
        tables: TableMakers,
        document: Callable[[], Document],
        attachments: Callable[[], Mapping[str, str]] = dict,
        printed: Callable[[], TableMakers] | None = None,
        *,
        parts: Mapping[str, PartAnalysis] | None = None,
        failures: Mapping[str, str] | None = None,
    ) -> None:
        """`printed` gives the tables for LaTeX, if the report prints other names than these."""
        self._makers, self._printed = tables, printed
        #: In a whole study, each part's analysis as printed, and why an answered part has none.
        self.parts, self.failures = parts or {}, failures or {}
        self.tables: Mapping[str, pd.DataFrame] = LazyTables(tables)
        self.document = cache(document)
        #: The text of further files, by name.
        self.attachments = attachments

    def without_quotations(self) -> "Report":
        """A study's report without the tables that quote listeners. No figure changes."""
        quoting = {name for part in self.parts.values() for name in part.whole.quoting}

        def kept(makers: TableMakers) -> TableMakers:
            return {n: make for n, make in makers.items() if n.rpartition("/")[2] not in quoting}

        printed = self._printed
        return Report(
            kept(self._makers),
            lambda: _without_tables(self.document(), quoting),
            self.attachments,
            printed and (lambda: kept(printed())),
        )

    def write(
        self,
        directory: str | Path,
        progress: Progress | None = None,
        audio: str | Path | ClipReader | None = None,
        *,
        show_early: Callable[[dict[str, Any]], None] | None = None,
    ) -> None:
        """Write report.html, report.pdf, results.xlsx, tables/, figures/ and any analysis.R.

        `progress` hears the share done, from 0 to 1, and what comes next. A report that shades
        words plays their clips if it has `audio`: the folder that the stimuli's names start from.
        `show_early` gets the findings and the first figures and tables, as `renderers.pages` lays
        them out, before the rest is drawn.
        """
        from earmark_analysis.renderers.files import write_report

        progress = progress or unwatched
        if isinstance(audio, str | Path):
            from earmark_analysis.audio.folder import clip_in

            audio = partial(clip_in, Path(audio))
        # Everything that may refuse the input comes before the first file.
        progress(0, "Computing the tables")
        tables = {name: rows for name, rows in self.tables.items() if len(rows.columns)}
        printed = LazyTables(self._printed()) if self._printed else tables
        document, folder, files = self.document(), Path(directory), self.attachments
        write_report(document, tables, dict(printed), folder, progress, files, audio, show_early)


def _without_tables(document: Document, names: set[str]) -> Document:
    def sections(chapter: Chapter) -> Iterator[Section]:
        for one in chapter.sections:
            blocks = [b for b in one.blocks if not (isinstance(b, TableBlock) and b.name in names)]
            if blocks:
                yield replace(one, blocks=blocks)

    chapters = [replace(one, sections=list(sections(one))) for one in document.chapters]
    return replace(document, chapters=[one for one in chapters if one.sections])
