"""FLAC as listeners receive it, and the dither that changed samples need on their way into it."""

import io
from collections.abc import Iterator
from functools import cache

import numpy as np
import soundfile

from earmark_analysis.audio.decoding import Samples

MOST_BITS = 24
#: The lowest of libFLAC's eight levels that stores once what two channels share. Higher ones
#: take longer, and save about 2%.
_EFFORT = 2 / 8
_DITHER_FRAMES = 2**20


def encode(samples: Samples, rate: int, bits: int = MOST_BITS) -> bytes:
    """FLAC with no tags. Anything beyond full scale is clipped.

    Bits that no sample uses cost nothing, so clips of several depths can share one header.
    """
    flac, channels = io.BytesIO(), samples.shape[1] if samples.ndim > 1 else 1
    with soundfile.SoundFile(
        flac, "w", rate, channels, f"PCM_{bits}", format="FLAC", compression_level=_EFFORT
    ) as file:
        for piece in pieces(samples):
            steps = _rounded(piece * np.float32(2 ** (bits - 1)), bits)
            steps *= 2 ** (32 - bits)
            file.write(steps.astype(np.int32))
    return flac.getvalue()


def pieces(samples: Samples, overlap: int = 0) -> Iterator[Samples]:
    """Views to work on in turn, so that a long clip is never copied whole.

    Each is as long as the dither, which so comes out the same for the pieces as for the whole.
    """
    for start in range(0, len(samples), _DITHER_FRAMES):
        yield samples[start : start + _DITHER_FRAMES + overlap]


def dithered(samples: Samples, bits: int) -> Samples:
    """Rounded to `bits`, with an error that is steady noise whatever the sound.

    The dither is triangular, one step to either side. Both channels get the same, so that a sound
    which is the same in both ears stays so.
    """
    steps = samples * np.float32(2 ** (bits - 1))
    for piece in pieces(steps):
        for channel in piece.T:
            channel += _dither()[: len(channel)]
    steps = _rounded(steps, bits)
    steps *= 2 ** (1 - bits)
    return steps


def bits_used(samples: Samples) -> int:
    """16 if that many hold every sample exactly, and otherwise 24."""
    steps = samples * np.float32(2**15)
    return 16 if np.array_equal(steps, np.rint(steps)) else MOST_BITS


def _rounded(steps: Samples, bits: int) -> Samples:
    full_scale = 2 ** (bits - 1)
    np.clip(np.rint(steps, out=steps), -full_scale, full_scale - 1, out=steps)
    return steps


@cache
def _dither() -> Samples:
    """Seeded, so that the same sources always give the same bytes."""
    one, other = np.random.default_rng(0).random((2, _DITHER_FRAMES), np.float32)
    return np.asarray(one - other)
