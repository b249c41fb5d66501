"""The analysis of labels: its checks, its measures, and where its report comes from."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from earmark_analysis.answers.roles import Role
from earmark_analysis.document.blocks import Section
from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.paradigms.headline import Headline, headline_rows
from earmark_analysis.paradigms.labels import findings, methods, sections
from earmark_analysis.paradigms.labels.coded import Coded
from earmark_analysis.paradigms.labels.shares import percents_among
from earmark_analysis.paradigms.labels.tables import SAMPLED, LabelTables
from earmark_analysis.paradigms.measure import OVERALL, Measure, percent_correct
from earmark_analysis.statistics.arrays import Codes

MOST_LABELS = 500
#: Each listener has a confusion matrix, with a cell for each pair of labels.
MOST_CONFUSIONS = 20_000_000
CORRECT, CHOSEN, KAPPA = "Percent correct", "Percent of answers", "Fleiss’ kappa"


def label_roles(*, may_be_empty: bool) -> tuple[Role, ...]:
    return (
        Role("listener"),
        Role("stimulus"),
        Role("answer", blank=may_be_empty),
        Role("truth", optional=True, blank=True),
        Role("offered", optional=True),
        Role("follow_up", optional=True, blank=True),
        *(Role(name, optional=True, blank=True) for name in SAMPLED),
    )


class LabelAnalysis(LabelTables):
    label_columns = ("answer", "truth", "offered")

    def check(self) -> None:
        self.check_size()
        for name in self.options.by:
            self.column(name)
        if self.has("truth") and (differs := self.annotation.stimuli.departures(self.truth)).any():
            raise self.origin.error(
                self.answers["truth"][differs],
                "{} is not the truth that an earlier row gives this stimulus. Give each stimulus "
                "one truth, and each clip a name of its own.",
            )
        # A study may name what it offered and nobody chose; in a file that is likelier a slip.
        if not self.part.choices:
            for option, name, known in self.unchosen_options():
                raise InputError(
                    f"Option '{option}': nobody chose '{name}'. {suggestion(name, known)}"
                )

    def check_size(self) -> None:
        for column in self.answers.columns.intersection(["answer", "truth", "follow_up"]):
            cells = self.answers[column]
            labels = {label for text in cells.unique() for label in self.annotation.split(text)}
            if len(labels) > MOST_LABELS:
                raise InputError(
                    f"{self.origin.name}, column '{self.origin.headers.get(column, column)}': "
                    f"{len(labels):,} different labels, and at most {MOST_LABELS} can be analyzed. "
                    "Check that this is the column of labels, or merge rare ones."
                )
        listeners, choices = len(self.annotation.listeners.names), len(self.annotation.labels)
        if self.annotation.exclusive and listeners * choices**2 > MOST_CONFUSIONS:
            raise InputError(
                f"{self.origin.name}: with {listeners:,} listeners, at most "
                f"{int((MOST_CONFUSIONS / listeners) ** 0.5)} labels can be analyzed, and there "
                f"are {choices}. Merge rare labels, or analyze the listeners in groups."
            )

    def findings(self) -> Iterable[str]:
        return findings.findings(self)

    def methods(self) -> Iterable[str]:
        return methods.methods(self)

    def sections(self) -> Iterable[Section]:
        return sections.sections(self)

    def headlines(self) -> Iterable[Headline]:
        if not self.shares.empty:
            shares = self.shares[self.shares["attribute"] == "overall"]
            rows = headline_rows(shares, "label", "percent")
            yield Headline(CHOSEN, rows.sort_values("estimate", ascending=False), "label")
        if (cells := self.confusion) is not None and "truth" in cells:
            rows = headline_rows(cells[cells["truth"] == cells["answer"]], "truth", "percent")
            yield Headline("Percent recognized", rows, "label")

    def measured(self) -> list[str]:
        """The names of its `measures`."""
        return [*[CORRECT] * bool(len(self.correct)), CHOSEN, KAPPA]

    def measures(self) -> dict[str, pd.DataFrame]:
        makers = {CORRECT: self._percent_correct, CHOSEN: self._percent_chosen, KAPPA: self._kappas}
        columns = ["name", "n", "estimate", "se", "df"]
        return {label: makers[label]()[columns] for label in self.measured()}

    def _percent_correct(self) -> pd.DataFrame:
        right = self.correct.to_numpy(float)[:, None]
        cells = percents_among(Coded.of(self.scored_as), self.scored_rows, right, self.sampling)
        if self.options.speakers == "random":
            # One voice of an accent says nothing of the next.
            cells.loc[cells["voices"] == 1, ["se", "df"]] = np.nan
        return cells.rename(columns={"value": "name", "answers": "n"})

    def _percent_chosen(self) -> pd.DataFrame:
        names = {"label": "name", "answers": "n", "percent": "estimate"}
        return self.chosen_overall.drop(columns="n").rename(columns=names)

    def _kappas(self) -> pd.DataFrame:
        kappas = self.agreement_with_errors.query("kind == 'label'")
        names = {"label": "name", "fleiss_kappa": "estimate"}
        return kappas.rename(columns=names).assign(n=len(self.answers))

    @property
    def scored_rows(self) -> Codes:
        """The places of the answers that have a truth."""
        return np.flatnonzero(self.answers.index.isin(self.correct.index))

    def percent_right(self) -> "pd.Series[float]":
        return 100.0 * self.correct

    def describe(self, measure: str) -> Measure:
        if measure == CHOSEN:
            return Measure("the share of answers", "label", "that named {}", whole=100)
        if measure == KAPPA:
            return Measure("agreement (Fleiss’ kappa)", "label", "on {}")
        if self.annotation_type.exclusive:
            return percent_correct("true label", "on clips of {}")
        return Measure("the share of answers with exactly the true tags", whole=100)

    def observations(self) -> dict[str, pd.DataFrame]:
        """The values whose means are the measures, so that `compare` can pair them."""
        sources = self.answers[["listener", "stimulus", *self.sampling.clips.filter(SAMPLED)]]
        # Categories are quick to repeat for every label.
        sources = sources.astype("category")
        values = {}
        if CHOSEN in self.measured():
            labels, named = self.annotation.labels, self.annotation.named
            answer, label = np.divmod(np.arange(len(sources) * len(labels)), len(labels))
            names = pd.Categorical.from_codes(label, pd.Index(labels))
            chosen = 100 * named.toarray().ravel()
            values[CHOSEN] = sources.iloc[answer].assign(name=names, value=chosen)
        if len(self.correct):
            scored = sources.loc[self.correct.index]
            values[CORRECT] = scored.assign(name=self.scored_as, value=100.0 * self.correct)
        return values

    @property
    def scored_as(self) -> "pd.Series[str]":
        """The row of percent correct for each scored answer. Sets of tags are too rare for one."""
        if self.annotation_type.exclusive:
            return self.truth[self.correct.index]
        return pd.Series(OVERALL, self.correct.index)

    def estimates(self) -> "pd.Series[float]":
        if self._has_true_labels:
            return (100.0 * self.correct).groupby(self.scored_as).mean().rename(CORRECT)
        labels, named = self.annotation_type.parse(self.answers["answer"])
        percent = 100 * named.sum(axis=0) / len(self.answers)
        return pd.Series(percent, labels.tolist(), dtype=float, name=CHOSEN)

    @property
    def _has_true_labels(self) -> bool:
        return self.annotation_type.exclusive and len(self.correct) > 0
