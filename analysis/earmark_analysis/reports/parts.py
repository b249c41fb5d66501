"""One part's answers, analyzed apart for each round, scale and group, with their tables stacked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd

from earmark_analysis.answers.roles import Role, checked_answers, checked_column, require_columns
from earmark_analysis.answers.selection import OUTCOME, select, split_missed
from earmark_analysis.answers.sheet import Sheet, is_filled
from earmark_analysis.context import PartContext
from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.paradigms.base import Analysis, Exclusion, Topic
from earmark_analysis.paradigms.comparing import Compares
from earmark_analysis.reports.factors.attributes import attributes
from earmark_analysis.reports.factors.topic import factor_topics
from earmark_analysis.reports.learning import learning_topics
from earmark_analysis.reports.planned import Planned, is_planned
from earmark_analysis.reports.reaction_times import ReactionTimes
from earmark_analysis.reports.settling import Settling
from earmark_analysis.reports.these_sentences import TheseSentences
from earmark_analysis.scoring.outcomes import BY_OPTION, CAUSES, KEPT, Outcome, outcome_of
from earmark_analysis.tables.ordering import natural_order

MOST_GROUPS = 100


@dataclass(frozen=True)
class Slice:
    """The results for one round, scale and group. `keys` holds those that the part has."""

    keys: Mapping[str, str]
    topic: Topic

    @property
    def label(self) -> str:
        names = [f"{key} {value}" if value else "all groups" for key, value in self.keys.items()]
        return ", ".join(names)


class PartAnalysis:
    """Checks everything when it is made, and computes nothing until asked."""

    def __init__(self, kind: type[Analysis[Any]], sheet: Sheet, context: PartContext) -> None:
        self.context, self.sheet = context, sheet
        self.options = kind.options_type.checked(context.options)
        require_columns(sheet, kind.roles)
        self.selection = select(sheet)
        self.dropped = self._asked_to_exclude(sheet)
        answered, missed = split_missed(self._without_dropped(self.selection.kept))
        #: The trials whose deadline passed, as text. None unless the part was speeded.
        self.missed = missed
        answers = checked_answers(answered, kind.roles)
        if "analyzed" in sheet.cells:
            screened_out = self._marked_as_screened_out(kind, sheet)
        else:
            unscreened = Sheet(answers, sheet.origin)
            if len(answers):
                self.dropped |= kind(answers, self.options, context, sheet.origin).exclusions()
            answers = self._without_dropped(unscreened).cells
            screened_out = unscreened.cells.drop(answers.index)
            rules = {name: one.by for name, one in self.dropped.items()}
            if len(screened_out):
                screened_out["excluded_by"] = screened_out["listener"].map(rules)
        #: The analysis of all rounds and groups together, which is checked but never reported.
        self.whole = kind(answers, self.options, context, sheet.origin)
        self.whole.screened_out = screened_out
        self.analyses: list[tuple[dict[str, str], Analysis[Any]]] = []
        if len(answers):
            self.whole.check()
            attributes(self.whole)
            if missed is not None and self.whole.has("rt_ms"):
                self.whole.numbers("rt_ms")
            self.analyses = self._split()

    def _asked_to_exclude(self, sheet: Sheet) -> dict[str, Exclusion]:
        is_needed = self.options.exclude and "listener" in sheet.cells
        known = sheet.cells["listener"].unique().tolist() if is_needed else []
        for name in self.options.exclude:
            if name not in known:
                raise InputError(
                    f"Option 'exclude': no listener '{name}'. {suggestion(name, known)}"
                )
        return dict.fromkeys(self.options.exclude, Exclusion(CAUSES[Outcome.BY_HAND], BY_OPTION))

    def _marked_as_screened_out(self, kind: type[Analysis[Any]], sheet: Sheet) -> pd.DataFrame:
        """An export's answers that one of the paradigm's own rules, and nothing else, keeps out."""
        rows = self.selection.given
        if not kind.own_rules or "excluded_by" not in rows:
            return pd.DataFrame()
        causes = {f"{rule}:{self.context.name}": rule for rule in kind.own_rules}
        rows = rows.assign(excluded_by=rows["excluded_by"].map(causes)).dropna(subset="excluded_by")
        own = self._without_dropped(Sheet(rows.drop(columns="analyzed"), sheet.origin))
        return checked_answers(own, kind.roles)

    def _without_dropped(self, sheet: Sheet) -> Sheet:
        return sheet.where(~sheet.cells["listener"].isin(self.dropped)) if self.dropped else sheet

    def _split(self) -> list[tuple[dict[str, str], Analysis[Any]]]:
        answers, origin = self.whole.answers, self.whole.origin
        keys = ["round"] if "round" in answers and answers["round"].nunique() > 1 else []
        if "scale" in answers and any(role.name == "scale" for role in self.whole.roles):
            keys.append("scale")
        if "group" in answers and not self.options.pool_groups:
            keys.append("group")
        if not keys:
            return [({}, self.whole)]
        for key in keys:
            checked_column(answers[key], Role(key), origin)
        pieces = answers.groupby(keys)
        if pieces.ngroups > MOST_GROUPS:
            raise InputError(
                f"{origin.name}: {pieces.ngroups} groups, scales or rounds, and a report holds at "
                f"most {MOST_GROUPS}. Rename the column if it means something else."
            )
        stated = getattr(self.options, "scale", None)
        listed = list(stated) if isinstance(stated, dict) else []

        def place(values: Any) -> Any:
            """Scales come in the order in which the study, or the option, lists them."""
            own = dict(zip(keys, values, strict=True))
            if own.get("scale") in listed:
                own["scale"] = listed.index(own["scale"])
            return natural_order(str(tuple(own.values())))

        analyses = []
        for values, rows in sorted(pieces, key=lambda piece: place(piece[0])):
            analysis, others = self.whole.on(rows), self.whole.screened_out
            if len(others):
                analysis.screened_out = others[(others[keys] == list(values)).all(axis=1)]
            analyses.append((dict(zip(keys, map(str, values), strict=True)), analysis))
        return analyses

    @cached_property
    def slices(self) -> list[Slice]:
        slices = []
        rounds: dict[object, list[tuple[dict[str, str], Analysis[Any]]]] = {}
        for keys, analysis in self.analyses:
            rounds.setdefault((keys.get("round"), keys.get("scale")), []).append((keys, analysis))
        for members in rounds.values():
            if len(members) > 1:
                groups = {keys["group"]: analysis for keys, analysis in members}
                if across := self.whole.across_groups(groups):
                    slices.append(Slice(members[0][0] | {"group": ""}, across))
            for keys, analysis in members:
                own = [analysis, *analysis.topics(), *self._speed(keys, analysis)]
                own += [*learning_topics(analysis), Settling(analysis)]
                own += [TheseSentences(analysis)] * isinstance(analysis, Compares)
                if is_planned(analysis):
                    slices.append(Slice(keys, Planned(analysis)))
                slices += [Slice(keys, topic) for topic in own]
            slices += [Slice(*found) for found in factor_topics(self.whole, members)]
        return slices

    def _speed(self, keys: Mapping[str, str], analysis: Analysis[Any]) -> list[Topic]:
        if (missed := self.missed) is None:
            return []
        for key, value in keys.items():
            missed = missed[missed[key] == value]
        return [ReactionTimes(analysis, missed)]

    @property
    def claiming(self) -> list[Slice]:
        """Those that findings rest on. A claim from every round would give chance several tries."""
        return [piece for piece in self.slices if piece.keys.get("round") not in self.context.heats]

    def tables(self) -> dict[str, Callable[[], pd.DataFrame | None]]:
        return {**stacked_tables(self.slices), "listeners": lambda: self.listeners}

    @cached_property
    def listeners(self) -> pd.DataFrame | None:
        """A row for each listener who answered this part, with what became of them."""
        given = self.selection.given
        if "listener" not in given:
            return None
        given = given[given["listener"] != ""]
        counted = given["analyzed"] & ~given["listener"].isin(self.dropped)
        # Groups often number their listeners from 1, so a name is one person only within a group.
        apart = "group" in given and is_filled(given["group"]) and not self.options.pool_groups
        keys = ["listener", "group"] if apart else ["listener"]
        by_listener = given.assign(analyzed=counted).groupby(keys, sort=False)
        rows = by_listener.agg(answers=("analyzed", "size"), analyzed=("analyzed", "sum"))
        said = given.reindex(columns=[OUTCOME, "excluded_by", "reason"], fill_value="")
        said = said.groupby([given[key] for key in keys], sort=False).max()
        names = rows.index.get_level_values("listener")
        fates = map(self._fate, names, rows["analyzed"] > 0, *(said[column] for column in said))
        rows[["outcome", "excluded_by", "reason"]] = list(fates) if len(rows) else ""
        rows["excluded"] = rows["analyzed"] == 0
        columns = ["excluded", "reason", "answers", "analyzed", "outcome", "excluded_by"]
        return rows[columns].reset_index()

    def _fate(self, name: str, analyzed: bool, outcome: str, by: str, reason: str) -> list[str]:
        """A listener's outcome in this part, its cause and its reason, given what the rows say."""
        if analyzed:
            return [
                str(Outcome.RESTORED if outcome == Outcome.RESTORED else Outcome.ANALYZED),
                "",
                "",
            ]
        by, reason = self.dropped.get(name, (by, reason))
        if by or outcome in ("", *KEPT):
            outcome = str(outcome_of(by) if by else Outcome.MARKED)
        return [outcome, by, reason or ("" if by else "marked as not analyzed")]

    @property
    def analyzed_listeners(self) -> int:
        return 0 if self.listeners is None else int((~self.listeners["excluded"]).sum())


def stacked_tables(slices: list[Slice]) -> dict[str, Callable[[], pd.DataFrame | None]]:
    makers: dict[str, list[tuple[Slice, Callable[[], pd.DataFrame | None]]]] = {}
    # A group's own tables set the order of names and rows; those across groups follow.
    for piece in sorted(slices, key=lambda piece: piece.keys.get("group") == ""):
        for name, make in piece.topic.tables().items():
            makers.setdefault(name, []).append((piece, make))
    return {name: partial(_stacked, sources) for name, sources in makers.items()}


def _stacked(sources: list[tuple[Slice, Callable[[], pd.DataFrame | None]]]) -> pd.DataFrame | None:
    frames = []
    for piece, make in sources:
        if (frame := make()) is not None:
            keys = {key: value for key, value in piece.keys.items() if key not in frame}
            frames.append(frame.assign(**keys)[[*keys, *frame.columns]])
    if not frames:
        return None
    return pd.concat([frame for frame in frames if len(frame)] or frames[:1], ignore_index=True)
