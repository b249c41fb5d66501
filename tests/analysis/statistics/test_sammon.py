import subprocess

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from earmark_analysis.statistics.sammon import sammon
from tests.support.needs import program

SCRIPT = """
for (file in commandArgs(TRUE)) {
  d <- as.dist(as.matrix(read.table(file)))
  cat(sprintf("%.10f\\n", MASS::sammon(d, trace = FALSE, niter = 1000, tol = 1e-7)$stress))
}
"""


def heard_distances(size, dimensions, seed):
    """The share of 20 listeners who would say "different"."""
    random = np.random.default_rng(seed)
    true = pdist(random.normal(size=(size, dimensions)))
    return random.binomial(20, true / true.max()).clip(min=0.5) / 20


def test_stress_is_no_higher_than_that_of_mass(tmp_path):
    cases = [heard_distances(n, d, n + d) for n in (5, 10, 20, 40) for d in (2, 3, 8)]
    files = [tmp_path / f"{i}.txt" for i in range(len(cases))]
    for file, distances in zip(files, cases, strict=True):
        np.savetxt(file, squareform(distances))
    (tmp_path / "sammon.R").write_text(SCRIPT)
    command = [program("Rscript"), tmp_path / "sammon.R", *files]
    theirs = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    for distances, stress_in_r in zip(cases, theirs, strict=True):
        points, stress = sammon(squareform(distances))
        recomputed = ((distances - pdist(points)) ** 2 / distances).sum() / distances.sum()
        assert stress == pytest.approx(recomputed)
        assert stress <= float(stress_in_r) + 1e-8


def test_a_flat_figure_is_recovered_although_a_pair_is_missing():
    true = pdist(np.random.default_rng(0).normal(size=(8, 2)))
    points, stress = sammon(squareform(np.append(np.nan, true[1:]), checks=False))
    assert stress < 1e-8
    assert pdist(points) == pytest.approx(true, abs=1e-3)
