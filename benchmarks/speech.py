"""Speech-like clips: stretches of the demo's synthetic speech, over a little noise."""

from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr

import earmark


@cache
def _demo_speech(rate):
    paths = sorted(Path(earmark.__file__).parent.glob("demo/*/*.flac"))
    return np.concatenate([soxr.resample(*soundfile.read(path), rate) for path in paths])


def write_speech(path, seconds, rate, rng):
    """As a 16-bit WAV. No two are alike."""
    speech, frames = _demo_speech(rate), round(seconds * rate)
    start = rng.integers(len(speech) - frames)
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, speech[start : start + frames] + rng.normal(0, 3e-4, frames), rate)
