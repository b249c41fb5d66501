"""What a layout provides. Each is a module of this package that sets `LAYOUT`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.sheet import Sheet


@dataclass(frozen=True)
class Preset:
    """What a tool fixes. Whatever the researcher gives wins over it."""

    #: Count rows that are left out with `Sheet.without`, and say what else was done with
    #: `Sheet.telling`. `wide.stacked` gives each of a row's answers a row of its own.
    sheet: Sheet
    #: The header for each role. One is passed over if the paradigm lacks the role, if the sheet
    #: lacks the header, or if a column has the role's own name.
    columns: Mapping[str, str] = field(default_factory=dict)
    paradigm: str | None = None
    #: Options of that paradigm's analysis.
    options: Mapping[str, Any] = field(default_factory=dict)


class Layout(ABC):
    """How one tool writes its results."""

    #: It follows "as", in "Earmark read 14 rows of a.csv as results from webMUSHRA."
    description: ClassVar[str]
    #: Some of its headers, by which the header row is told from a title.
    headers: ClassVar[tuple[str, ...]] = ()
    #: Whether each value is known to be meant as it stands, so that none is doubted.
    exact: ClassVar[bool] = False

    @abstractmethod
    def fits(self, sheet: Sheet) -> bool: ...

    def preset(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Preset:
        """`paradigm` is None if the researcher named none."""
        return Preset(sheet)
