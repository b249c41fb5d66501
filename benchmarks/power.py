"""The power that `earmark power` predicts, beside the power that Earmark's analysis then has.

Pilots and studies are simulated from one population. The prediction is the mean over the pilots,
and should lie within 10 points of the share of studies that find the difference. A single pilot
also misjudges the variances by chance, which the last two columns show. Exits 1 on a miss.
"""

import argparse
import sys

import numpy as np
import pandas as pd
from power_cases import CASES

from earmark_analysis import plan_power

TOLERANCE = 10


def measure(case, pilots, studies, rng):
    listeners, sentences = zip(*case.sizes, strict=True)
    tables = pd.concat(
        plan_power(
            case.simulate(rng, *case.pilot),
            case.paradigm,
            case.difference,
            listeners=listeners,
            sentences=sentences,
            keep="*",
        ).tables["power"]
        for _ in range(pilots)
    ).groupby(["listeners", "sentences"])
    for size in case.sizes:
        found = np.mean([case.finds(case.simulate(rng, *size)) for _ in range(studies)])
        said = tables.get_group(size)
        print(f"{case.paradigm} {size}: {said['power'].mean():.0%}, {found:.0%}", file=sys.stderr)
        covered = (said["power_low"] <= found) & (found <= said["power_high"])
        yield {
            "listeners": size[0],
            "sentences": size[1],
            "predicted": 100 * said["power"].mean(),
            "found": 100 * found,
            "pilots within 10": 100 * ((100 * (said["power"] - found)).abs() <= TOLERANCE).mean(),
            "ranges that hold it": 100 * covered.mean(),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pilots", type=int, default=50)
    # The power found then has a standard error of at most 1.6 points.
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--only", default="", help="The cases whose names hold this.")
    asked = parser.parse_args()
    rows = pd.DataFrame(
        {"case": name, **row}
        for seed, (name, case) in enumerate(CASES.items())
        if asked.only in name
        for row in measure(case, asked.pilots, asked.studies, np.random.default_rng(seed))
    )
    print(rows.to_string(index=False, float_format="{:.0f}".format))
    gap = (rows["predicted"] - rows["found"]).abs()
    print(f"Largest gap: {gap.max():.1f} points. Mean gap: {gap.mean():.1f}.")
    print(f"Single pilots within {TOLERANCE} points: {rows['pilots within 10'].mean():.0f}%.")
    print(f"Their ranges hold the power found: {rows['ranges that hold it'].mean():.0f}%.")
    sys.exit(bool(gap.max() > TOLERANCE))


if __name__ == "__main__":
    main()
