"""The corpora of the machine listener's benchmark, as tables of stimuli."""

from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
from scipy.signal import butter, fftconvolve, sosfilt

PROMPT_VOICES = {"es": "es_MX_f_Allison", "fr": "fr_CA_f_June", "it": "it_IT_m_Carlo"}
PROMPTS_PER_LANGUAGE = 20
NOT_SPEECH = ("tone", "beep", "monkeys")
RATE, REVERBERATION_SECONDS, SNR_DB = 8000, 0.5, 15


def with_full_paths(table: Path) -> pd.DataFrame:
    rows = pd.read_csv(table)
    return rows.assign(file=[table.parent.absolute() / file for file in rows["file"]])


def prompts(sounds: Path, shortest: float, longest: float) -> pd.DataFrame:
    """Asterisk's telephone prompts of these lengths, taken evenly from the alphabetical list."""
    rows = []
    for language, voice in PROMPT_VOICES.items():
        files = [
            file
            for file in sorted((sounds / voice).glob("*.wav"))
            if shortest <= soundfile.info(file).duration < longest
            and not any(word in file.name for word in NOT_SPEECH)
        ]
        for place in np.linspace(0, len(files), PROMPTS_PER_LANGUAGE, endpoint=False, dtype=int):
            rows.append((files[place].absolute(), language, voice, "telephone prompt"))
    return pd.DataFrame(rows, columns=["file", "language", "speaker", "speech_type"])


def through_a_speakerphone(rows: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """The same recordings in a simulated room, with noise, in the 300–3,400 Hz band, as μ-law."""
    random = np.random.default_rng(0)
    band = butter(4, [300, 3400], "bandpass", fs=RATE, output="sos")
    decay = np.logspace(0, -3, round(REVERBERATION_SECONDS * RATE))
    files = [folder / f"speakerphone-{number}.wav" for number in range(len(rows))]
    for source, file in zip(rows["file"], files, strict=True):
        room = random.normal(size=len(decay)) * decay
        room[0] = np.linalg.norm(room)  # As much direct sound as reverberation.
        speech = sosfilt(band, fftconvolve(soxr.resample(*soundfile.read(source), RATE), room))
        noise = sosfilt(band, random.normal(size=len(speech)))
        mixed = speech / speech.std() + noise / noise.std() * 10 ** (-SNR_DB / 20)
        soundfile.write(file, 0.9 * mixed / np.abs(mixed).max(), RATE, "ULAW")
    return rows.assign(file=files, speech_type="simulated speakerphone")
