"""The random effects that a table of answers can support."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from earmark_analysis.statistics.arrays import FloatArray

IndexArray = NDArray[np.intp]

RESIDUAL = "residual"


@dataclass(frozen=True, eq=False)
class Term:
    """A way of grouping the answers, such as by listener, or by sentence and system."""

    name: str
    #: Each answer's level. Every level from 0 up is in use.
    codes: IndexArray
    #: A main effect shifts all systems alike, so a balanced comparison is free of it.
    main: bool = False

    @cached_property
    def sizes(self) -> FloatArray:
        return np.bincount(self.codes).astype(float)

    @property
    def levels(self) -> int:
        return len(self.sizes)

    @cached_property
    def members(self) -> sparse.csr_array:
        """Levels by answers: 1 where the answer belongs to the level."""
        return sparse.csr_array(indicators([self]).T)

    def totals(self, values: FloatArray) -> FloatArray:
        return np.asarray(np.bincount(self.codes, values), dtype=float)

    def centered(self, values: FloatArray) -> FloatArray:
        """Each value less the mean of its level."""
        return np.asarray(values - (self.totals(values) / self.sizes)[self.codes])

    def is_within(self, other: "Term") -> bool:
        """Whether each level lies inside a single level of `other`."""
        if self.levels < other.levels:
            return False
        parent = np.empty(self.levels, dtype=np.intp)
        parent[self.codes] = other.codes
        return bool((parent[self.codes] == other.codes).all())

    def is_same(self, other: "Term") -> bool:
        return self.levels == other.levels and self.is_within(other)

    def among(self, rows: IndexArray) -> "Term":
        return Term(self.name, pd.factorize(self.codes[rows])[0], self.main)


def column_term(column: "pd.Series[str]", *, main: bool = False) -> Term:
    """Group by a column's values, in sorted order. Empty cells form one level."""
    return Term(str(column.name), pd.factorize(column, sort=True, use_na_sentinel=False)[0], main)


def crossed(*terms: Term, name: str = "") -> Term:
    """The combinations of these terms' levels that occur."""
    codes = terms[0].codes
    for term in terms[1:]:
        codes = pd.factorize(codes * term.levels + term.codes)[0]
    return Term(name or " × ".join(term.name for term in terms), codes)


def indicators(terms: Sequence[Term]) -> sparse.csr_array:
    """Answers by the levels of all `terms`, side by side."""
    starts = np.cumsum([0, *(term.levels for term in terms)])
    columns = np.column_stack([term.codes for term in terms]) + starts[:-1]
    rows = np.arange(0, columns.size + 1, len(terms))
    shape = (len(columns), starts[-1])
    return sparse.csr_array((np.ones(columns.size), columns.ravel(), rows), shape=shape)


def sampled_terms(table: pd.DataFrame) -> dict[str, Term]:
    """What the test drew a sample of. Where sentences are not named, stimuli stand in for them."""
    item = "sentence" if "sentence" in table else "stimulus"
    roles = [role for role in ("listener", item, "speaker") if role in table]
    return {role: column_term(table[role], main=True) for role in roles}


def clip_term(table: pd.DataFrame) -> Term | None:
    """The recording that each answer is about, if the table tells recordings apart."""
    if not any(role in table for role in ("stimulus", "sentence", "speaker")):
        return None
    roles = [role for role in ("stimulus", "sentence", "speaker", "system") if role in table]
    return crossed(*(column_term(table[role]) for role in roles), name="clip")


def random_terms(
    table: pd.DataFrame, sampled: dict[str, Term], system: Term, factors: Sequence[Term] = ()
) -> list[Term]:
    """Every distinct random effect, the residual first. Of two that coincide, the first stays."""
    listener, *materials = sampled.values()
    candidates = [Term(RESIDUAL, np.arange(len(system.codes)))]
    for term in sampled.values():
        # Sentences that belong to one system each are no main effect: they never cancel.
        own = term.is_within(system)
        candidates += [Term(term.name, term.codes)] if own else [term, crossed(term, system)]
    candidates += [crossed(listener, term) for term in materials]
    if len(materials) > 1:
        candidates.append(crossed(*materials))
    if (clip := clip_term(table)) is not None:
        candidates += [clip, crossed(clip, system), crossed(listener, clip)]
    if "stimulus" in table:
        # Distinct from the clip only where one recording counts toward several systems.
        candidates.append(column_term(table["stimulus"]))
    candidates += [crossed(term, factor) for term in sampled.values() for factor in factors]

    terms: list[Term] = []
    for term in candidates:
        # A voice that never changes within a system is part of that system.
        if not system.is_within(term) and not any(term.is_same(kept) for kept in terms):
            terms.append(term)
    return terms
