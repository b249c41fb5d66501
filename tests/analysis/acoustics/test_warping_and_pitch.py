import numpy as np
import pytest
from scipy.spatial.distance import cdist

from earmark_analysis.acoustics import pitch, warping
from earmark_analysis.acoustics.warping import warp_all, warp_roughly


def least_cost(costs, penalty):
    """The textbook recurrence."""
    total = np.full(np.add(costs.shape, 1), np.inf)
    total[0, 0] = 0
    for i, j in np.ndindex(costs.shape):
        ways = total[i, j], total[i, j + 1] + penalty, total[i + 1, j] + penalty
        total[i + 1, j + 1] = costs[i, j] + min(ways)
    return total[-1, -1]


def steps_of(warp, rows, columns):
    """Checks that the path joins the corners one cell at a time."""
    steps = np.diff([warp.common, warp.own], prepend=-1).T
    assert set(map(tuple, steps.tolist())) <= {(0, 1), (1, 0), (1, 1)}
    assert (warp.common[0], warp.own[0]) == (0, 0)
    assert (warp.common[-1], warp.own[-1]) == (rows - 1, columns - 1)
    return steps


@pytest.mark.parametrize("penalty", [0, 0.1, 2])
@pytest.mark.parametrize("rows", [1, 2, 23])
def test_every_path_in_a_batch_is_the_cheapest(penalty, rows, monkeypatch):
    monkeypatch.setattr(warping, "PAIRS_AT_ONCE", 3000)
    random = np.random.default_rng(0)
    template, *sequences = (
        random.normal(size=(n, 5)).astype("f4") for n in (rows, 1, 40, 7, 23, 2, 61, 23)
    )
    for sequence, warp in zip(sequences, warp_all(template, sequences, penalty), strict=True):
        costs = cdist(template, sequence, "cosine")
        off_diagonal = (steps_of(warp, *costs.shape).sum(axis=1) == 1).sum()
        cost = costs[warp.common, warp.own].sum() + penalty * off_diagonal
        assert cost == pytest.approx(least_cost(costs, penalty), abs=1e-3)
        assert warp.durations.sum() == pytest.approx(len(sequence))
    for sequence, warp in zip(sequences, warp_roughly(template, sequences, penalty), strict=True):
        steps_of(warp, rows, len(sequence))


def voice(hertz, harmonicity=40):
    """A second of harmonics in noise, both within the analyzed band."""
    time = np.arange(pitch.RATE) / pitch.RATE
    periodic = sum(np.sin(2 * np.pi * hertz * k * time) / k for k in range(1, 3300 // hertz))
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=pitch.RATE))
    spectrum[:60] = spectrum[3300:] = 0
    noise = np.fft.irfft(spectrum)
    return (periodic / periodic.std() + noise / noise.std() / 10 ** (harmonicity / 20)).astype("f4")


@pytest.mark.parametrize("hertz", [65, 110, 233, 480])
@pytest.mark.parametrize("harmonicity", [5, 20])
def test_pitch_and_harmonicity_are_those_of_the_signal(hertz, harmonicity):
    found = pitch.pitch_and_harmonicity(voice(hertz, harmonicity), slice(5, 95))
    assert np.abs(found[0] / hertz - 1).max() < 0.03
    assert np.median(found[1]) == pytest.approx(harmonicity, abs=1.5)


def test_noise_is_unvoiced():
    signal = np.concatenate([voice(150), voice(150, -40) / 100])
    hertz, harmonicity = pitch.pitch_and_harmonicity(signal, slice(0, 200))
    assert not np.isnan(hertz[5:95]).any()
    assert np.isnan(hertz[105:]).all()
    assert np.isnan(harmonicity[105:]).all()
