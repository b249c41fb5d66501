# /// script
# requires-python = ">=3.11"
# dependencies = ["huggingface-hub", "piper-tts", "soundfile", "soxr"]
# ///
"""Makes the demo's synthetic speech: `uv run make_speech.py`, with espeak-ng on PATH."""

import csv
import io
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper import PiperVoice

Speech = tuple[NDArray[np.float32], int]

RATE = 22_050
SENTENCES = {
    "greeting": "Good morning, how lovely to see you.",
    "thanks": "Thank you, that was very kind.",
    "request": "Could you pass me the water, please?",
    "apology": "I am sorry, I missed the last train.",
}


def piper(model: str) -> Callable[[str], Speech]:
    locale, name, quality = model.split("-")
    path = f"en/{locale}/{name}/{quality}/{model}.onnx"
    voice = PiperVoice.load(
        *(hf_hub_download("rhasspy/piper-voices", file) for file in (path, f"{path}.json"))
    )

    def speak(text: str) -> Speech:
        chunks = [chunk.audio_float_array for chunk in voice.synthesize(text)]
        return np.concatenate(chunks), voice.config.sample_rate

    return speak


def espeak(text: str) -> Speech:
    command = ["espeak-ng", "-v", "en-gb", "-s", "160", "--stdout", text]
    wave = subprocess.run(command, capture_output=True, check=True).stdout
    samples, rate = soundfile.read(io.BytesIO(wave), dtype="float32")
    return samples, rate


def main() -> None:
    # The last figure is the rating on which simulated listeners center. It is made up.
    voices = [
        ("piper-ljspeech", "American", piper("en_US-ljspeech-medium"), 3.9),
        ("piper-john", "American", piper("en_US-john-medium"), 3.4),
        ("piper-cori", "British", piper("en_GB-cori-high"), 4.2),
        ("espeak-ng", "British", espeak, 1.6),
    ]
    folder = Path(__file__).with_name("synthetic-speech")
    folder.mkdir(exist_ok=True)
    with (folder / "stimuli.csv").open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["file", "system", "accent", "sentence", "expected"])
        for system, accent, speak, rating in voices:
            for sentence, text in SENTENCES.items():
                samples, rate = speak(text)
                name = f"{system}-{sentence}.flac"
                soundfile.write(folder / name, 0.7 * soxr.resample(samples, rate, RATE), RATE)
                table.writerow([name, system, accent, sentence, rating])


if __name__ == "__main__":
    main()
