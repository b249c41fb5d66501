"""From a sound file to segments of net speech, all at one bandwidth."""

import numpy as np
import soxr
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d
from scipy.signal import welch

from earmark_analysis.audio.decoding import Samples
from earmark_analysis.audio.features import read_mono
from earmark_analysis.errors import InputError
from earmark_analysis.tables.stimuli import Clip

RATE = 16_000
#: Bandwidths in Hz.
WIDEBAND, TELEPHONE = 8000, 4000
FRAME = RATE * 30 // 1000
#: Kept on each side of detected speech, so that weak consonants and stop closures survive.
MARGIN_FRAMES = 2
#: Frames this far below the loudest are pauses, whatever the detector's hangover says.
PAUSE_DB = -45
#: Wideband speech has about -20 dB of its power above the telephone band.
EMPTY_BAND_DB = -50


def net_speech(clip: Clip) -> Samples:
    """The speech in a file without its pauses: mono, at `RATE`, with its peak at half scale."""
    from pocketsphinx import Vad

    samples = read_mono(clip, RATE)
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    peak = np.abs(frames).max(initial=0)
    if peak > 0:
        frames = frames * (0.5 / peak)
        detector = Vad(Vad.STRICT, RATE, FRAME / RATE)
        voiced = np.array([detector.is_speech(frame.tobytes()) for frame in as_pcm(frames)])
        power = frames.var(axis=1)
        voiced &= power > power.max() * 10 ** (PAUSE_DB / 10)
        if voiced.any():
            return np.asarray(frames[maximum_filter1d(voiced, 2 * MARGIN_FRAMES + 1)].ravel())
    raise InputError(f"{clip.place}: no speech was found in '{clip.file}'. Leave it out.")


def as_pcm(samples: Samples) -> NDArray[np.int16]:
    return np.asarray(samples.clip(-1, 1) * 32767, np.int16)


def bandwidth_of(speech: Samples) -> int:
    """Judged from the spectrum, since telephone speech is often stored at a higher rate."""
    hertz, power = welch(speech, RATE, nperseg=FRAME)
    share_above = power[hertz > 1.05 * TELEPHONE].sum() / power.sum()
    return TELEPHONE if share_above < 10 ** (EMPTY_BAND_DB / 10) else WIDEBAND


def band_limited(speech: Samples, bandwidth: int) -> Samples:
    if bandwidth == WIDEBAND:
        return speech
    narrow = soxr.resample(speech, RATE, 2 * bandwidth)
    return np.asarray(soxr.resample(narrow, 2 * bandwidth, RATE))


def cut(speech: Samples, seconds: float) -> list[Samples]:
    """Pieces of `seconds`, then what is left. A remainder too short to decode is dropped."""
    length = round(seconds * RATE)
    first, *rest = np.split(speech, range(length, len(speech), length))
    return [first, *(piece for piece in rest if len(piece) >= RATE // 4)]
