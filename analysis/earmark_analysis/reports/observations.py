"""The answers behind one measure in two evaluations, numbered alike on both sides."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd

from earmark_analysis.statistics.arrays import BoolArray, Codes, FloatArray
from earmark_analysis.statistics.crossed_errors import combined
from earmark_analysis.statistics.mixed_model.terms import Term
from earmark_analysis.statistics.paired_means import PairedMeans

SAMPLED = ("listener", "sentence", "stimulus", "speaker")
#: Two mixes of strata are alike if no stratum's share differs by more than this.
ALIKE = 0.02


@runtime_checkable
class Pairable(Protocol):
    """An analysis whose measures are means. Any other is compared as if nothing were shared."""

    def observations(self) -> dict[str, pd.DataFrame]:
        """By the labels of `measures`, a row for each answer and name.

        The columns are name, value and listener, and whichever of sentence, stimulus and speaker
        are known. A trial of two voices has both as its speaker, as "a + b". A column `stratum`
        names kinds of trials, which are then compared at one mix.
        """


class Error(NamedTuple):
    se: float
    df: float
    #: The roles of which both sides had some of the same.
    common: list[str]


@dataclass(frozen=True, eq=False)
class Observations:
    values: FloatArray
    is_second: BoolArray
    #: For each column that both sides have: each answer's number, and what the numbers stand for.
    codes: Mapping[str, Codes]
    texts: Mapping[str, "pd.Index[str]"]

    @classmethod
    def of(cls, sides: Sequence[pd.DataFrame], people: Sequence[Mapping[str, str]]) -> Self:
        """Of the names that both `sides` have. A listener is in both only if `people` says so."""
        codes, texts = {}, {}
        for column in ("name", "stratum", *SAMPLED):
            if not all(column in rows for rows in sides):
                continue
            numbered = [pd.factorize(rows[column], use_na_sentinel=False) for rows in sides]
            names = [[str(name) for name in found.tolist()] for _, found in numbered]
            if column == "listener":
                names = [
                    [f"both {known[name]}" if name in known else f"{side} {name}" for name in own]
                    for side, (own, known) in enumerate(zip(names, people, strict=True))
                ]
            joint, texts[column] = pd.factorize(pd.Index(names[0] + names[1]))
            codes[column] = joint[np.concatenate([numbered[0][0], numbered[1][0] + len(names[0])])]
        values = np.concatenate([rows["value"].to_numpy(float) for rows in sides])
        whole = cls(values, np.arange(len(values)) >= len(sides[0]), codes, texts)
        whole = whole._where(~np.isnan(values))
        return whole._on_both_sides(whole.codes["name"])

    def _where(self, rows: BoolArray | Codes) -> Self:
        if rows.dtype == bool and rows.all():
            return self
        codes = {column: own[rows] for column, own in self.codes.items()}
        return replace(self, values=self.values[rows], is_second=self.is_second[rows], codes=codes)

    def _counts(self, codes: Codes) -> Codes:
        """Numbers × sides."""
        cells = np.bincount(2 * codes + self.is_second, minlength=2 * codes.max(initial=0) + 2)
        return cells.reshape(-1, 2)

    def _on_both_sides(self, codes: Codes) -> Self:
        return self._where(np.asarray(self._counts(codes).all(axis=1))[codes])

    @cached_property
    def by_name(self) -> dict[str, Self]:
        order = np.argsort(self.codes["name"], kind="stable")
        ends = np.bincount(self.codes["name"], minlength=len(self.texts["name"])).cumsum()
        rows = zip(self.texts["name"], np.split(order, ends[:-1]), strict=False)
        return {name: self._where(own) for name, own in rows if len(own)}

    def among(self, names: Sequence[str]) -> Self:
        return self._where(self.texts["name"].isin(names)[self.codes["name"]])

    @cached_property
    def _strata(self) -> Codes:
        return combined(self.codes["name"], self.codes.get("stratum", self.codes["name"]))

    @cached_property
    def matched(self) -> Self:
        """Without the strata that one side lacks. That may leave nothing."""
        return self._on_both_sides(self._strata) if "stratum" in self.codes else self

    @property
    def has_one_mix(self) -> bool:
        if "stratum" not in self.codes:
            return True
        counts = self._counts(self._strata)
        return bool(np.ptp(counts / counts.sum(axis=0), axis=1).max() <= ALIKE)

    @property
    def sizes(self) -> Codes:
        return np.bincount(self.is_second, minlength=2)

    @cached_property
    def _paired(self) -> PairedMeans:
        return PairedMeans(self.values, self.is_second, self._strata)

    @property
    def means(self) -> FloatArray:
        """Of each side, at one mix of names and strata."""
        return self._paired.means

    @cached_property
    def _terms(self) -> dict[str, Term]:
        roles = (role for role in SAMPLED if role in self.codes)
        return {role: Term(role, pd.factorize(self.codes[role])[0]) for role in roles}

    @cached_property
    def _met(self) -> dict[str, BoolArray]:
        """By role, levels × sides."""
        return {role: self._counts(term.codes) > 0 for role, term in self._terms.items()}

    def fewest(self, role: str) -> int:
        """How many levels the side has that has fewer."""
        return int(self._met[role].sum(axis=0).min()) if role in self._met else 0

    def sampled(self, random_speakers: bool) -> list[str]:
        """A single sentence that both sides had is no sample of sentences."""
        varying = (role for role, term in self._terms.items() if term.levels > 1)
        return [role for role in varying if role != "speaker" or random_speakers]

    def common(self, roles: Sequence[str]) -> list[str]:
        return [role for role in roles if self._met[role].all(axis=1).any()]

    def error(self, roles: Sequence[str]) -> Error:
        """Of the difference between the `means`, were `roles` drawn afresh."""
        se, df = self._paired.error([self._terms[role] for role in roles])
        if "speaker" in roles and (voices := self._two_voices()) is not None:
            by_voice = self._paired.jackknife_error(voices)
            se, df = by_voice if by_voice[0] > se else (se, df)
        return Error(se, df, self.common(roles))

    def _two_voices(self) -> Codes | None:
        """Answers × clips, where every trial has two voices."""
        codes, used = pd.factorize(self.codes["speaker"])
        pairs = [cell.partition(" + ") for cell in self.texts["speaker"][used]]
        if not all(plus for _, plus, _ in pairs):
            return None
        voices = pd.factorize(np.array(pairs, object)[:, ::2].ravel())[0]
        return voices.reshape(-1, 2)[codes]

    def speakers(self) -> Iterator[list[str]]:
        """For each side, the different cells of its column speaker."""
        for rows in (~self.is_second, self.is_second):
            if "speaker" not in self.codes:
                yield []
            else:
                yield self.texts["speaker"][pd.unique(self.codes["speaker"][rows])].tolist()
