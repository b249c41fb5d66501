"""Tukey's HSD on 50 groups of 20, against statsmodels. Run: uv run python benchmarks/tukey.py"""

import sys
from time import perf_counter

import numpy as np
from statsmodels.stats.multicomp import pairwise_tukeyhsd

from earmark_analysis.statistics.tukey import tukey_between

GROUPS, SIZE, TARGET = 50, 20, 10


def main() -> int:
    random = np.random.default_rng(0)
    samples = {f"g{i:02}": random.normal(i / 25, 1, SIZE) for i in range(GROUPS)}

    # One first call each, so that nothing is cached.
    start = perf_counter()
    ours = tukey_between(samples)
    middle = perf_counter()
    values, groups = np.concatenate(list(samples.values())), np.repeat(list(samples), SIZE)
    theirs = pairwise_tukeyhsd(values, groups)
    end = perf_counter()

    ratio = (end - middle) / (middle - start)
    gap = np.abs(ours["p_adjusted"] - theirs.pvalues).max()
    print(f"Tukey HSD, {GROUPS} groups, {len(ours):,} pairs")
    print(f"Earmark {middle - start:.3f} s, statsmodels {end - middle:.2f} s: {ratio:.0f} times")
    print(f"Largest difference between their p-values: {gap:.1e}")
    return int(ratio < TARGET or gap > 1e-5)


if __name__ == "__main__":
    sys.exit(main())
