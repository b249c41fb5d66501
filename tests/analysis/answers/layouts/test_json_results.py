"""jsPsych and Label Studio, as JSON and as CSV, and any other JSON."""

import json

import pandas as pd
import pytest

from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from tests.support.reading import counts, means, readings, told

SPLIT = "stimulus={system}/{sentence}.wav"


@pytest.fixture(params=["json", "csv"])
def saved(request, tmp_path):
    """Saves lists of records, one after another, with nested values as both tools write them."""

    def save(*lists):
        path = tmp_path / f"results.{request.param}"
        if request.param == "json":
            path.write_text("\n".join(map(json.dumps, lists)))
        else:
            rows = [
                {key: one if isinstance(one, str) else json.dumps(one) for key, one in row.items()}
                for records in lists
                for row in records
            ]
            pd.DataFrame(rows).to_csv(path, index=False)
        return path

    return save


def session(*screens, **everywhere):
    screens = [("html-keyboard-response", "Welcome", " "), *screens]
    screens += [("survey-text", None, {"age": str(len(str(screens)))})]
    return [
        {"trial_type": kind, "trial_index": i, "response": response, **everywhere}
        | ({"stimulus": stimulus} if stimulus else {})
        for i, (kind, stimulus, response) in enumerate(screens)
    ]


def sliders(a, b, **everywhere):
    kind = "audio-slider-response"
    return session((kind, "a/s1.wav", a), (kind, "b/s1.wav", b), **everywhere)


def test_jspsych_gives_the_screens_that_ask_about_a_clip(saved):
    report = analyze(
        saved(sliders(80, 20), sliders(70, None), sliders(90, 5)), "rating", split=SPLIT
    )
    assert (means(report), counts(report)) == ({"a": 80, "b": 12.5}, {"a": 3, "b": 2})
    assert "3 sessions" in told(report)


def test_jspsych_takes_a_listeners_name_where_there_is_one(saved):
    path = saved(sliders(80, 20, subject_id="x"), sliders(70, 30, subject_id="y"))
    assert list(analyze(path, "rating", split=SPLIT).tables["listeners"]["listener"]) == ["x", "y"]


def test_jspsych_buttons_count_from_zero_so_their_scale_is_asked_for(saved):
    kind = "html-button-response"
    path = saved(session((kind, '<audio src="a/s1.wav">', 3), (kind, "<audio src='b/s1.wav'>", 0)))
    found = readings(lambda **o: analyze(path, "rating", split=SPLIT, **o), "choices from 0")
    assert [means(one) for one in found] == [{"a": 4, "b": 1}, {"a": 2, "b": 5}, {"a": 3, "b": 0}]
    assert "0 is the first choice" in told(analyze(path, "classification"))


def test_jspsych_questions_belong_to_the_clip_before_them(saved):
    screens = [
        screen
        for clip, answers in (("a/s1.wav", (4, 0)), ("b/s1.wav", (1, 2)))
        for screen in (
            ("audio-button-response", clip, 0),
            ("survey-likert", None, dict(zip(["natural", "clear"], answers, strict=True))),
        )
    ]
    path = saved(session(*screens))
    natural, clear, _ = readings(
        lambda **o: analyze(path, "rating", split=SPLIT, recode="0=1,1=2,2=3,4=5", **o),
        "'survey question' has several values: natural, clear",
    )
    assert (means(natural), means(clear)) == ({"a": 5, "b": 2}, {"a": 1, "b": 3})


def test_jspsych_does_not_take_a_sound_check_for_the_test(saved):
    check = [("audio-slider-response", f"tone{i}.wav", i) for i in (1, 2)]
    path = saved(session(*check, *[("html-slider-response", "ab"[i % 2], i) for i in range(4)]))
    with pytest.raises(InputError, match="--only trial_type=html-slider-response"):
        analyze(path, "rating", columns="system=stimulus")
    test = analyze(path, "rating", columns="system=stimulus", only="trial_type=html-slider*")
    assert means(test) == {"a": 1, "b": 2}


def test_jspsych_before_version_6_3_has_other_names_for_the_response(rated):
    text = (
        "trial_type,trial_index,stimulus,button_pressed / audio-button-response,0,a/s1.wav,1 / "
        "audio-button-response,1,b/s1.wav,0"
    )
    assert means(rated(text, split=SPLIT, recode="0=1,1=2")) == {"a": 2, "b": 1}


def task(number, clip, *values):
    annotations = [
        {
            "id": 10 * number + who,
            "completed_by": who,
            "was_cancelled": value is None,
            "result": [{"from_name": "noise", "value": value}] if value else [],
        }
        for who, value in enumerate(values)
    ]
    return {"id": number, "data": {"audio": clip, "id": "own"}, "annotations": annotations}


def test_label_studios_tasks_give_a_row_for_each_annotation(saved):
    both, hum = {"choices": ["hum", "hiss"]}, {"choices": ["hum"]}
    report = analyze(
        saved([task(1, "a.wav", both, hum), task(2, "b.wav", hum, None), task(3, "c.wav")])
    )
    shares = report.tables["shares"].query("attribute == 'overall'")
    assert shares.set_index("label")["n"].to_dict() == {"hum": 3, "hiss": 1}
    assert "1 row that the annotator skipped and 1 row of tasks that nobody" in told(report)


def test_label_studios_flat_export_tells_a_result_from_the_tasks_data(saved):
    rows = [
        {"id": i // 2, "annotation_id": i, "annotator": i % 2, "system": "ab"[i // 2]}
        | {"mos": [{"rating": rating}]}
        for i, rating in enumerate([4, 5, 1, 2])
    ]
    assert means(analyze(saved(rows))) == {"a": 4.5, "b": 1.5}


@pytest.mark.parametrize(
    ("tasks", "cause"),
    [
        ([task(1, "a.wav", {"start": 0, "end": 1, "labels": ["hum"]})], "for a whole clip"),
        ([{"id": 1, "data": {}, "annotations": [3]}], "not as Label Studio writes it"),
    ],
)
def test_label_studios_regions_and_broken_tasks_are_refused(saved, tasks, cause):
    with pytest.raises(InputError, match=cause):
        analyze(saved(tasks))


def test_plain_records_are_a_table_however_long_their_line(rated):
    records = [{"listener": n, "system": "a", "answer": n, "note": "x" * 2**20} for n in (4, 5)]
    assert means(rated(json.dumps(records))) == {"a": 4.5}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"ok": true, "scores": [{"a": 4}]}', "this is JSON"),
        ('[{"test": "s1", "rating": {"a": 4}}]', "this is JSON"),
        ("[1, 2]", "this is JSON"),
        ("[]", "this is JSON"),
        ('[{"trial_type": "a"', "JSON cannot be read.*line 2"),
        ("[" * 100_000, "nested too deeply"),
        (json.dumps([dict.fromkeys(range(20_001), 1)]), "over 20,000 columns"),
    ],
    ids=range(7),
)
def test_other_json_is_named_as_such(rated, text, cause):
    with pytest.raises(InputError, match=cause):
        rated(text)
