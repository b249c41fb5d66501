"""Small studies with generated audio, in which each clip is a tone of its own pitch."""

import csv
import io
import itertools

import numpy as np
import soundfile
import yaml

RATE = 16_000
SYSTEMS = ["alpha", "beta", "gamma"]
SENTENCES = ["s1", "s2", "s3"]
RATING = {"name": "mos", "paradigm": "rating"}


def tone(hz=440, seconds=0.05, rate=RATE, peak=0.1):
    return peak * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate)


def grid(**values):
    """A row for each combination of the attributes' values."""
    values = values or {"system": SYSTEMS, "sentence": SENTENCES}
    return [
        {"file": "-".join(cell) + ".wav", **dict(zip(values, cell, strict=True))}
        for cell in itertools.product(*values.values())
    ]


def write_study(folder, *, rows=None, seconds=0.05, **keys):
    """Writes audio, its table and a study file, and returns the last one's path."""
    rows = rows or grid()
    folder.mkdir(parents=True, exist_ok=True)
    for index, row in enumerate(rows):
        soundfile.write(folder / row["file"], tone(300 + 20 * (index % 300), seconds), RATE)
    with (folder / "stimuli.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, list({name: None for row in rows for name in row}))
        table.writeheader()
        table.writerows(rows)
    study = {"slug": "study", "listeners": 3, "loudness": "keep", "parts": [RATING]}
    # Tests answer faster than anyone could listen.
    study |= {"screening": False} | keys
    text = yaml.safe_dump({k: v for k, v in study.items() if v is not None}, sort_keys=False)
    (folder / "study.yaml").write_text(text, encoding="utf-8")
    return folder / "study.yaml"


def row_heard(flac, rows=None):
    """Which of the rows given to `write_study` this audio is, told by its pitch alone."""
    samples, rate = soundfile.read(io.BytesIO(flac))
    hz = np.abs(np.fft.rfft(samples, rate)).argmax()
    return (rows or grid())[round((hz - 300) / 20)]
