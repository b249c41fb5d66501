"""What a review says of a study: what a listener will get, and what looks unintended."""

import re

import pytest

from earmark_experiments.protocol.designs import DESIGNS
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.review.outline import outline
from earmark_experiments.protocol.review.remarks import remarks
from earmark_experiments.protocol.study.screening import Screening
from earmark_experiments.protocol.types.stimulus import Stimulus
from tests.support.studies_in_memory import crossed, study

CLIPS = crossed(system=["a", "b"], sentence=3)
MOS = {"name": "mos", "paradigm": "rating"}
TAGS = {"name": "tags", "paradigm": "tagging", "labels": ["nasal", "creaky"]}
WHICH = {"name": "which", "paradigm": "classification", "labels": ["a", "b"], "truth": "system"}
CROSSING = {"condition": "system", "item": "sentence"}
SQUARE = MOS | {"design": {"type": "latin-square", **CROSSING}}
AGE = {"name": "age", "question": "Age?", "eligible_min": 18}
ABOUT = {"name": "about", "paradigm": "questionnaire", "questions": [AGE]}
FOLLOW_UP = {"question": "Why?", "labels": ["x", "y"]}


def extra(role, number=1, expected=""):
    return crossed(role, expected, system=[role], sentence=number)


def case(kind, *parts, more=(), **keys):
    return pytest.param(kind, parts, [*CLIPS, *more], keys, id=kind or "none")


def remarks_on(parts, clips, **keys):
    protocol = study(*parts, **keys)
    return remarks(protocol, clips, Plan(protocol, clips))


@pytest.mark.parametrize(
    ("kind", "parts", "clips", "keys"),
    [
        case("", ABOUT, SQUARE, TAGS, WHICH),
        case("feedback-without-practice", MOS | {"feedback": True}),
        case("feedback-without-practice", MOS | {"feedback": True}, more=extra("practice")),
        case("", MOS | {"feedback": True}, more=extra("practice", 1, "5")),
        case("one-failed-check-excludes", MOS, more=extra("check", 4, "5")),
        case("", MOS, more=extra("check", 5, "5")),
        case("", MOS, more=extra("check", 3, "5"), screening=False),
        case("", MOS, more=extra("check", 3, "5"), screening={"most_failed": 0}),
        case("clips-without-attributes", TAGS, more=[Stimulus("x.wav", {"system": ""})]),
        case("blank-attribute", TAGS, more=[Stimulus("x.wav", {"sentence": "sentence0"})]),
        case("label-doubles-none", TAGS | {"labels": ["nasal", "None of these"]}),
        case("label-doubles-none", TAGS | {"labels": ["nasal", "none_of_the_above"]}),
        case("label-doubles-none", TAGS | {"labels": ["x", "Nic"]}, words={"none_apply": "nic"}),
        case("", TAGS | {"labels": ["nasal", "nonet"]}),
        case("", WHICH | {"labels": ["a", "b", "None of these"]}),
        case("unused-truth", WHICH | {"truth": None}),
        case("one-label", WHICH | {"truth": None, "labels": ["x"]}),
        case("idle-follow-up", WHICH | {"follow_up": FOLLOW_UP}),
        case("", TAGS | {"follow_up": FOLLOW_UP}),
        case("label-without-example", WHICH, more=extra("example", 1, "a")),
        case("one-right-answer", WHICH | {"where": {"system": "a"}}, MOS),
        case("unplayed-clips", MOS | {"where": {"system": "a"}}),
        case("unplayed-clips", MOS, more=extra("reference")),
        case("lookalike-values", MOS, more=crossed(system=["x y", "x\u00a0y"], sentence=3)),
        case("lookalike-values", MOS, more=crossed(system=["v1", "v１"], sentence=3)),
        case("lookalike-values", MOS, more=crossed(system=["a\u200b"], sentence=3)),
        case("", MOS, more=crossed(system=["ph", "pʰ"], sentence=3)),
        case("", MOS | {"where": {"system": "a"}, "reference": {"where": {"system": "b"}}}),
        case("same-part-twice", MOS, MOS | {"name": "again"}),
        case("late-screening", MOS, ABOUT),
        case("optional-question-screens", ABOUT | {"questions": [AGE | {"optional": True}]}, MOS),
        case("empty-page", {"name": "page", "paradigm": "text"}, MOS),
        case("incomplete-set", SQUARE, listeners=5),
        case("long-list", MOS | {"repeats": 100}, TAGS | {"repeats": 100}),
        case("shared-code", MOS, panel="mturk", completion={"finished": "C0DE"}),
        case("", MOS, panel="mturk"),
        case("", MOS, panel="prolific", completion={"finished": "C0DE"}),
    ],
)
def test_each_slip_gets_its_remark_and_no_other(kind, parts, clips, keys):
    assert [one.kind for one in remarks_on(parts, clips, **keys)] == [kind] * bool(kind)


def test_a_parts_remark_leads_to_its_key():
    (remark,) = remarks_on([TAGS, MOS | {"feedback": True}], CLIPS)
    assert remark.location == ("parts", 1, "feedback")
    assert remark.text.startswith("Part mos: Feedback is turned on")


@pytest.mark.parametrize(("checks", "failures"), [(3, 1), (4, 1), (5, 2), (10, 3), (15, 4)])
def test_the_failures_that_exclude_are_counted_by_the_rule_itself(checks, failures):
    assert Screening().fewest_failures(checks) == failures


def test_the_outline_follows_a_list_from_arriving_to_leaving():
    clips = [*CLIPS, *extra("practice", 2, "5"), *extra("check", 5, "1")]
    part = SQUARE | {"feedback": True, "replays": 1}
    protocol = study(ABOUT, part, completion={"finished": "C0DE"})
    told = {stage.title: stage.text for stage in outline(protocol, Plan(protocol, clips))}
    assert list(told) == ["Arriving", "about", "mos", "Leaving"]
    assert "not eligible by age will be turned away" in told["about"]
    for words in ("2 practice trials, and be told", "3 trials of 1 clip", "5 checks", "1 replay"):
        assert words in told["mos"]
    assert "from 1 (Bad) to 5 (Excellent)" in told["mos"]
    assert "the code C0DE. Whoever fails 2 of 5 checks" in told["Leaving"]


@pytest.mark.parametrize(
    "design",
    [
        {"type": "every"},
        {"type": "every", "per_listener": 2},
        {"type": "in-order", "by": "sentence"},
        {"type": "latin-square", **CROSSING},
        {"type": "all-pairs", **CROSSING},
        {"type": "side-by-side", **CROSSING},
        {"type": "against", "baseline": "a", **CROSSING},
        {"type": "balanced-pairs", "identity": "system", "item": "sentence", "per_cell": 2},
    ],
)
def test_a_design_foretells_in_the_future_what_it_reports_in_the_past(design):
    one = DESIGNS.kind(design["type"]).model_validate(design)
    past = re.compile(r"\b(was|were|made|heard|held|had|rotated|followed|covered)\b")
    assert past.search(one.describe())
    assert "will " not in one.describe()
    assert "will " in one.foretell()
    assert not past.search(one.foretell())
