"""What a layout provides. Each is a module of this package that sets `LAYOUT`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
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
    #: lacks the header, or if a column has the role's own name. That last does not hold for
    #: `answer`, since a column of that name often holds the right answer.
    columns: Mapping[str, str] = field(default_factory=dict)
    paradigm: str | None = None
    #: Options of that paradigm's analysis.
    options: Mapping[str, Any] = field(default_factory=dict)
    #: The headers that the researcher chose, which are offered for a role that nothing fills.
    own: Sequence[str] = ()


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

    def trials(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Sheet:
        """The rows that answer the question, of those that the researcher's filters have kept."""
        return sheet
