"""Systems of two evaluations, compared through those that both had."""

import os
from functools import partial

from benchmarks.calibration_cases import COVERS, COVERS_AT_LEAST, FALSE_ALARM, Case, covered
from benchmarks.calibration_cases.ratings import real
from benchmarks.simulated_ratings import complete, rate
from earmark_analysis import compare


def simulated(random, shared, unlike, same_sentences=False, covers=COVERS_AT_LEAST):
    """All systems are equal in the second test. In the first, each shifts by its own amount.

    The truth is the difference that the first's own system would have shown in the second: none.
    """
    systems = shared + 3
    trials = complete(32, systems, 16 if same_sentences else 32)
    first = trials["listener"] < 16
    trials = trials[same_sentences | (first == (trials["sentence"] < 16))]
    answers = rate(trials, random)
    first, system = answers["listener"] < 16, answers["system"]
    answers["answer"] += first * (0.5 + random.normal(0, unlike, systems)[system])
    sides = answers[first & (system <= shared)], answers[~first & (system != shared)]
    rows = compare(*sides, "rating", keep="*").tables["bridged"].query("link == 'bridged'")
    return {
        ("difference", covers): covered(0, rows),
        ("equal systems differ", FALSE_ALARM): (rows["p_adjusted"] < 0.05).any(),
    }


def real_halves(random):
    """Each half of the listeners has three shared systems, and one that has another name there."""
    answers = real("vcc2020-naturalness.csv.gz")
    systems = random.choice(answers["system"].unique(), 4, replace=False)
    answers = answers[answers["system"].isin(systems)]
    half = answers["listener"].isin(random.permutation(answers["listener"].unique())[::2])
    renamed = answers[half].replace({"system": {systems[0]: "new"}})
    rows = compare(renamed, answers[~half], "rating").tables["bridged"].query("link == 'bridged'")
    return {("a system against itself", COVERS_AT_LEAST): covered(0, rows)}


CASES = [
    Case("1 shared, shifts differ by 0.3", partial(simulated, shared=1, unlike=0.3)),
    Case("2 shared, shifts differ by 0.3", partial(simulated, shared=2, unlike=0.3), quick=20),
    Case("3 shared, shifts alike", partial(simulated, shared=3, unlike=0)),
    Case("3 shared, same sentences", partial(simulated, shared=3, unlike=0.3, same_sentences=True)),
    Case("8 shared, shifts differ by 0.4", partial(simulated, shared=8, unlike=0.4, covers=COVERS)),
]
if "EARMARK_REFERENCE_DATA" in os.environ:
    CASES.append(Case("real halves", real_halves))
