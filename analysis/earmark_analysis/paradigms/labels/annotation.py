"""One column of answers as labels on clips, and the verdicts on them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from earmark_analysis.answers.label_codings import SEPARATOR
from earmark_analysis.paradigms.labels.coded import Coded, sort_key
from earmark_analysis.paradigms.labels.options import LabelOptions
from earmark_analysis.statistics.arrays import BoolArray, Codes, FloatArray
from earmark_analysis.statistics.ballots import Ballots, one_hot
from earmark_analysis.statistics.cohen_kappa import Tallies
from earmark_analysis.statistics.dawid_skene import Consensus, dawid_skene
from earmark_analysis.statistics.large_panel import large_panel_probability
from earmark_analysis.statistics.majority_vote import (
    DECIMALS,
    Majority,
    majority_label,
    majority_tags,
)


@dataclass(frozen=True, eq=False)
class Verdict:
    """The consensus. Its arrays have a row for each clip."""

    #: Clips × labels: which labels the consensus gives.
    labels: BoolArray
    #: Clips × labels: that the label applies, by Dawid and Skene's model.
    posterior: FloatArray
    converged: bool


class Annotation(ABC):
    """It knows only the labels that somebody chose, so others on offer change no figure."""

    #: Whether each answer is exactly one label.
    exclusive: ClassVar[bool]

    def __init__(
        self, stimuli: Coded, listeners: Coded, cells: "pd.Series[str]", options: LabelOptions
    ) -> None:
        self.stimuli, self.listeners, self.options = stimuli, listeners, options
        #: `named` is answers × labels.
        self.labels, self.named = self.parse(cells)

    @classmethod
    def parse(cls, cells: "pd.Series[str]") -> tuple[NDArray[np.object_], sparse.csr_array]:
        """The labels in `cells`, and a row for each cell with 1 for each label in it."""
        codes, texts = pd.factorize(cells)
        found = [(row, label) for row, text in enumerate(texts) for label in cls.split(text)]
        labels = Coded.of(pd.Series([label for _, label in found], dtype=object))
        places = np.array([row for row, _ in found], dtype=np.intp), labels.codes
        in_text = sparse.csr_array((np.ones(len(found)), places), (len(texts), len(labels.names)))
        return labels.names, in_text[codes]

    @staticmethod
    def split(text: str) -> Iterable[str]:
        return [text] if text else []

    @cached_property
    def ballots(self) -> Ballots:
        return Ballots.cast(self.stimuli.codes, self.listeners.codes, self.named)

    @cached_property
    def tallies(self) -> Tallies:
        return Tallies.against(self.ballots, self.verdict.labels)

    @cached_property
    @abstractmethod
    def majority(self) -> Majority: ...

    @cached_property
    @abstractmethod
    def verdict(self) -> Verdict: ...

    @cached_property
    def probability(self) -> FloatArray:
        """That a large panel would give each clip its consensus, with tags taken as independent.

        Without smoothing it is Dawid and Skene's own.
        """
        checked = self.ballots.voters.max() > 1 or self._fits
        probability = np.full(len(self.stimuli.names), 1.0 if checked else np.nan)
        for ballots, fit in zip(self._questions, self._fits, strict=True):
            smoothed = self.options.smoothing
            probability *= large_panel_probability(ballots, fit) if smoothed else fit.probability
        return probability

    @cached_property
    @abstractmethod
    def _questions(self) -> list[Ballots]:
        """The ballots on each thing that has a consensus of its own."""

    @staticmethod
    @abstractmethod
    def majority_matches(votes: FloatArray, voters: Codes, labels: BoolArray) -> FloatArray:
        """For each row of `votes`, the chance that its majority is `labels`, with ties drawn."""

    @abstractmethod
    def consensus_without_each(self) -> BoolArray:
        """Ballots × labels: the consensus on the ballot's clip, had the ballot not been cast."""

    def written(self, marks: BoolArray) -> NDArray[np.object_]:
        """Rows × labels as a cell for each row, written as answers are."""
        cells = np.full(len(marks), "", dtype=object)
        for label, rows in zip(self.labels, marks.T, strict=True):
            before = cells[rows]
            before[before != ""] += SEPARATOR
            cells[rows] = before + label
        return cells

    @classmethod
    def tidy(cls, cells: "pd.Series[str]") -> "pd.Series[str]":
        """`cells` as `written` would have them, so that equal sets of tags are equal texts."""
        if cls.exclusive:
            return cells
        in_order = {text: sorted(cls.split(text), key=sort_key) for text in cells.unique()}
        return cells.map({text: SEPARATOR.join(labels) for text, labels in in_order.items()})

    @cached_property
    def _fits(self) -> list[Consensus]:
        smoothing, iterations = self.options.smoothing, self.options.iterations
        return [
            dawid_skene(one, smoothing=smoothing, iterations=iterations) for one in self._questions
        ]


class OneLabel(Annotation):
    exclusive = True

    @cached_property
    def majority(self) -> Majority:
        return majority_label(self.ballots)

    @staticmethod
    def majority_matches(votes: FloatArray, voters: Codes, labels: BoolArray) -> FloatArray:
        leading = votes > votes.max(axis=1, keepdims=True) - 10.0**-DECIMALS
        return np.asarray((leading & labels).any(axis=1) / leading.sum(axis=1))

    @cached_property
    def _questions(self) -> list[Ballots]:
        return [self.ballots]

    @cached_property
    def verdict(self) -> Verdict:
        (fit,) = self._fits
        labels = fit.label[:, None] == np.arange(len(self.labels))
        return Verdict(labels, fit.posterior, fit.converged)

    def consensus_without_each(self) -> BoolArray:
        return np.eye(len(self.labels), dtype=bool)[self._fits[0].without_each(self.ballots)]


class Tags(Annotation):
    """Each label is a yes-or-no question of its own."""

    exclusive = False

    @staticmethod
    def split(text: str) -> Iterable[str]:
        return _tags_in(text)

    @cached_property
    def majority(self) -> Majority:
        untagged = one_hot(np.zeros_like(self.stimuli.codes), weights=self.named.sum(axis=1) == 0)
        votes = Ballots.cast(self.stimuli.codes, self.listeners.codes, untagged).votes
        return majority_tags(self.ballots, votes[:, 0])

    @staticmethod
    def majority_matches(votes: FloatArray, voters: Codes, labels: BoolArray) -> FloatArray:
        lead = votes - voters[:, None] / 2
        tied = np.abs(lead) < 10.0**-DECIMALS
        return np.asarray((tied | ((lead > 0) == labels)).all(axis=1) * 0.5 ** tied.sum(axis=1))

    @cached_property
    def _questions(self) -> list[Ballots]:
        return [self.ballots.no_or_yes(label) for label in range(len(self.labels))]

    @cached_property
    def verdict(self) -> Verdict:
        fits = self._fits
        shape = len(fits), len(self.stimuli.names)
        return Verdict(
            np.reshape([fit.label for fit in fits], shape).T == 1,
            np.reshape([fit.posterior[:, 1] for fit in fits], shape).T,
            all(fit.converged for fit in fits),
        )

    def consensus_without_each(self) -> BoolArray:
        yes = [
            fit.without_each(one) == 1 for fit, one in zip(self._fits, self._questions, strict=True)
        ]
        return np.reshape(yes, (len(yes), len(self.ballots.stimulus))).T


@lru_cache(maxsize=10_000)  # A report reads the same answers again for each subset of listeners.
def _tags_in(text: str) -> frozenset[str]:
    return frozenset(tag.strip() for tag in text.split(SEPARATOR)) - {""}
