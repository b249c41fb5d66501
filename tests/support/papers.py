"""The example studies, with generated audio at the size of the papers that they follow."""

import csv
import io
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import soundfile
import yaml

EXAMPLES = Path(__file__).parents[2] / "examples"
RATE = 8_000


def numbered(prefix, count):
    return [f"{prefix}{number:02}" for number in range(1, count + 1)]


def audio_files(*folders):
    return ["audio/" + "/".join(path) + ".wav" for path in product(*folders)]


def bilingual_speakers(folder):
    return [
        file
        for sex, language in product(("female", "male"), ("English", "German"))
        for file in audio_files([sex], numbered(sex, 5), [language], numbered(language[0], 40))
    ]


def bilingual_synthesis(folder):
    speech = {"English": ["natural", "within", "across"], "Mandarin": ["natural", "within"]}
    return [
        file
        for sex, language in product(("female", "male"), speech)
        for file in audio_files(
            [sex], numbered(sex, 5), [language], speech[language], numbered(language[0], 40)
        )
    ]


def adapted_voices(folder):
    return audio_files(["N", "SF", "SA"], numbered("speaker", 5), numbered("s", 40))


def rapid_adaptation(folder):
    speech = ["N", "SA5", "SA15", "SF5", "SF15"]
    return [
        file
        for talkers in ("Finnish", "English")
        for file in audio_files([talkers], speech, numbered(talkers, 5), numbered("s", 40))
    ]


def voice_conversion_map(folder):
    pairs = ["SF1-TF1", "SM1-TM2", "SM1-TF1", "SF1-TM2"]
    return audio_files(pairs, [*"ABCDEFGHIJKLMNOPQ", "baseline", "S", "T"], numbered("s", 30))


def communicative_functions(folder):
    labels = yaml.safe_load((folder / "study.yaml").read_text())["parts"][0]["labels"]
    rows = [(f"corpus/{number:04}.wav", "", "") for number in range(7_287)]
    rows += [(f"examples/{label}.wav", "example", label) for label in labels]
    with (folder / "stimuli.csv").open("w", newline="") as table:
        csv.writer(table).writerows([("file", "role", "expected"), *rows])
    return [file for file, _, _ in rows]


def p808(folder):
    cells = product(["clean", "codec", "noisy"], numbered("s", 12))
    rows = [(f"{system}/{sentence}.wav", system, sentence, "", "") for system, sentence in cells]
    rows += [("training.wav", "", "", "practice", "")]
    rows += [("gold.wav", "", "", "check", "5"), ("trap.wav", "", "", "check", "2")]
    with (folder / "stimuli.csv").open("w", newline="") as table:
        csv.writer(table).writerows([("file", "system", "sentence", "role", "expected"), *rows])
    return [file for file, *_ in rows]


FILES = {
    "p808": p808,
    "bilingual-speakers": bilingual_speakers,
    "bilingual-synthesis": bilingual_synthesis,
    "adapted-voices": adapted_voices,
    "rapid-adaptation": rapid_adaptation,
    "voice-conversion-map": voice_conversion_map,
    "communicative-functions": communicative_functions,
}


def make_example(name, folder):
    """Copy an example to `folder`, with a short tone of its own for each clip. Returns its path."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(EXAMPLES / f"{name}.yaml", folder / "study.yaml")
    time = np.arange(RATE // 20) / RATE
    for number, file in enumerate(FILES[name](folder)):
        sound = io.BytesIO()
        tone = 0.1 * np.sin(2 * np.pi * (400 + number / 20) * time)
        soundfile.write(sound, tone, RATE, format="WAV")
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(sound.getvalue())
    return folder / "study.yaml"
