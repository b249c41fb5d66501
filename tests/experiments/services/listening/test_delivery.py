"""How many bits and bytes of a clip cross the line, and how a broken download goes on."""

import io
import shutil

import numpy as np
import pytest
import soundfile

from earmark_experiments.protocol.sounds.flac import bits_used, dithered
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.reports.context import describe
from tests.support.listeners import ApiListener
from tests.support.needs import reference_data
from tests.support.studies import RATE, grid, tone, write_study

MUSHRA = {
    "name": "quality",
    "paradigm": "mushra",
    "design": {"type": "side-by-side", "condition": "system", "item": "sentence"},
    "reference": {"where": {"system": "alpha"}},
    "anchors": [3.5],
}
HEADPHONES = {"name": "headphones", "paradigm": "headphone-check"}


def first_step(http, slug="study"):
    return [http.get(url).content for url in ApiListener(http, slug).steps()[0]["audio"]]


def samples_of(flac):
    return soundfile.read(io.BytesIO(flac), dtype="float32", always_2d=True)[0]


@pytest.mark.parametrize(
    ("finest", "keys", "header", "used"),
    [
        ("PCM_16", {"loudness": -23}, "PCM_16", 16),
        ("PCM_16", {"loudness": -23, "bit_depth": 24}, "PCM_24", 24),
        ("PCM_24", {"loudness": -23}, "PCM_24", 24),
        ("FLOAT", {"loudness": -23}, "PCM_24", 24),
        ("FLOAT", {"loudness": -23, "bit_depth": 16}, "PCM_16", 16),
        ("PCM_16", {"loudness": "keep"}, "PCM_24", 16),
    ],
)
def test_changed_clips_and_anchors_have_the_sources_depth_under_one_header(
    load, http, tmp_path, finest, keys, header, used
):
    path = write_study(tmp_path / "given", seconds=0.5, parts=[MUSHRA], **keys)
    for row in grid()[3:6]:
        soundfile.write(path.parent / row["file"], tone(seconds=0.5, rate=8000), 8000, finest)
    study = load(path)
    changed = "Resampled" if keys["loudness"] == "keep" else "Normalized"
    stated = f"{changed} clips were rounded to {used} bits with triangular dither."
    assert stated in describe(stored_dataset(study)).methods
    clips = first_step(http)
    assert len(clips) == 5
    assert {soundfile.info(io.BytesIO(flac)).subtype for flac in clips} == {header}
    assert {bits_used(samples_of(flac)) for flac in clips} == {used}
    assert len({len(flac) for flac in clips}) == 1


def test_a_bit_depth_leaves_unlevelled_clips_as_they_are(load, http, tmp_path):
    path = write_study(tmp_path / "given", rows=grid()[:1], bit_depth=16)
    soundfile.write(source := path.parent / grid()[0]["file"], tone(), RATE, "PCM_24")
    study = load(path)
    assert "dither" not in " ".join(describe(stored_dataset(study)).methods)
    assert np.array_equal(samples_of(first_step(http)[0]), samples_of(source.read_bytes()))


def test_the_same_sources_give_the_same_bytes(load, http):
    for slug in ("one", "other"):
        load(slug=slug, rows=grid()[:1], loudness=-23)
    assert first_step(http, "one") == first_step(http, "other")


@pytest.mark.parametrize("steps", [0, 0.25, 0.5, 100.3])
def test_dither_leaves_an_unbiased_error_of_one_power_whatever_the_sound(steps):
    """Triangular dither triples the twelfth of a squared step that rounding alone leaves."""
    steady = np.full((2_200_000, 2), steps / 2**15, np.float32)
    error = (dithered(steady, 16) - steady) * 2**15
    assert np.array_equal(*error.T)
    for stretch in (error[:100_000], error[-100_000:]):
        assert stretch.mean() == pytest.approx(0, abs=0.01)
        assert stretch.var() == pytest.approx(1 / 4, abs=0.01)


def test_a_levelled_mushra_of_real_speech_is_far_smaller_than_its_wav_files(load, http, tmp_path):
    folder = shutil.copytree(reference_data() / "audio/codecs", tmp_path / "codecs")
    folder.chmod(0o700)
    part = MUSHRA | {"reference": {"where": {"system": "ref"}}}
    study = write_study(tmp_path / "keys", loudness=-26, parts=[part])
    load(folder / shutil.copy(study, folder))
    clips = first_step(http)
    assert sum(map(len, clips)) <= 0.65 * sum(2 * samples_of(flac).size for flac in clips)


@pytest.mark.parametrize("part", [MUSHRA, HEADPHONES])
def test_padded_and_generated_clips_resume_and_a_range_tells_none_apart(load, http, part):
    load(parts=[part, MUSHRA | {"name": "last"}])
    headers, sizes = set(), set()
    for url in ApiListener(http).steps()[0]["audio"]:
        whole, rest = http.get(url).content, http.get(url, headers={"Range": "bytes=100-"})
        assert (rest.status_code, rest.content) == (206, whole[100:])
        assert rest.headers["Content-Range"] == f"bytes 100-{len(whole) - 1}/{len(whole)}"
        headers.add(tuple(rest.headers.items()))
        sizes.add(len(whole))
    # Each clip of the headphone check is a trial of its own, and needs no padding.
    assert len(headers) == (1 if part is MUSHRA else len(sizes))


def test_ranges_are_read_as_http_defines_them(load, http):
    load()
    url = ApiListener(http).steps()[0]["audio"][0]
    whole = http.get(url).content
    for asked, status, body in [
        ("bytes=0-0", 206, whole[:1]),
        ("bytes=5-999999", 206, whole[5:]),
        ("bytes=-7", 206, whole[-7:]),
        ("bytes=-999999", 206, whole),
        (f"bytes={len(whole)}-", 416, b""),
        ("bytes=-0", 416, b""),
        ("bytes=9-3", 200, whole),
        ("bytes=0-1,4-5", 200, whole),
        (f"bytes={'9' * 5000}-", 200, whole),
    ]:
        reply = http.get(url, headers={"Range": asked})
        assert (reply.status_code, reply.content) == (status, body), asked
    assert http.get(url, headers={"Range": "bytes=5-", "If-Range": '"a"'}).content == whole
