"""Recordings with a known change, for the comparison of groups to find."""

from dataclasses import replace
from importlib.resources import files
from itertools import product

import numpy as np
import pandas as pd
import soundfile
import soxr

from earmark_analysis.acoustics.recording import measure, shared_bandwidth
from earmark_analysis.acoustics.time_basis import PENALTY, align
from earmark_analysis.tables.stimuli import Stimuli

SLOWER = 1.5


def stretched(signal, factor, window=480, slack=100):
    """Longer at the same pitch: overlap-add of the pieces that best continue each other (WSOLA)."""
    hop, length = window // 2, round(len(signal) * factor)
    padded = np.pad(signal, (hop + slack, 2 * window + slack))
    out, taken = np.zeros(length + 2 * window), None
    for place in range(0, length + hop, hop):
        start = round(place / factor) + slack
        if taken is not None:
            choices = padded[start - slack : start + slack + window]
            start += np.correlate(choices, padded[taken + hop :][:window]).argmax() - slack
        out[place : place + window] += padded[start : start + window] * np.hanning(window + 1)[:-1]
        taken = start
    return out[hop : hop + length]


def raised(signal, semitones):
    factor = 2 ** (semitones / 12)
    return soxr.resample(stretched(signal, factor), factor, 1)


#: By parameter: what is done to a word, how, and the sign that d should take.
CHANGES = {
    "loudness": ("6 dB louder", lambda word: 2 * word, 1),
    "tempo": (f"{SLOWER} times as long", lambda word: stretched(word, SLOWER), -1),
    "pitch": ("3 semitones higher", lambda word: raised(word, 3), 1),
}


def rewritten(clip, folder, edit, rate=None):
    """A copy of the clip, with its samples passed through `edit`."""
    signal, own_rate = soundfile.read(clip.path)
    path = folder / f"{clip.path.stem}.wav"
    soundfile.write(
        path, soxr.resample(edit(signal), own_rate, rate or own_rate), rate or own_rate, "FLOAT"
    )
    return replace(clip, file=f"changed/{clip.file}", path=path)


def changed(clip, parameter, span, folder):
    """With the word from `start_s` to `end_s` changed. Its `file` stays, to find its word times."""
    rate = soundfile.info(clip.path).samplerate

    def edit(signal):
        before, word, after = np.split(
            signal, [round(span[t] * rate) for t in ("start_s", "end_s")]
        )
        return np.concatenate([before, CHANGES[parameter][1](word), after])

    return replace(rewritten(clip, folder, edit), file=clip.file)


def grouped(first, second):
    """Stimuli whose attribute `group` is a or b."""
    clips = [
        replace(clip, attributes=clip.attributes | {"group": name})
        for name, members in (("a", first), ("b", second))
        for clip in members
    ]
    return Stimuli("stimuli.csv", list(clips[0].attributes), clips)


def onset_errors(clips, words):
    """In seconds, between each word's aligned onset and its onset in the reference."""
    bandwidth = shared_bandwidth(clips)
    takes = [measure(clip, bandwidth) for clip in clips]
    basis = align([{t.clip.file: [t] for t in takes[side::2]} for side in (0, 1)], None, PENALTY)
    onsets = {file: rows["start_s"].to_numpy() for file, rows in words.groupby("file")}
    aligned = [
        basis.common_times(take, onsets[take.clip.file])
        for take in basis.warps
        if take is not basis.reference
    ]
    return np.abs(aligned - onsets[basis.reference.clip.file]).ravel()


def simulated_voice(speaker, sentence="thanks", take=0):
    """16 kHz samples: one of the demo's voices, at a pitch and a pace of the speaker's own."""
    voice = ("cori", "john", "ljspeech")[speaker % 3]
    path = files("earmark") / f"demo/synthetic-speech/piper-{voice}-{sentence}.flac"
    signal, rate = soundfile.read(str(path))
    signal = soxr.resample(signal, rate * np.random.default_rng(speaker).uniform(0.93, 1.07), 16000)
    random = np.random.default_rng([speaker, take])
    swell = np.interp(np.linspace(0, 5, len(signal)), range(6), random.uniform(0.25, 0.35, 6))
    return signal * swell + random.normal(0, 1e-4, len(signal))


def stressed(signal):
    """Its last third 10 dB louder."""
    return signal * np.where(np.arange(len(signal)) > 2 / 3 * len(signal), 3.16, 1)


def simulated_corpus(folder, speakers=6, sentences=("thanks",), takes=1):
    """Writes stimuli.csv and its audio: so many speakers whose style is plain, and stressed."""
    rows = []
    for speaker, sentence, take in product(range(2 * speakers), sentences, range(takes)):
        signal, file = simulated_voice(speaker, sentence, take), f"{speaker}-{sentence}-{take}.wav"
        style = "stressed" if speaker >= speakers else "plain"
        soundfile.write(folder / file, stressed(signal) if style == "stressed" else signal, 16000)
        rows.append({"file": file, "Speaker": f"s{speaker}", "Style": style, "Sentence": sentence})
    pd.DataFrame(rows).to_csv(folder / "stimuli.csv", index=False)
    return folder / "stimuli.csv"
