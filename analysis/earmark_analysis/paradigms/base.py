"""What a paradigm's analysis provides, and what it may count on.

The paradigm `same-different` is the module or package `paradigms/same_different`, which sets
`ANALYSIS` to its subclass of `Analysis`. No other file names it. A small one::

    class LoudnessOptions(Options):
        leave_out: Names = ()

    class Loudness(Analysis[LoudnessOptions]):
        roles = (Role("listener"), Role("system"), Role("answer", number=True))
        coding = Numbers()
        options_type = LoudnessOptions

        @table
        def scores(self) -> pd.DataFrame:                    # tables/scores.csv
            return self.answers.groupby("system", as_index=False).agg(mean=("answer", "mean"))

        def findings(self) -> Iterator[str]:
            yield f"The loudest system was {self.scores.nlargest(1, 'mean').system.item()}."

        def methods(self) -> Iterator[str]:
            yield "Ratings were averaged for each system."

        def sections(self) -> Iterator[Section]:
            yield Section("Scores", [
                Figure("scores", "Mean loudness.", lambda figure: ...),
                TableBlock(self.scores, "Mean loudness by system.", name="scores"),
            ])

        def measures(self) -> dict[str, pd.DataFrame]:
            a = self.answers
            return {"Mean loudness": listener_means(a["system"], a["listener"], a["answer"])}

    ANALYSIS = Loudness

The core does the rest, so an analysis never sees it:

- It maps columns to roles and checks them. `self.answers` has a column for each role present:
  floats for a number, otherwise text with "" for an empty cell. All other columns are text too.
  `origin` knows each row by its index. There is always at least one row, but there may be
  just one listener or one system: an undefined figure is NaN, never 0 and never an error.
- It keeps only the analyzed test answers of one part, and makes one `Analysis` for each round and
  group. It stacks their tables, adding the columns `round` and `group`, and labels their findings,
  sections and figures.
- It writes the tables `listeners` and `settling`; the figure of how the result settles; and the
  methods sentences on question, choices, counts, exclusions and version.

With `comparing.Compares` among its bases, it takes planned comparisons.
To let `compare` pair people and sentences, add `observations`, as `reports.observations` describes.

Text is always plain text, which each renderer escapes. `document.blocks` has the blocks,
`document.charts` the shared figures and colors, `document.wording` the phrases, and
`statistics.means` has `listener_means`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import pandas as pd

from earmark_analysis.answers.codes import refuse_codes_in
from earmark_analysis.answers.codings import Coding
from earmark_analysis.answers.numbers import parse_numbers
from earmark_analysis.answers.roles import Role
from earmark_analysis.answers.selection import OUTCOME, SHARED_ROLES
from earmark_analysis.answers.sheet import Origin
from earmark_analysis.context import PartContext
from earmark_analysis.document.blocks import Section
from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.paradigms.headline import Headline
from earmark_analysis.paradigms.measure import Measure
from earmark_analysis.paradigms.options import Options

OptionsT = TypeVar("OptionsT", bound=Options)
FrameT = TypeVar("FrameT", bound=pd.DataFrame | None)

#: Columns of an export that describe neither a stimulus nor a listener.
BOOKKEEPING = frozenset(
    {
        *SHARED_ROLES,
        OUTCOME,
        "participant",
        "list",
        "position",
        "rt_ms",
        "plays",
        "answered_at",
        "excluded",
        "with_feedback",
    }
)


class table(cached_property[FrameT]):  # noqa: N801 - a decorator, like the one it extends
    """Marks a method as a result table, computed when first asked for. None: it does not apply."""


class Exclusion(NamedTuple):
    #: The rule's name, as in the column `excluded_by`.
    by: str
    reason: str


class Topic:
    """Tables, and what a report says about them."""

    def tables(self) -> dict[str, Callable[[], pd.DataFrame | None]]:
        """How to get each table, by name. Extend this for names that depend on the options."""
        return {
            name: partial(getattr, self, name)
            for owner in reversed(type(self).__mro__)
            for name, member in vars(owner).items()
            if isinstance(member, table)
        }

    def findings(self) -> Iterable[str]:
        """A few sentences in plain words, with which the report opens."""
        return ()

    def methods(self) -> Iterable[str]:
        """Whole sentences on the statistics that really ran. Repeats across groups appear once."""
        return ()

    def sections(self) -> Iterable[Section]:
        return ()


class Analysis(Topic, Generic[OptionsT]):
    """The analysis of one group's answers to one round of one part."""

    roles: ClassVar[tuple[Role, ...]]
    #: Its name in a title, where that is more than its name with a capital.
    title: ClassVar[str] = ""
    #: How other people's files write its answers.
    coding: ClassVar[Coding] = Coding()
    options_type: ClassVar[type[Options]] = Options
    #: The names of its tables that quote what listeners typed.
    quoting: ClassVar[tuple[str, ...]] = ()
    #: The names of its own rules for excluding listeners.
    own_rules: ClassVar[tuple[str, ...]] = ()
    #: The columns that hold labels, which the option `names` may rename.
    label_columns: ClassVar[tuple[str, ...]] = ()
    #: The answers that one of those keeps out, with its name in the column `excluded_by`.
    screened_out = pd.DataFrame()

    def __init__(
        self, answers: pd.DataFrame, options: OptionsT, part: PartContext, origin: Origin
    ) -> None:
        self.answers = answers
        self.options = options
        #: For wording and order only. Outside a study it has no question and no choices.
        self.part = part
        self.origin = origin
        #: The analyses of the study's other parts, for the same group.
        self.other_parts: Sequence[Analysis[Any]] = ()

    def check(self) -> None:
        """Refuse what the roles cannot, such as an option that names an unknown system.

        It runs once, on the answers of all groups and rounds together. To point at cells, use
        `raise self.origin.error(self.answers["answer"][bad], "{} is off the scale. Correct it.")`.
        """

    def exclusions(self) -> Mapping[str, Exclusion]:
        """Listeners whom the paradigm's own rule drops, with reasons. `analyzed` overrides it."""
        return {}

    def measures(self) -> dict[str, pd.DataFrame]:
        """What `compare` sets side by side, by axis label, with the headline measure first.

        Each frame has a row for each system, condition or label: name, n, estimate, se and df.
        Where se is NaN the difference is shown without a test.
        """
        raise NotImplementedError

    def headlines(self) -> Iterable[Headline]:
        """Its columns in the report's main table."""
        return ()

    def describe(self, measure: str) -> Measure:
        """How `compare` speaks of one of the `measures`, and whether it averages the rows."""
        return Measure(f"the {measure.lower()}")

    def check_comparable(self, other: Self, names: tuple[str, str]) -> None:
        """Refuse an evaluation whose figures mean something else, as on another scale."""

    def estimates(self) -> "pd.Series[float]":
        """The headline measure by name, as a series named with its axis label.

        To show how it settles, this runs on some twenty growing subsets of the listeners, so
        override it where `measures` is costly.
        """
        label, measure = next(iter(self.measures().items()))
        return measure.set_index("name")["estimate"].rename(label)

    @classmethod
    def across_groups(cls, groups: Mapping[str, Self]) -> Topic | None:
        """What needs every group at once. Their tables' rows have an empty `group`."""
        return None

    def topics(self) -> Iterable[Topic]:
        """What follows this analysis in the report, for the same answers."""
        return ()

    def on(self, answers: pd.DataFrame) -> Self:
        """The same analysis of other answers."""
        return type(self)(answers, self.options, self.part, self.origin)

    def with_options(self, **changes: Any) -> Self:
        """The analysis of the same answers, with some options changed."""
        options = self.options.model_copy(update=changes)
        other = type(self)(self.answers, options, self.part, self.origin)
        other.screened_out = self.screened_out
        return other

    def percent_right(self) -> "pd.Series[float] | None":
        """For a learning curve: from 0 to 100, for each answer that can be right or wrong."""
        return None

    def condition_column(self) -> str | None:
        """What reaction times are given by, in a speeded part."""
        return next(filter(self.has, ("condition", "system", "truth")), None)

    def has(self, column: str) -> bool:
        return column in self.answers

    @property
    def attributes(self) -> list[str]:
        """The columns that describe stimuli, or listeners (`listener_*`), and fill no role."""
        taken = BOOKKEEPING | {role.name for role in self.roles}
        return [name for name in self.answers.columns if name not in taken]

    def column(self, name: str) -> "pd.Series[Any]":
        """The column that an option names: by role or by the file's header, in any letter case."""
        known = {header: role for role, header in self.origin.headers.items() if self.has(role)}
        known |= {column: column for column in self.answers.columns}
        if found := {key.casefold(): column for key, column in known.items()}.get(name.casefold()):
            return self.answers[found]
        raise InputError(
            f"{self.origin.name}: no column named '{name}' has values. {suggestion(name, known)}"
        )

    def numbers(self, name: str) -> "pd.Series[float]":
        """A column as numbers, with NaN for empty cells. Text and codes are refused by row."""
        numbers = parse_numbers(self.column(name), self.origin)
        refuse_codes_in(numbers, self.origin)
        return numbers
