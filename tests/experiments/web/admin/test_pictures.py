"""A video is named, and its sound is played only once someone has said that it is enough."""

import io

import av
import numpy as np
import pytest

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.checked_study import check_study_file
from earmark_experiments.protocol.study.sources import checked_header
from tests.support.drafts import GRID, clips, create, cure, opening, problems, shown
from tests.support.experimenters import API, HOME
from tests.support.studies import RATE, grid, tone, write_study


def with_picture(kind="mp4", sound="aac", picture="mpeg4", cover=False):
    file = io.BytesIO()
    with av.open(file, "w", kind) as out:
        audio, video = out.add_stream(sound, RATE, layout="mono"), out.add_stream(picture, 25)
        video.width = video.height = 16
        if cover:
            video.pix_fmt, video.disposition = "rgb24", av.stream.Disposition.attached_pic
        still = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
        samples = av.AudioFrame.from_ndarray(tone(seconds=0.2)[None].astype("f4"), "flt", "mono")
        samples.rate = RATE
        for stream, frame in ((video, still), (audio, samples)):
            out.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "made", "picture"),
    [
        ("a.mp4", (), True),
        ("a.m4a", (), True),
        ("a.webm", ("webm", "libopus", "libvpx"), True),
        ("a.m4a", ("mp4", "aac", "png", True), False),
        ("a.mp3", ("mp3", "mp3", "png", True), False),
    ],
)
def test_a_video_is_a_picture_and_cover_art_is_none(tmp_path, name, made, picture):
    (tmp_path / name).write_bytes(with_picture(*made))
    assert checked_header(tmp_path / name).picture == picture


def test_a_study_file_must_say_that_the_sound_is_enough(load, tmp_path):
    def written(**keys):
        path = write_study(tmp_path, rows=grid()[:1], **keys)
        (tmp_path / "wave.mp4").write_bytes(with_picture())
        with (tmp_path / "stimuli.csv").open("a") as table:
            table.write("wave.mp4,beta,s1\n")
        return path

    (warning,) = check_study_file(written()).warnings()
    assert "1 file has a picture: wave.mp4" in warning
    with pytest.raises(InputError, match="add `sound_only: true`"):
        load(written())
    assert load(written(sound_only=True)).state == "open"


@pytest.mark.parametrize(
    ("label", "role"), [("The sound is all I want", "test"), ("Leave out those files", "unused")]
)
def test_a_draft_names_its_videos_and_opens_after_either_cure(ada, api, client, label, role):
    ada.is_superuser = True
    ada.save()
    create(api, GRID | {f"d/s{n}.mp4": with_picture() for n in (1, 2, 3)})
    api.post(f"{API}/apply-template")
    client.post(f"{HOME}design/loudness/", {"keep": ""})
    named = "3 files have a picture: d/s1.mp4, d/s2.mp4"
    assert named in shown(client, f"{HOME}check/")
    assert named in api.get(f"{API}/check").json()["pictures"]
    assert named in opening(api)
    cure(api, label)
    assert "picture" not in [problem["kind"] for problem in problems(api)]
    assert clips()["d/s1.mp4"][1] == role
    assert opening(api) == "open"
