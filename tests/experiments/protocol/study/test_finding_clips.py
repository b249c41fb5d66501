"""Reading a study's files: none is dropped, split wrongly or cut short without a word."""

import io
import struct

import pytest
import soundfile
import yaml
from click.testing import CliRunner

from earmark.commands.plan import plan
from earmark_analysis.errors import InputError
from earmark_analysis.tables.patterns import read_names
from earmark_experiments.protocol.checked_study import check_study_file
from tests.support.studies import RATE, RATING, tone

MUSHRA = {
    "name": "q",
    "paradigm": "mushra",
    "design": {"type": "side-by-side", "condition": "system", "item": "sentence"},
}


def sound(kind="WAV", seconds=0.05, **options):
    file = io.BytesIO()
    soundfile.write(file, tone(seconds=seconds), RATE, format=kind, **options)
    return file.getvalue()


@pytest.fixture
def study(tmp_path):
    def write(files, pattern=None, table=None, part=RATING):
        files = files if isinstance(files, dict) else dict.fromkeys(files, sound())
        for name, content in files.items():
            (path := tmp_path / "audio" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        if table:
            (tmp_path / "stimuli.csv").write_text(table)
        stimuli = {"folder": "audio", "pattern": pattern} if pattern else "stimuli.csv"
        keys = {"slug": "study", "listeners": 2, "stimuli": stimuli, "parts": [part]}
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(keys))
        return tmp_path / "study.yaml"

    return write


def attributes(path):
    return {clip.file: dict(clip.attributes) for clip in check_study_file(path).sources.paths}


DROPPED = [f"{s}/{s}_{w}.wav" for s in ("one", "two") for w in ("door", "water")]
DROPPED += ["reference/door.wav", "reference/water.wav"]
NAMED = "2 audio files are left out, .*: reference/door.wav, reference/water.wav"


def test_plan_lists_each_attributes_values_and_the_audio_that_misses_the_pattern(study):
    result = CliRunner().invoke(plan, [str(study(DROPPED, "{system}/{system}_{sentence}.wav"))])
    assert "4 clips\n  system    2 values: one, two\n  sentence  2 values: door, water" in (
        result.stdout
    )
    assert "2 audio files are left out" in result.stderr
    assert "reference/door.wav, reference/water.wav" in result.stderr


def test_a_mushra_part_that_lost_its_reference_is_refused(study):
    pattern = "{system}/{system}_{sentence}.wav"
    with pytest.raises(InputError, match=f"(?s)it has no reference.*{NAMED}"):
        check_study_file(study(DROPPED, pattern, part=MUSHRA))
    named = MUSHRA | {"reference": {"where": {"system": "reference"}}}
    with pytest.raises(InputError, match=f"(?s)no stimulus has system 'reference'.*{NAMED}"):
        check_study_file(study(DROPPED, pattern, part=named))
    meant = MUSHRA | {"open_reference": False}
    assert len(attributes(study(DROPPED, pattern, part=meant))) == 4


def test_audio_that_a_table_does_not_list_is_named(study, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "other.wav").write_bytes(sound())
    table = "file,system\naudio/a/1.wav,a\naudio/a/2.wav,a"
    checked = check_study_file(study(["a/1.wav", "a/2.wav", "b/1.wav"], table=table))
    assert checked.warnings() == [
        "1 audio file is left out, as not listed in stimuli.csv: audio/b/1.wav."
    ]


@pytest.mark.parametrize("column", ["filename", "File Name", "wav_path", "recording"])
def test_a_table_may_give_bare_names_under_a_usual_heading(study, column):
    table = f"system,{column}\na,s1.wav\nb,s1.wav\nb,S2"
    assert attributes(study(["a/s1.wav", "b/s1.wav", "b/s2.wav"], table=table)) == {
        "audio/a/s1.wav": {"system": "a"},
        "audio/b/s1.wav": {"system": "b"},
        "audio/b/s2.wav": {"system": "b"},
    }


def test_a_bare_name_that_could_be_two_files_is_refused(study):
    with pytest.raises(InputError, match=r"could be any of audio/a/s1.wav, audio/b/s1.wav"):
        check_study_file(study(["a/s1.wav", "b/s1.wav"], table="file,voice\ns1.wav,x"))


def test_a_name_that_fits_in_two_ways_is_refused_with_both_readings(study):
    files = [f"{system}_cafe_0{n}.wav" for system in ("base", "base_ft") for n in (1, 2)]
    with pytest.raises(InputError, match=r"base_ft_cafe_01.wav fits the pattern in two") as refusal:
        check_study_file(study(files, "{system}_{noise}_{sentence}.wav"))
    assert "system 'base' with noise 'ft_cafe'" in str(refusal.value)
    assert "system 'base_ft' with noise 'cafe'" in str(refusal.value)


@pytest.mark.parametrize(
    ("names", "system", "sentence"),
    [
        (["a_1", "b_1", "fast_speech_1"], "fast_speech", "1"),
        (["base_1", "vits_1", "base_ft_1"], "base_ft", "1"),
        (["a_LJ1_1", "a_LJ2_7", "b_LJ1_1", "b_LJ2_7"], "b", "LJ2_7"),
    ],
)
def test_the_other_names_may_settle_it(names, system, sentence):
    read = read_names(names, "{system}_{sentence}")
    assert not read.unsettled
    assert read.read[names[-1]] == {"system": system, "sentence": sentence}


def test_a_name_with_countless_readings_is_refused_without_trying_them_all():
    name = "_".join("abcdefghijklmnopqrstuvwxyz" * 2)
    assert list(read_names([name], "_".join(f"{{a{n}}}" for n in range(10))).unsettled) == [name]


@pytest.mark.parametrize(
    ("kind", "options"),
    [("WAV", {}), ("WAV", {"endian": "BIG"}), ("RF64", {}), ("AIFF", {}), ("AU", {})],
)
def test_a_file_that_is_cut_short_is_refused_by_name(study, kind, options):
    whole = sound(kind, 0.6, **options)
    files = {"whole.wav": whole, "cut.wav": whole[: len(whole) // 2]}
    with pytest.raises(InputError, match=r"^cut.wav: it is cut short: it holds only 49% [^\n]*$"):
        check_study_file(study(files, "{system}.wav"))


@pytest.mark.parametrize(
    ("riff", "data"),
    [
        (0xFFFFFFFF, 0xFFFFFFFF),
        (0x7FFFF024, 0x7FFFF000),
        (0x80000024, 0x80000000),
        (8, 0),
        (36, 0),
        (0, 0),
        (1644, 1644),
    ],
)
def test_a_streamed_wav_with_a_placeholder_length_is_read_whole(study, riff, data):
    content = bytearray(sound())
    struct.pack_into("<I", content, 4, riff)
    struct.pack_into("<I", content, 40, data)
    (clip,) = check_study_file(study({"a.wav": bytes(content)}, "{system}.wav")).sources.paths
    assert clip.seconds == 0.05


def test_every_broken_file_is_listed_at_once(study):
    flac = sound("FLAC", 2)
    files = {f"{n}.wav": b"words" for n in range(25)} | {"late.flac": flac[: len(flac) // 2]}
    with pytest.raises(InputError) as refusal:
        check_study_file(study(files | {"good.wav": sound()}, "{system}.*"))
    assert {line.partition(":")[0] for line in str(refusal.value).splitlines()} == set(files)


def test_plan_names_a_missing_cell_even_where_the_design_could_do_without_it(study):
    files = [f"{s}/s{n}.wav" for s in "abc" for n in range(3)][:-1]
    warnings = check_study_file(study(files, "{system}/{sentence}.wav")).warnings()
    assert warnings == ["There is no clip of system 'c' with sentence 's2'."]
