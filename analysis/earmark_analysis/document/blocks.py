"""A report as a document, before any format is chosen. All text in it is plain text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Note:
    """A caution that stands out, such as that there are too few listeners to tell."""

    text: str


@dataclass(frozen=True, eq=False)
class TableBlock:
    """Rows to show. Choose at most eight or so columns, so that they fit a printed page.

    Headers and numbers are formatted from the columns' names and values (see `formatting`).
    """

    rows: pd.DataFrame
    caption: str
    #: The result table that holds these rows in full. Only then are long tables cut short.
    name: str = ""
    most_rows: int = 80


@dataclass(frozen=True, eq=False)
class Figure:
    """A figure as wide as the page, drawn once for all formats."""

    #: The stem of its file's name.
    name: str
    caption: str
    #: Draws on an empty matplotlib figure that has the report's style. Never use pyplot.
    draw: Callable[["Canvas"], object]
    #: In inches, at most 9. See `charts.height_for`.
    height: float = 3.2


@dataclass(frozen=True, eq=False)
class Sound:
    """Something to hear: the HTML plays it, and the PDF names its file."""

    #: The stem of its file's name.
    name: str
    caption: str
    wav: bytes = field(repr=False)


Block = Paragraph | Note | TableBlock | Figure | Sound


class Place(Enum):
    """Where in a report a section belongs."""

    #: On page one, under the findings. Keep it to one small figure or table.
    ANSWER = auto()
    #: After the answer, and before the methods.
    LISTENERS = auto()
    DETAILS = auto()
    #: At the end, as tables of every pair are.
    APPENDIX = auto()


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    place: Place = Place.DETAILS


@dataclass(frozen=True)
class Chapter:
    title: str
    sections: Sequence[Section]
    #: The folder of its tables and figures; empty for the top one.
    folder: str = ""


@dataclass(frozen=True)
class Findings:
    heading: str
    sentences: Sequence[str]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    #: Cautions about the whole report, shown on top.
    notes: Sequence[str]
    findings: Sequence[Findings]
    #: Paragraphs to paste into a paper.
    methods: Sequence[str]
    chapters: Sequence[Chapter]
    #: Paragraphs on what was read, with which the report begins.
    reading: Sequence[str] = ()
