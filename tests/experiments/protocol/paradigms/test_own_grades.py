"""A graded preference on a scale of the researcher's own."""

import pandas as pd
import pytest
from pydantic import ValidationError

from earmark_analysis import analyze, compare
from earmark_analysis.errors import InputError
from earmark_experiments.protocol.paradigms.preference import Preference
from earmark_experiments.protocol.types.trial import Trial
from tests.support.listeners import ApiListener
from tests.support.studies import row_heard

AGAINST = {"type": "against", "condition": "system", "item": "sentence", "baseline": "beta"}
PART = {"name": "ab", "paradigm": "preference", "design": AGAINST}
FORCED = ["Clearly A", "Rather A", "Rather B", "Clearly B"]


@pytest.mark.parametrize(
    ("scale", "grades"),
    [
        (FORCED, [-2, -1, 1, 2]),
        (["A", "Neither", "B"], [-1, 0, 1]),
        ({"50": "B", "0": "", "-50": "A"}, [-50, 0, 50]),
    ],
)
def test_grades_run_from_the_first_clip_to_the_second(scale, grades):
    part = Preference(**PART, scale=scale)
    assert part.display()["answers"] == grades
    assert Preference(**part.model_dump(mode="json")) == part
    check = Trial((), "check", str(grades[-1]))
    passed = [grade for grade in grades if part.passes(check, {"answer": grade})]
    assert passed == [grade for grade in grades if grade > 0]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"scale": {1: "A", 2: "", 3: "B"}}, "do not mirror"),
        ({"scale": {-2: "A", -1: "", 2: "B"}}, "do not mirror"),
        ({"scale": {-0.5: "A", 0.5: "B"}}, "whole number"),
        ({"scale": ["Same"]}, "two grades"),
        ({"scale": [-1, 0, 1]}, "Label both ends"),
        ({"scale": FORCED, "tie": True}, "no 0"),
    ],
)
def test_a_scale_that_would_mislead_is_refused(keys, cause):
    with pytest.raises(ValidationError, match=cause):
        Preference(**PART | keys)


def test_a_reversed_scale_is_refused():
    for labels in (["A is better", "B is better"], ["A lot worse", "A lot better"]):
        assert Preference(**PART | {"scale": labels}).choices()["1"] == labels[1]
    with pytest.raises(ValidationError, match="would be reversed"):
        Preference(**PART | {"scale": ["B is better", "A is better"]})


def test_own_grades_reach_the_analysis_with_their_scale(load, http, exported):
    loaded = load(parts=[PART | {"scale": FORCED}], listeners=4)

    def grade(step):
        heard = (row_heard(http.get(url).content)["system"] for url in step["audio"])
        first, second = map({"alpha": -1, "beta": 0, "gamma": 2}.get, heard)
        return second - first

    for _ in range(4):
        listener = ApiListener(http)
        assert {listener.put(listener.steps()[0], off).status_code for off in (0, 3)} == {400}
        listener.finish(grade)
    rows, options = pd.DataFrame(exported(loaded)), loaded.protocol.parts[0].analysis_options()
    scores = analyze(rows, "preference", **options).tables["scores"]
    assert dict(zip(scores["system"], scores["mean"], strict=True)) == {"gamma": 2, "alpha": -1}
    assert scores["ci_high"].max() == 2
    with pytest.raises(InputError, match="off the scale of −1 to 1"):
        analyze(rows, "preference", highest_grade=1)
    with pytest.raises(InputError, match="different scales"):
        compare(
            rows, rows, "preference", first_options=options, second_options={"highest_grade": 3}
        )
