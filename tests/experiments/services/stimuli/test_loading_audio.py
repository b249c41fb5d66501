"""What listeners receive is what the experimenter gave, and a failed load stores nothing."""

import io
import re
import shutil
import time
import tracemalloc

import numpy as np
import pyloudnorm
import pytest
import soundfile
from django.core.files.storage import default_storage

from earmark_analysis.errors import InputError
from earmark_experiments.apps.stimuli.loudness import uneven_loudness
from earmark_experiments.apps.stimuli.models import StoredStimulus
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.studies.lifecycle import open_study
from tests.support.installation import read_csv
from tests.support.needs import reference_data
from tests.support.studies import RATE, grid, tone, write_study


@pytest.fixture
def with_audio(tmp_path):
    """A study whose two clips, a and b, are the given arguments of `soundfile.write`."""

    def with_audio(a, b, **keys):
        path = write_study(tmp_path / "given", rows=grid(system=["a", "b"]), **keys)
        for name, arguments in {"a": a, "b": b}.items():
            soundfile.write(path.parent / f"{name}.wav", *arguments)
        return path

    return with_audio


def served(study, file, dtype="float64"):
    with default_storage.open(study.stimuli.get(file=file).audio) as stored:
        return soundfile.read(stored, dtype=dtype)


def nothing_is_stored(tmp_path):
    files = [path for path in (tmp_path / "files").rglob("*") if path.is_file()]
    return not (files or Study.objects.exists() or StoredStimulus.objects.exists())


def test_samples_and_channels_are_kept_exactly(load, with_audio):
    noise = np.random.default_rng(1).integers(-(2**23), 2**23, (4000, 2), np.int32) << 8
    mono = noise[:, 0] >> 16 << 16
    study = load(with_audio((noise, RATE, "PCM_24"), (mono, RATE, "PCM_16")))
    assert np.array_equal(served(study, "a.wav", "int32")[0], noise)
    assert np.array_equal(served(study, "b.wav", "int32")[0], mono)


def test_every_clip_gets_the_highest_rate_and_keeps_its_pitch(load, with_audio):
    study = load(with_audio((tone(440, 1, 8000), 8000), (tone(440, 1, 44_100), 44_100)))
    samples, rate = served(study, "a.wav")
    assert rate == study.sample_rate == 44_100
    assert np.allclose(samples[2000:-2000], tone(440, 1, rate)[2000:-2000], atol=1e-3)


def test_a_target_brings_mono_and_stereo_to_one_level_as_played(load, with_audio):
    both = np.column_stack([tone(seconds=1, peak=0.5)] * 2)
    study = load(with_audio((tone(seconds=1, peak=0.01), RATE), (both, RATE), loudness=-23))
    mono, stereo = served(study, "a.wav")[0], served(study, "b.wav")[0]
    assert mono.std() == pytest.approx(stereo[:, 0].std(), rel=0.01)
    assert pyloudnorm.Meter(RATE).integrated_loudness(stereo) == pytest.approx(-23, abs=0.15)


def test_a_target_that_would_clip_names_the_highest_that_fits(load, with_audio, tmp_path):
    spiky = tone(seconds=1, peak=0.01)
    spiky[100] = 0.3
    clips = (tone(seconds=1), RATE), (spiky, RATE)
    with pytest.raises(InputError, match=r"b\.wav would clip") as refusal:
        load(with_audio(*clips, loudness=-20))
    assert nothing_is_stored(tmp_path)
    highest = float(re.search(r"fits every clip is (\S+)\. ", str(refusal.value))[1])
    with pytest.raises(InputError, match="would clip"):
        load(with_audio(*clips, loudness=highest + 0.1))
    assert 0.98 < load(with_audio(*clips, loudness=highest)).stimuli.last().peak <= 1


def test_uneven_conditions_stop_the_opening_until_the_study_decides(load, with_audio, tmp_path):
    quiet = tone(peak=0.1), RATE
    uneven = with_audio(quiet, (tone(peak=0.13), RATE), loudness=None)
    with pytest.raises(InputError, match=r"system 'b' is 2\.3 LU louder than 'a'.*loudness: keep"):
        load(uneven)
    assert nothing_is_stored(tmp_path)
    with pytest.raises(InputError, match="louder"):
        open_study(load(uneven, opened=False))
    assert load(with_audio(quiet, (tone(peak=0.12), RATE), loudness=None)).state == "open"


def test_silent_and_clipped_files_are_pointed_out_but_a_normalized_one_is_not(load, with_audio):
    flattened = np.clip(tone(peak=2), -1, 1)
    study = load(with_audio((np.zeros(RATE), RATE), (flattened, RATE)), opened=False)
    assert [clip.flaw for clip in study.stimuli.all()] == ["silent", "clipped"]
    study = load(with_audio((tone(1000, peak=1), RATE), (tone(), RATE)))
    assert [clip.flaw for clip in study.stimuli.all()] == ["", ""]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ((np.zeros((RATE, 6)), RATE), "6 channels"),
        ((tone()[:5], RATE), "too short"),
        ((tone(seconds=1, rate=4000), 4000), "4000 Hz"),
        ((np.full(RATE, np.nan), RATE, "FLOAT"), "not numbers"),
    ],
)
def test_a_file_that_cannot_serve_is_refused_by_name(load, with_audio, tmp_path, bad, reason):
    with pytest.raises(InputError, match=rf"^b\.wav: .*{reason}"):
        load(with_audio((tone(), RATE), bad))
    assert nothing_is_stored(tmp_path)


@pytest.mark.parametrize("name", ["notes.wav", "notes.m4a", "notes.webm", "notes.raw"])
def test_a_file_that_is_not_audio_is_refused_by_name(load, tmp_path, name):
    path = write_study(tmp_path / "given")
    (path.parent / name).write_text("Remember to record this one.")
    (path.parent / "stimuli.csv").write_text(f"file,system\n{name},a\n")
    with pytest.raises(InputError, match=f"{name}: it cannot be read as audio"):
        load(path)


def test_loading_replaces_a_draft_and_its_files_but_no_other_study(load, tmp_path):
    load(opened=False)
    study = load(rows=grid()[:2])
    assert StoredStimulus.objects.count() == len(list(tmp_path.glob("files/**/*.flac"))) == 2
    with pytest.raises(InputError, match="only a draft can be replaced"):
        load()
    assert Study.objects.get().key == study.key


def test_every_real_format_loads_or_is_refused_for_what_it_holds(load, tmp_path):
    folder = shutil.copytree(reference_data() / "audio/formats", tmp_path / "formats")
    folder.chmod(0o700)
    rows = read_csv(folder / "stimuli.csv")
    tiny = {row["file"] for row in rows if 0 < int(row["frames"] or 0) <= 10}
    keys = "slug: s\nloudness: keep\nparts: [{name: a, paradigm: rating, roles: {system: file}}]\n"
    (folder / "study.yaml").write_text(keys)
    with pytest.raises(InputError) as refusal:
        load(folder / "study.yaml")
    assert {line.split(":")[0] for line in str(refusal.value).splitlines()} == tiny

    (folder / "usable.csv").write_text("\n".join(["file", *({r["file"] for r in rows} - tiny)]))
    (folder / "study.yaml").write_text(keys + "stimuli: usable.csv")
    study = load(folder / "study.yaml")
    for row in rows:
        if row["frames"] and row["file"] not in tiny:
            clip = study.stimuli.get(file=row["file"])
            assert clip.channels == int(row["channels"])
            seconds = int(row["frames"]) / int(row["sample_rate"])
            assert clip.seconds == pytest.approx(seconds, abs=0.005)
    speech = [clip.loudness for clip in study.stimuli.filter(file__startswith="speech/")]
    assert len(speech) == 20
    assert np.ptp(speech) < 0.5
    assert np.array_equal(
        *(served(study, f"speech/{n}")[0] for n in ("alac.m4a", "wav_pcm_16.wav"))
    )


def test_long_clips_are_prepared_alone_and_short_ones_together(load, tmp_path, monkeypatch):
    from earmark_experiments.services.stimuli import audio_import

    prepare, running, most = audio_import.prepare, [], []

    def watched(path, *arguments):
        running.append(path)
        time.sleep(0.1)
        most.append(len(running))
        running.remove(path)
        return prepare(path, *arguments)

    monkeypatch.setattr(audio_import, "prepare", watched)
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    load(write_study(tmp_path / "short", slug="short"))
    assert max(most) > 1
    most.clear()
    monkeypatch.setattr(audio_import, "MOST_SECONDS_AT_ONCE", 0.01)
    load(write_study(tmp_path / "long", slug="long"))
    assert set(most) == {1}


def test_a_long_clip_is_never_copied_whole_and_loses_nothing_between_its_pieces(tmp_path):
    from earmark_experiments.services.stimuli.transcoding import prepare

    samples = np.tile(tone()[:, None], (2**23 // len(tone()), 1))
    samples[2**20 - 1 : 2**20 + 2] = 1
    soundfile.write(tmp_path / "long.wav", samples, RATE)
    tracemalloc.start()
    try:
        flac, measures = prepare(tmp_path / "long.wav", RATE, -30, 16)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2.2 * 4 * samples.size
    assert measures.flaw == "clipped"
    played = soundfile.read(io.BytesIO(flac), always_2d=True)[0]
    assert np.abs(played - samples * measures.peak).max() < 1e-4


def test_a_clip_without_a_system_is_no_condition_to_compare_loudness_with(load, with_audio):
    study = load(
        with_audio((tone(peak=0.1), RATE), (tone(peak=0.3), RATE), loudness=None), opened=False
    )
    study.stimuli.filter(attributes__system="a").update(
        attributes=dict.fromkeys(study.attributes, "")
    )
    assert uneven_loudness(study.protocol, study.read_stimuli(), list(study.stimuli.all())) == ""
