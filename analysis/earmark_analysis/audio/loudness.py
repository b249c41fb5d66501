"""Integrated loudness by ITU-R BS.1770, as heard over a pair of headphones."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from earmark_analysis.audio.decoding import Samples
from earmark_analysis.audio.filtering import Biquads

OFFSET = -0.691
ABSOLUTE_GATE = 10 ** ((-70 - OFFSET) / 10)
RELATIVE_GATE = 10 ** (-10 / 10)
HOPS_PER_SECOND = 10
HOPS_PER_BLOCK = 4
#: Filtering takes four times the memory of its samples, so a long clip goes through in pieces.
_HOPS_AT_ONCE = 100
#: By then, what came before a piece has died away in the filter, by over 300 dB.
_HOPS_TO_SETTLE = 2


def loudness(samples: Samples, rate: int) -> float | None:
    """LUFS of mono or stereo samples of shape (frames, channels), or None for silence.

    A mono clip plays in both ears, so it counts twice: 3 LU above a meter's reading of one
    channel. The standard is undefined below one 400 ms block, and there the clip is ungated.

    >>> tone = np.sin(2 * np.pi * 997 * np.arange(48000) / 48000)[:, None]
    >>> round(loudness(0.1 * tone, 48000), 1)
    -20.0
    """
    hop = round(rate / HOPS_PER_SECOND)
    hops = len(samples) // hop
    if hops < HOPS_PER_BLOCK:
        blocks = np.array(
            [np.mean([_k_weighting(rate)(one) ** 2 for one in samples.T], dtype=float)]
        )
    else:
        power = _weighted_power(samples[: hops * hop], rate, hop)
        blocks = np.convolve(power, np.full(HOPS_PER_BLOCK, 1 / HOPS_PER_BLOCK), "valid")
    both_ears = 2 * blocks
    audible = both_ears[both_ears > ABSOLUTE_GATE]
    if not audible.size:
        return None
    return OFFSET + 10 * float(np.log10(audible[audible > RELATIVE_GATE * audible.mean()].mean()))


def _weighted_power(samples: Samples, rate: int, hop: int) -> NDArray[np.float64]:
    """Of each hop, as a mean over channels."""
    sums = []
    for start in range(0, len(samples), _HOPS_AT_ONCE * hop):
        run_in = min(start, _HOPS_TO_SETTLE * hop)
        piece = samples[start - run_in : start + _HOPS_AT_ONCE * hop]
        channels = (_k_weighting(rate)(one)[run_in:].reshape(-1, hop) for one in piece.T)
        sums.append(sum(np.vecdot(hops, hops).astype(float) for hops in channels))
    return np.asarray(np.concatenate(sums) / (hop * samples.shape[1]))


@cache
def _k_weighting(rate: int) -> Biquads:
    """The standard's shelf and high-pass at any rate, from their analog prototypes."""
    k, q, gain = np.tan(np.pi * 1681.974450955533 / rate), 0.7071752369554196, 1.584864701130855
    middle = gain**0.4996667741545416 * k / q
    shelf = np.array([gain + middle + k * k, 2 * (k * k - gain), gain - middle + k * k])
    shelf_poles = _poles(k, q)
    high_poles = _poles(np.tan(np.pi * 38.13547087602444 / rate), 0.5003270373238773)
    return Biquads(
        [
            [*(shelf / shelf_poles[0]), *(shelf_poles / shelf_poles[0])],
            [1, -2, 1, *(high_poles / high_poles[0])],
        ]
    )


def _poles(k: float, q: float) -> NDArray[np.float64]:
    return np.array([1 + k / q + k * k, 2 * (k * k - 1), 1 - k / q + k * k])
