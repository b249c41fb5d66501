"""From files to aligned parameters, against the same steps with librosa.

Run: uv run --group benchmarks python benchmarks/group_comparison_speed.py STIMULI.csv
with a table of 16 kHz recordings of one sentence. Both sides run warm, on one thread.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
from pathlib import Path
from time import process_time

import librosa
import numpy as np

from earmark_analysis.acoustics.parameters import by_speaker
from earmark_analysis.acoustics.recording import measure, shared_bandwidth
from earmark_analysis.acoustics.time_basis import PENALTY, align, without
from earmark_analysis.tables.stimuli import read_stimuli

TARGET, MOST_GROWTH = 2, 1.3
RATE, HOP = 16000, 160


def with_earmark(clips):
    bandwidth = shared_bandwidth(clips)
    takes = list(enumerate(measure(clip, bandwidth) for clip in clips))
    groups = [{str(i): [take] for i, take in takes[side::2]} for side in (0, 1)]
    basis = align(groups, None, PENALTY)
    return by_speaker(without(groups, basis.faults), basis.warps)


def librosa_measure(clip):
    signal, _ = librosa.load(clip.path, sr=RATE)
    signal, _ = librosa.effects.trim(signal, top_db=35, frame_length=400, hop_length=HOP)
    power = np.abs(librosa.stft(signal, n_fft=512, win_length=400, hop_length=HOP)) ** 2
    mel = librosa.power_to_db(librosa.feature.melspectrogram(S=power, sr=RATE, n_mels=40))
    mfcc = librosa.feature.mfcc(S=mel, n_mfcc=13)
    cepstra = np.vstack([mfcc, *(librosa.feature.delta(mfcc, width=5, order=k) for k in (1, 2))])
    cepstra = (cepstra - cepstra.mean(axis=1, keepdims=True)) / cepstra.std(axis=1, keepdims=True)
    # In librosa's favor: YIN at 8 kHz, as Earmark's pitch is, and not the far slower pYIN.
    narrow = librosa.resample(signal, orig_sr=RATE, target_sr=8000)
    pitch = librosa.yin(narrow, fmin=60, fmax=600, sr=8000, frame_length=400, hop_length=HOP // 2)
    pieces = librosa.util.frame(np.pad(narrow, 200), frame_length=400, hop_length=HOP // 2)
    lags = librosa.autocorrelate(
        pieces * np.hanning(400).astype("f4")[:, None], max_size=135, axis=0
    )
    periodic = lags[np.round(8000 / pitch).astype(int), np.arange(len(pitch))] / (lags[0] + 1e-9)
    periodic = periodic.clip(0.001, 0.999)
    voice = np.where(periodic > 0.4, [pitch, 10 * np.log10(periodic / (1 - periodic))], np.nan)
    loudness, spectrogram = librosa.power_to_db(power.sum(axis=0)), librosa.power_to_db(power)
    return cepstra, np.vstack([loudness, voice[:, : len(loudness)], mel, spectrogram[::4]])


def librosa_carry(template, cepstra, values):
    # A matrix product is quicker than dtw's own metric="cosine".
    cost = 1 - librosa.util.normalize(template, norm=2).T @ librosa.util.normalize(cepstra, norm=2)
    _, path = librosa.sequence.dtw(C=cost, weights_add=np.array([0, PENALTY, PENALTY]))
    common, own = path[::-1].T
    counts = np.bincount(common)
    return np.add.reduceat(values[:, own], counts.cumsum() - counts, axis=1) / counts, counts


def with_librosa(clips):
    """It is spared smoothing, the choice of a reference and the search for restarts."""
    takes = [librosa_measure(clip) for clip in clips]
    reference = sorted((cepstra for cepstra, _ in takes), key=np.size)[len(takes) // 2]
    template = np.mean([librosa_carry(reference, c, c)[0] for c, _ in takes], axis=0)
    return [librosa_carry(template, cepstra, values) for cepstra, values in takes]


def seconds(work, clips):
    start = process_time()
    work(clips)
    return process_time() - start


def main() -> int:
    clips = read_stimuli(Path(sys.argv[1])).clips
    for work in (with_earmark, with_librosa):
        work(clips[:6])
    rounds = [(seconds(with_earmark, clips), seconds(with_librosa, clips)) for _ in range(3)]
    ours, theirs = np.min(rounds, axis=0)
    print(f"{len(clips)} recordings, from files to aligned parameters (CPU time, best of 3)")
    print(f"Earmark {ours:.2f} s, librosa {theirs:.2f} s: {theirs / ours:.1f} times")
    growth = 1.0
    for times in (3, 10):
        taken = seconds(with_earmark, clips * times)
        growth = taken / ours / times
        print(f"{times} times the recordings: {taken:.2f} s, {taken / ours:.1f} times as long")
    return int(theirs / ours < TARGET or growth > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
