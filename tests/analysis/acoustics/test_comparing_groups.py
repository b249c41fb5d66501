"""The whole comparison, on simulated speakers."""

import io
import re

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.signal import istft, stft

from earmark_analysis import compare_groups
from earmark_analysis.acoustics.recording import measure
from earmark_analysis.document.blocks import Sound
from earmark_analysis.errors import InputError
from earmark_analysis.tables.stimuli import Clip
from tests.support.changed_speech import simulated_corpus, simulated_voice

pytestmark = pytest.mark.slow

STYLES = ("stressed", "plain")
TEXTGRID = """File type = "ooTextFile"
Object class = "TextGrid"

0
9
<exists>
1
"IntervalTier"
"wörter"
0
9
2
0
0.5
"Ärger"
0.5
9
"<b>rest"
"""


@pytest.fixture
def table(tmp_path):
    return simulated_corpus(tmp_path, speakers=3)


def compare(table, change=None, groups=STYLES, **options):
    if change:
        change(pd.read_csv(table)).to_csv(table, index=False)
    return compare_groups(table, "style", groups, **options)


def test_each_text_has_a_chapter_in_which_the_stress_is_found(tmp_path):
    table = simulated_corpus(tmp_path, 8, ("thanks", "request", "greeting"))
    report = compare(table, lambda rows: rows.query("Sentence != 'greeting' or Style == 'plain'"))
    document = report.document()
    assert [chapter.title for chapter in document.chapters] == ["“thanks”", "“request”"]
    assert "“greeting” (stressed has 0 speakers and plain has 8 speakers)" in document.notes[0]
    for _, rows in report.tables["effects"].query("parameter == 'loudness'").groupby("text"):
        louder = rows.query("p_adjusted < 0.05")
        assert len(louder) > 10
        assert (louder["d"] > 0).all()
        assert louder["time"].min() > rows["time"].quantile(0.55)
        assert (louder["mean_a"] - louder["mean_b"]).median() == pytest.approx(9, abs=2)
    assert all("stressed is louder at" in found.sentences[0] for found in document.findings)


def test_more_takes_are_no_more_evidence(tmp_path):
    table = simulated_corpus(tmp_path, speakers=3, takes=4)
    report = compare(table)
    assert report.tables["effects"]["p_adjusted"].min() > 0.07
    assert report.tables["effects"]["n_a"].max() == 3
    assert "no difference can be told from chance" in report.document().notes[0]

    unnamed = compare(table, lambda rows: rows.drop(columns="Speaker"))
    assert unnamed.tables["effects"]["p_adjusted"].min() < 0.01
    assert "every recording counts as a speaker" in unnamed.document().notes[0]


def test_swapping_the_groups_only_turns_the_sign(table):
    one, other = (
        compare(table, groups=order).tables["effects"] for order in (STYLES, STYLES[::-1])
    )
    assert one["time"].equals(other["time"])
    np.testing.assert_allclose(one["d"], -other["d"], atol=0.01)


def test_silence_other_words_and_a_restart_are_named_and_left_out(tmp_path):
    table = simulated_corpus(tmp_path, speakers=8)
    again = simulated_voice(9)
    bad = {
        "0-thanks-0.wav": np.zeros(16000),
        "1-thanks-0.wav": simulated_voice(1, "request"),
        "9-thanks-0.wav": np.concatenate([again[: len(again) // 2], again]),
    }
    for file, signal in bad.items():
        soundfile.write(tmp_path / file, signal, 16000)
    report = compare(table)
    assert set(report.tables["recordings"].query("excluded")["file"]) == set(bad)
    assert all(file in report.document().notes[0] for file in bad)
    assert report.tables["groups"]["speakers"].tolist() == [7, 6]


def test_the_reference_sets_the_axis_and_may_be_in_neither_group(table, tmp_path):
    soundfile.write(tmp_path / "late.wav", np.pad(simulated_voice(20), (32000, 0)), 16000)
    with table.open("a") as file:
        file.write("late.wav,s20,other,thanks\n")
    (tmp_path / "words.csv").write_text("Word;Start;End\nfirst;2;2,5\n")
    report = compare(table, reference="late.wav", labels=tmp_path / "words.csv")
    effects = report.tables["effects"]
    assert 2 <= effects["time"].min() < 2.3
    assert effects.query("label == 'first'")["time"].max() == pytest.approx(2.49)
    assert report.tables["groups"]["recordings"].tolist() == [3, 3]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_labels_of_any_recording_are_carried_to_the_axis(table, tmp_path, encoding):
    signal = soundfile.read(tmp_path / "0-thanks-0.wav")[0]
    soundfile.write(tmp_path / "1-thanks-0.wav", np.pad(signal, (16000, 0)), 16000)
    (tmp_path / "0-thanks-0.TextGrid").write_text(TEXTGRID, encoding=encoding)
    report = compare(table, reference="1-thanks-0.wav", labels=tmp_path / "0-thanks-0.TextGrid")
    ends = report.tables["effects"].groupby("label")["time"].max()
    assert ends["Ärger"] == pytest.approx(1.5, abs=0.03)
    assert "<b>rest" in ends


def test_a_prototype_sounds_like_its_group(tmp_path):
    report = compare(
        simulated_corpus(tmp_path, speakers=3),
        lambda rows: rows.assign(
            Style=["plain", "stressed", "plain"] * 2  # The second voice is a man's.
        ),
    )
    blocks = report.document().chapters[0].sections[1].blocks
    sounds = [block for block in blocks if isinstance(block, Sound)]
    groups = report.tables["groups"]
    assert groups["pitch_hz"][0] < 0.8 * groups["pitch_hz"][1]
    for sound, group in zip(sounds, groups.itertuples(), strict=True):
        (tmp_path / f"{group.group}.wav").write_bytes(sound.wav)
        heard = measure(Clip("", tmp_path / f"{group.group}.wav", {}, ""), 7200)
        assert np.nanmedian(heard.pitch) == pytest.approx(group.pitch_hz, rel=0.1)
        assert heard.seconds == pytest.approx(group.seconds, abs=0.1)

    # In the place of a speaker, it passes for a recording of the same words.
    (tmp_path / "0-thanks-0.wav").write_bytes(sounds[1].wav)
    recordings = compare(tmp_path / "stimuli.csv").tables["recordings"].set_index("file")
    assert recordings["fit"]["0-thanks-0.wav"] > 0.9 * recordings["fit"].median()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda r: r.assign(Speaker=r["Style"]), {}, "too few speakers. Here, stressed has 1"),
        (lambda r: r.assign(Sentence=r["Style"]), {}, "no text in common"),
        (lambda r: r.assign(Speaker=["", *"abcde"]), {}, "row 2: the cell under 'speaker'"),
        (lambda r: r.replace("0-thanks-0.wav", "x.wav"), {}, "row 2: 'x.wav' does not exist"),
        (lambda r: r.replace("0-thanks-0.wav", "stimuli.csv"), {}, "cannot be read as audio"),
        (lambda r: r.iloc[[0, 1, 0]], {}, "row 4: '0-thanks-0.wav' is already in row 2"),
        (lambda r: r.rename(columns={"Style": "Styles"}), {}, "Did you mean 'Styles'?"),
        (None, {"groups": ("plain", "stresed")}, "Did you mean 'stressed'?"),
        (None, {"groups": ("plain", "plain")}, "two different values"),
        (None, {"reference": "0-thanks.wav"}, "Did you mean '0-thanks-0.wav'?"),
        (None, {"reference": ["0-thanks-0.wav", "1-thanks-0.wav"]}, "two references"),
        (None, {"penalty": float("nan")}, "penalty"),
    ],
)
def test_bad_input_is_refused_with_the_cure(table, change, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        compare(table, change, **options)


def test_groups_that_say_different_words_are_refused(tmp_path):
    table = simulated_corpus(tmp_path, 5, ("thanks", "request"))
    crossed = "(Style == 'plain') == (Sentence == 'thanks')"
    with pytest.raises(InputError, match="do not seem to say the same words"):
        compare(table, lambda rows: rows.query(crossed).drop(columns="Sentence"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.TextGrid", TEXTGRID, "not clear which recording"),
        ("x.TextGrid", "Not one", "Save as text file"),
        ("x.csv", "label,start\na,1\n", "end, end_s"),
        ("x.csv", "label,start,end\na,2,1\n", "row 2: '2' to '1'"),
        ("x.csv", "file,label,start,end\nx.wav,a,1,2\n", "none of its files"),
    ],
)
def test_bad_labels_are_refused(table, tmp_path, name, content, message):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        compare(table, labels=tmp_path / name)


def test_a_whispering_group_has_no_pitch_and_still_a_prototype(table, tmp_path):
    random = np.random.default_rng(0)
    for speaker in range(3):
        spectrum = np.abs(stft(simulated_voice(speaker), nperseg=64)[2])
        whisper = istft(spectrum * np.exp(2j * np.pi * random.random(spectrum.shape)))[1]
        soundfile.write(tmp_path / f"{speaker}-thanks-0.wav", whisper, 16000)
    report = compare(table)
    pitch = report.tables["effects"].query("parameter == 'pitch'")
    assert pitch["n_b"].mean() < pitch["n_a"].mean() / 5
    assert pitch.query("n_b < 2")[["d", "p_adjusted"]].isna().all(axis=None)
    sound = report.document().chapters[0].sections[1].blocks[1]
    assert 0.03 < soundfile.read(io.BytesIO(sound.wav))[0].std() < 0.1
