"""F tests of systems × the values of an attribute. docs/methods/two-factors.md explains them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.mixed_model.fit import MixedModel, fit_mixed_model
from earmark_analysis.statistics.mixed_model.terms import IndexArray, column_term
from earmark_analysis.statistics.two_way import FTest, box_epsilon


@dataclass(frozen=True, eq=False)
class TwoFactorModel:
    """`table` has `system` and `value`, and otherwise is as for `fit_mixed_model`.

    Cells are in the sorted order of their values, and then of their systems.
    """

    table: pd.DataFrame
    fixed_speakers: bool = False

    @cached_property
    def apart(self) -> dict[str, MixedModel]:
        """A model of each value's answers alone, with variances of its own."""
        return {
            str(value): fit_mixed_model(rows, fixed_speakers=self.fixed_speakers)
            for value, rows in self.table.groupby("value")
        }

    @cached_property
    def joint(self) -> MixedModel:
        """A mean for each cell. A listener's taste in systems is the same for every value."""
        table = self.table.assign(cell=self.table.groupby(["value", "system"]).ngroup())
        factors = [column_term(table[name]) for name in ("system", "value")]
        return fit_mixed_model(
            table, by="cell", factors=factors, fixed_speakers=self.fixed_speakers
        )

    def test(self, contrasts: FloatArray, doubt: FloatArray | float = 0) -> FTest:
        """Wald's test that all `contrasts` are 0. `doubt` adds to the cells' covariance."""
        model, count = self.joint, len(contrasts)
        if not count or not model.has_uncertainty:
            return FTest(count)
        variances, axes = np.linalg.eigh(contrasts @ (self._covariance + doubt) @ contrasts.T)
        if variances[0] <= 1e-12 * variances[-1]:
            return FTest(count)
        # These are independent, and each has a variance of 1.
        scaled = axes.T @ contrasts / np.sqrt(variances)[:, None]
        loadings = np.column_stack(
            [((scaled @ term) * scaled).sum(axis=1) for term in model.adjusted_loadings]
        )
        df = 2 / ((loadings @ model.components.covariance) * loadings).sum(axis=1)
        f = float(np.mean((scaled @ model.adjusted_means) ** 2))
        return self._for_unequal_variances(FTest(count, _joint_df(df), f), scaled)

    @cached_property
    def _covariance(self) -> FloatArray:
        return _pooled_covariance(self.joint)

    def _for_unequal_variances(self, test: FTest, contrasts: FloatArray) -> FTest:
        """Pooling goes by the values' sizes, but a small value weighs most in a contrast.

        So a few noisy listeners would pass for an effect. As in Welch's test, each value's own
        variance counts by its weight. With values of equal size, F and df stay as they are.
        """
        pooled, own = np.zeros((2, test.df1, test.df1))
        shares = []
        for cells, model in zip(self._cells_of_values, self.apart.values(), strict=True):
            block, weights = self._covariance[np.ix_(cells, cells)], contrasts[:, cells]
            usual = weights @ block @ weights.T
            if np.trace(usual) > 1e-9:
                shown = (
                    weights @ _own_covariance(model) @ weights.T if self._shows(model) else usual
                )
                pooled, own = pooled + usual, own + shown
                shares.append((np.trace(usual), np.trace(shown), len(model.response)))
        weight, found, n = np.array(shares).T
        excess = (found.sum() / weight.sum()) / np.average(found / weight, weights=n)
        df = test.df2 * weight.sum() ** 2 / ((weight**2 / n).sum() * n.sum())
        root = np.linalg.inv(np.linalg.cholesky(pooled))
        return FTest(test.df1, max(df, 1), test.f / excess, box_epsilon(root @ own @ root.T))

    @cached_property
    def _cells_of_values(self) -> Sequence[IndexArray]:
        ends = np.cumsum([len(model.names) for model in self.apart.values()])
        return np.split(np.arange(ends[-1]), ends[:-1])

    def _shows(self, model: MixedModel) -> bool:
        """Whether one value's answers can show all their variances. One voice cannot."""
        varying = (role for role, term in self.joint.sampled.items() if term.levels > 1)
        return model.has_uncertainty and all(model.roles[role].levels > 1 for role in varying)


def _own_covariance(model: MixedModel) -> FloatArray:
    """Of the adjusted means: the pooled one, but with each pair's own spread."""
    pooled, count = _pooled_covariance(model), len(model.names)
    if count < 2:
        return pooled
    first, second = np.triu_indices(count, 1)
    pairs = np.zeros_like(pooled)
    pairs[first, second] = model.differences(first, second).standard_error ** 2
    centering = np.eye(count) - 1 / count
    return np.asarray(pooled - centering @ (pooled + (pairs + pairs.T) / 2) @ centering)


def _pooled_covariance(model: MixedModel) -> FloatArray:
    return np.tensordot(model.components.variances, model.adjusted_loadings, 1)


def _joint_df(df: FloatArray) -> float:
    """From that of each independent contrast, by Fai and Cornelius's rule, as in lmerTest."""
    if df.min() <= 2:
        return float(df.min())
    mean = (df / (df - 2)).mean()
    return float(2 * mean / (mean - 1))
