"""A sound file with any header is read, or refused with a reason."""

import io
import random
from collections import Counter
from contextlib import suppress

import av
import numpy as np
import pytest
import soundfile

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.sounds.takes import read_take
from earmark_experiments.protocol.study.sources import checked_header, decoded

RATE, TIMES = 16_000, 120
NOISE = np.random.default_rng(1).uniform(-0.5, 0.5, (9000, 2))


def sound_file(kind, subtype=None, samples=NOISE):
    file = io.BytesIO()
    soundfile.write(file, samples, RATE, subtype, format=kind)
    return file.getvalue()


def without_length(flac):
    """As an encoder leaves it that writes to a pipe."""
    return flac[:21] + bytes([flac[21] & 0xF0, 0, 0, 0, 0]) + flac[26:]


def container(kind, codec):
    file = io.BytesIO()
    with av.open(file, "w", kind, options={"fflags": "bitexact"}) as out:
        stream = out.add_stream(codec, RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(NOISE[None, :, 0].astype("f4"), "flt", "mono")
        frame.rate = RATE
        out.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def damaged(content, times):
    rng = random.Random(1)
    for _ in range(times):
        copy = bytearray(content)
        for _ in range(rng.randint(1, 3)):
            reach = rng.choice([48, 48, 600])
            at = rng.randrange(reach) if rng.random() < 0.8 else -rng.randrange(5, 600)
            size = rng.choice([1, 2, 4])
            copy[at : at + size] = rng.choice([bytes(size), b"\xff" * size, rng.randbytes(size)])
        yield bytes(copy[: rng.randrange(len(copy))] if rng.random() < 0.2 else copy)


@pytest.mark.parametrize("bits", [16, 24])
def test_a_flac_with_no_length_is_read_like_one_that_has_it(tmp_path, bits):
    whole, streamed = tmp_path / "whole.flac", tmp_path / "streamed.flac"
    whole.write_bytes(sound_file("FLAC", f"PCM_{bits}"))
    streamed.write_bytes(without_length(whole.read_bytes()))
    assert checked_header(streamed) == checked_header(whole)
    assert np.array_equal(decoded(streamed)[0], decoded(whole)[0])


FILES = {
    "a.wav": lambda: sound_file("WAV"),
    "float.wav": lambda: sound_file("RF64", "FLOAT"),
    "a.aiff": lambda: sound_file("AIFF"),
    "a.flac": lambda: sound_file("FLAC"),
    "streamed.flac": lambda: without_length(sound_file("FLAC")),
    "a.mp3": lambda: sound_file("MP3"),
    "a.m4a": lambda: container("mp4", "aac"),
    "a.webm": lambda: container("webm", "libopus"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_clip_is_playable_or_refused(tmp_path, name):
    path, outcomes = tmp_path / name, Counter()
    for content in damaged(FILES[name](), TIMES):
        path.write_bytes(content)
        try:
            header = checked_header(path)
            samples, rate = decoded(path)
        except InputError:
            outcomes["refused"] += 1
        else:
            outcomes["read"] += 1
            assert (rate, samples.shape[1]) == (header.rate, header.channels)
            assert np.isfinite(samples).all()
    assert set(outcomes) == {"read", "refused"}


def test_a_damaged_take_is_measured_or_refused():
    seconds = []
    for content in damaged(sound_file("WAV", samples=NOISE[:, 0]), TIMES):
        with suppress(InputError):
            seconds.append(read_take(content, 1).measures["answer"])
    assert 0 < len(seconds) < TIMES
    assert max(seconds) <= 2
