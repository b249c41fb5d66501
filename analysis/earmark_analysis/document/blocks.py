"""A report as a document, before any format is chosen. All text in it is plain text."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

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
    #: Whether a cut keeps some rows for each value of the column `group`.
    by_group: bool = False


@dataclass(frozen=True, eq=False)
class Figure:
    """A figure, drawn once for all formats at each of its widths: a page's, or a column's."""

    #: The stem of its file's name.
    name: str
    caption: str
    #: Draws on an empty matplotlib figure that has the report's style. Never use pyplot.
    draw: Callable[["Canvas"], object]
    #: In inches, at most 9. See `charts.height_for`.
    height: float = 3.2
    #: Whether the report shows it at a column's width, beside the next figure or table.
    narrow: bool = False
    #: How many narrow figures share its line.
    across: int = 2
    #: Whether it is also drawn at the width that the report does not show, for its files.
    both_widths: bool = False


@dataclass(frozen=True, eq=False)
class Sound:
    """Something to hear: the HTML plays it, and the PDF names its file."""

    #: The stem of its file's name.
    name: str
    caption: str
    wav: bytes = field(repr=False)


class ShadedWord(NamedTuple):
    #: With `after`, the punctuation and space around it, which take no shade.
    before: str
    text: str
    after: str
    percent: float


class ShadedLine(NamedTuple):
    label: str
    #: The clip that says it, by its name in the answers.
    file: str
    #: How many answers its percentages are of.
    n: int
    words: Sequence[ShadedWord]
    right_to_left: bool = False


@dataclass(frozen=True, eq=False)
class Shaded:
    """Versions of a text, with a shade for each word. The HTML plays the clips that it is given."""

    title: str
    lines: Sequence[ShadedLine]


class Result(NamedTuple):
    """What a cell is about, so that its clips can be found."""

    part: str
    #: As the answers have it, whatever is printed.
    name: str
    #: Its round, scale and group, where the part has several.
    keys: dict[str, str]


class Cell(NamedTuple):
    text: str
    bold: bool = False
    #: Set as a superscript, and explained by the caption.
    marks: str = ""
    result: Result | None = None


@dataclass(frozen=True, eq=False)
class MainTable:
    """Systems down the side and measures across, ready for a paper. It has files of its own."""

    #: The stem of its files' names.
    name: str
    caption: str
    #: Headers that each span so many columns. Empty where one row of headers is enough.
    spans: Sequence[tuple[str, int]]
    headers: Sequence[str]
    #: Each begins with its name.
    rows: Sequence[Sequence[Cell]]

    @property
    def letters(self) -> int:
        """About how many letters wide it is."""
        return sum(max(len(cell.text) for cell in own) + 2 for own in zip(*self.rows, strict=True))

    @property
    def narrow(self) -> bool:
        """Whether it fits half of the report's page."""
        return self.letters <= 52


Block = Paragraph | Note | TableBlock | MainTable | Figure | Sound | Shaded


class Place(Enum):
    """Where in a report a section belongs."""

    #: On page one, whatever else must give way: one figure, and the main tables.
    OPENING = auto()
    #: Next to those, as what else bears on the answer. Keep it to one small figure or table.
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
    place: Place = Place.ANSWER
    #: Whether they begin with planned comparisons, and so go before all others.
    planned: bool = False
    #: Those sentences that may follow the main table, where page one has no room for them.
    lesser: Collection[str] = ()


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    #: Cautions about the whole report, shown on top.
    notes: Sequence[str]
    findings: Sequence[Findings]
    #: Texts to paste into a paper, in which an empty line begins a new paragraph.
    methods: Sequence[str]
    chapters: Sequence[Chapter]
    #: Paragraphs on what was read, with which the report begins.
    reading: Sequence[str] = ()
