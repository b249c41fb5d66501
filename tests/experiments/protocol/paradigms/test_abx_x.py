"""What ABX plays as X, and that nothing but its sound gives the answer."""

import importlib
import io

import av
import numpy as np
import pytest
import soundfile
from django.apps import apps

from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.services.studies.editing import keys_of, revise
from earmark_experiments.services.studies.lifecycle import add_listeners
from tests.support.listeners import ApiListener
from tests.support.studies import grid, tone, write_study
from tests.support.studies_in_memory import crossed, study

PAIRS = {"type": "all-pairs", "condition": "system", "item": "sentence"}
ABX = {"name": "abx", "paradigm": "abx", "design": PAIRS}
TAKES = crossed(system=["a", "b"], sentence=3, take=2)


def dealt(stimuli, **design):
    protocol = study(ABX | {"design": PAIRS | design})
    trials = [step.trial for one in Plan(protocol, stimuli).lists(8) for step in one.steps]
    (said,) = protocol.parts[0].describe_trials(trials, rules_exclude=True)
    return [trial.stimuli for trial in trials], said


def test_x_is_another_take_where_both_clips_have_one():
    trials, said = dealt(TAKES)
    assert all(x not in (a, b) and x["sentence"] == a["sentence"] for a, b, x in trials)
    assert said == "X was another take of the condition of A or B."


@pytest.mark.parametrize(
    ("stimuli", "design"),
    [
        ([c for c in TAKES if c["system"] == "a" or c["take"] == TAKES[0]["take"]], {}),
        (TAKES, {"items": "different"}),
        (crossed(system=["a", "b"], speaker=2, sentence=2), {"item": ["speaker", "sentence"]}),
    ],
)
def test_x_is_a_third_item_where_its_words_would_give_the_answer(stimuli, design):
    trials, said = dealt(stimuli, **design)
    for a, b, x in trials:
        assert x["sentence"] not in (a["sentence"], b["sentence"])
        assert x["speaker"] == a["speaker"]
    assert said == "X was another item of the condition of A or B."


def strictly_decoded(flac):
    """By FFmpeg, as in Chromium, with every frame's checksum checked."""
    with av.open(io.BytesIO(flac)) as file:
        file.streams.audio[0].codec_context.options = {"err_detect": "crccheck+explode"}
        return sum(frame.samples for frame in file.decode(audio=0))


@pytest.mark.parametrize(
    ("rate", "channels", "loudness", "seconds"),
    [(16_000, 1, -30, 0.3), (11_025, 2, "keep", 0.9), (12_000, 1, "keep", 15)],
)
def test_a_repeated_x_sounds_the_same_and_its_file_does_not_tell_which(
    load, http, tmp_path, rate, channels, loudness, seconds
):
    rows, part = grid(system=["a", "b"], sentence=["1"]), ABX | {"repeats": 2}
    path = write_study(tmp_path, rows=rows, parts=[part], loudness=loudness)
    noise = np.random.default_rng(0).uniform(-0.1, 0.1, (rate, channels))
    soundfile.write(tmp_path / "a-1.wav", noise, rate)
    soundfile.write(tmp_path / "b-1.wav", np.c_[(tone(300, seconds, rate),) * channels], rate)
    load(path)
    headers, paddings, repeated = set(), [], set()
    for step in ApiListener(http).steps():
        files = [http.get(url).content for url in step["audio"]]
        a, b, x = (soundfile.read(io.BytesIO(file))[0] for file in files)
        (own,) = [one for one in (a, b) if np.abs(x[: len(one)] - one).max() <= 2**-15]
        assert np.abs(x[len(own) :]).max() <= 2**-15
        assert strictly_decoded(files[2]) == len(x)
        sent = files[2]
        assert {len(file) for file in files} == {len(sent)}
        pieces = {sent[at : at + 32] for at in range(512, 4096, 32)} - {bytes(32)}
        assert not any(piece in file for piece in pieces for file in files[:2])
        repeated.add(len(own))
        headers.add((sent[:43], len(sent)))
        paddings.append(int.from_bytes(sent[43:46]))
        for start in (1, 42, 50, 700, len(sent) - 3000, len(sent) - 1):
            rest = http.get(step["audio"][2], headers={"Range": f"bytes={start}-"})
            assert rest.content == sent[start:]
    assert (len(repeated), len(headers)) == (2, 1)
    assert max(paddings) < 300


def test_a_study_stored_before_the_upgrade_keeps_its_x(load, http):
    same = ABX | {"x": "same"}
    opened, draft = load(parts=[same]), load(slug="draft", parts=[same], opened=False)
    name = "earmark_experiments.apps.studies.migrations.0011_x_as_before"
    importlib.import_module(name).keep_x(apps, None)
    for one in (opened, draft):
        one.refresh_from_db()
        revise(one, keys_of(one) | {"parts": [ABX]}, "")
        one.refresh_from_db()
    assert [one.protocol.parts[0].x for one in (opened, draft)] == ["identical", "same"]
    add_listeners(opened, 1, exact=True)
    for _ in range(4):
        a, b, x = (http.get(url).content for url in ApiListener(http).steps()[0]["audio"])
        assert x in (a, b)
