"""Krippendorff's alpha against the krippendorff package, on 200,000 simulated answers.

    uv run python benchmarks/alpha.py

Memory is the peak that each allocates beyond its input. The package is handed its listeners ×
clips matrix ready made; Earmark starts from a row for each answer. The script fails if the two
differ, or if Earmark needs more than a tenth of the memory. The package needs about 3 GB.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable

import krippendorff
import numpy as np

from earmark_analysis.statistics.ballots import Ballots, one_hot
from earmark_analysis.statistics.krippendorff_alpha import interval_alpha, nominal_alpha

CLIPS, LISTENERS = 10_000, 20


def measure(alpha: Callable[[], float]) -> tuple[float, float, float]:
    """The value, megabytes and seconds."""
    tracemalloc.start()
    start = time.process_time()
    value = float(alpha())
    seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return value, peak / 1e6, seconds


def compare(title: str, ours: Callable[[], float], grid: np.ndarray, level: str) -> bool:
    found = measure(ours)
    peer = measure(lambda: krippendorff.alpha(grid, level_of_measurement=level))
    shown = "alpha {:.6f}, {:,.0f} MB, {:.3f} s".format
    print(
        f"{title}: Earmark {shown(*found)}; krippendorff {shown(*peer)}; "
        f"1/{peer[1] / found[1]:.0f} of the memory (target 1/10)"
    )
    return abs(found[0] - peer[0]) < 1e-9 and 10 * found[1] <= peer[1]


def main() -> int:
    random = np.random.default_rng(0)
    quality = random.uniform(10, 90, CLIPS)
    grid = random.normal(quality, 12, (LISTENERS, CLIPS)).clip(0, 100).round().astype(int)
    listeners, clips = np.indices(grid.shape).reshape(2, -1)
    answers = grid.ravel()

    def interval() -> float:
        return interval_alpha(clips, listeners, answers)

    def nominal() -> float:
        return float(nominal_alpha(Ballots.cast(clips, listeners, one_hot(answers))).overall)

    met = [
        compare("Interval, ratings on 0–100", interval, grid, "interval"),
        compare("Nominal, the same as 101 labels", nominal, grid, "nominal"),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
