import os

import numpy as np
import pytest
import soundfile

from earmark_analysis.errors import InputError
from earmark_analysis.language import speech
from earmark_analysis.language.decodings import Decoder
from earmark_analysis.tables.stimuli import Clip
from tests.support.speech import audiobooks, needs_extra


@pytest.fixture
def samples(tmp_path):
    needs_extra()
    return soundfile.read(tmp_path / audiobooks(tmp_path, ["fr"])["file"][0])[0]


@pytest.fixture
def clip(tmp_path):
    def clip(samples, name="clip.wav", rate=speech.RATE):
        soundfile.write(tmp_path / name, samples, rate)
        return Clip(name, tmp_path / name, {}, "table.csv, row 2")

    return clip


@pytest.fixture
def witness():
    class Witness:
        """A recognizer that notes where it ran. It is local, so that it travels by value."""

        name = fingerprint = "witness"
        calls = 0

        def decode(self, samples):
            self.calls += 1
            return {"process": np.array(os.getpid())}

    return Witness()


def test_pauses_are_removed_at_any_level(samples, clip):
    pause = np.random.default_rng(0).normal(0, 1e-4, 5 * speech.RATE)
    plain, padded, quiet = (
        len(speech.net_speech(clip(sound))) / speech.RATE
        for sound in (samples, np.concatenate([pause, samples, pause]), samples / 20)
    )
    assert 4 < plain <= 6
    assert [padded, quiet] == pytest.approx([plain, plain], abs=0.4)


@pytest.mark.parametrize("length", [0, 10, 16_000])
def test_silence_is_refused_by_name(clip, length):
    needs_extra()
    with pytest.raises(InputError, match=r"row 2: no speech was found in 'clip.wav'"):
        speech.net_speech(clip(np.zeros(length)))


def test_telephone_speech_is_known_by_its_spectrum_and_not_its_sample_rate(samples, clip):
    narrow = speech.band_limited(samples, speech.TELEPHONE)
    found = [speech.bandwidth_of(speech.net_speech(clip(sound))) for sound in (samples, narrow)]
    assert found == [speech.WIDEBAND, speech.TELEPHONE]


def test_segments_have_the_set_length_and_a_shorter_clip_is_whole(samples, clip, witness, tmp_path):
    decoder = Decoder(tmp_path / "cache", 1, lambda share, doing: None)
    net = len(speech.net_speech(clip(samples))) / speech.RATE
    length = round(0.4 * net, 2)
    cut, whole = (decoder.segments([clip(samples)], [witness], 8000, s) for s in (length, 30))
    assert [each.seconds for each in cut] == pytest.approx([length, length, net - 2 * length])
    assert [each.is_remainder for each in cut] == [False, False, True]
    assert [(each.seconds, each.is_remainder) for each in whole] == [(net, False)]


def test_decodings_are_cached_by_content(samples, clip, witness, tmp_path):
    def decodes(one, bandwidth=8000):
        before = witness.calls
        Decoder(tmp_path / "cache", 1, lambda *_: None).segments([one], [witness], bandwidth, 30)
        return witness.calls > before

    assert decodes(clip(samples))
    assert not decodes(clip(samples, "renamed.wav"))
    assert decodes(clip(samples[8000:]))
    assert decodes(clip(samples), bandwidth=4000)
    witness.fingerprint = "a newer model"
    assert decodes(clip(samples))


def test_decoding_runs_in_other_processes_in_order_with_progress(samples, clip, witness, tmp_path):
    clips = [clip(samples[: n * speech.RATE], f"{n}.wav") for n in (6, 2, 4)]
    shares = []
    decoder = Decoder(tmp_path / "cache", 2, lambda share, doing: shares.append(share))
    segments = decoder.segments(clips, [witness], 8000, 30)
    assert np.argsort([segment.seconds for segment in segments]).tolist() == [1, 2, 0]
    assert shares == pytest.approx([0, 1 / 3, 2 / 3, 1])
    with segments[0].decoding() as decoding:
        assert decoding["process"] != os.getpid()
