"""Speech for the machine listener's tests: a small real sample, and simulated decodings."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr

from earmark_analysis.errors import InputError
from earmark_analysis.language.corpus import read_training_corpus
from earmark_analysis.language.decodings import Segment
from earmark_analysis.language.recognizers import hub
from earmark_analysis.language.recognizing import require_extra
from earmark_analysis.language.systems.pprlm import Pprlm
from earmark_analysis.tables.stimuli import Clip, Stimuli
from tests.support.needs import missing, reference_data

WHISPER, WAV2VEC2 = "openai/whisper-tiny", "facebook/wav2vec2-base-960h"
INVENTORY = 12


@cache
def needs_extra(*models):
    try:
        require_extra()
        for model in models:
            hub.revision(model)
    except InputError as error:
        missing(str(error))


def audiobooks(folder, languages, *, speakers=slice(None), seconds=6, rate=16_000):
    """Writes the start of one clip by each of these speakers, and returns their table's rows."""
    source = reference_data() / "audio/languages"
    clips = pd.read_csv(source / "stimuli.csv").drop_duplicates("speaker")
    rows = pd.concat(clips[clips["language"] == language][speakers] for language in languages)
    folder.mkdir(parents=True, exist_ok=True)
    for file, speaker in zip(rows["file"], rows["speaker"], strict=True):
        samples, own_rate = soundfile.read(source / file)
        start = soxr.resample(samples[: seconds * own_rate], own_rate, rate)
        soundfile.write(folder / f"{speaker}.wav", start, rate)
    rows = rows.assign(file=rows["speaker"] + ".wav").reset_index(drop=True)
    rows.to_csv(folder / "stimuli.csv", index=False)
    return rows


def stimuli(rows):
    """A table of these rows, whose files do not exist."""
    clips = [
        Clip(f"{number}.wav", Path(f"{number}.wav"), row, f"table.csv, row {number}")
        for number, row in enumerate(rows, 2)
    ]
    return Stimuli("table.csv", list(rows[0]), clips)


def voices(languages="abc", speakers=4, clips=2, **attributes):
    return [
        {"language": language, "speaker": f"{language}{speaker}", **attributes}
        for language in languages
        for speaker in range(speakers)
        for _ in range(clips)
    ]


def simulated(folder, rows, depends_on, tokens=120):
    """PPRLM, and segments whose tokens follow a distribution set by the attributes `depends_on`."""
    corpus = read_training_corpus(stimuli(rows), "language")
    random, shares, segments = np.random.default_rng(0), {}, []
    for number, row in enumerate(rows):
        source = tuple(row[name] for name in depends_on)
        share = shares.setdefault(source, random.dirichlet(np.ones(INVENTORY)))
        file = folder / f"{number}.npz"
        np.savez(file, tokens=random.choice(INVENTORY, tokens, p=share), inventory=INVENTORY)
        segments.append(Segment(number, 10, False, (file,)))
    needs_extra()
    return Pprlm(["pocketsphinx"]), corpus.describe(segments)
