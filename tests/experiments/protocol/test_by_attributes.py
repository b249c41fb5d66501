import pytest

from earmark_experiments.protocol.rounds.cascade import checked_plan
from earmark_experiments.protocol.types.locations import LocatedError
from tests.support.studies_in_memory import crossed, study

STIMULI = crossed(system=2, sentence=4, gender=2)
ASKED = {
    "name": "you",
    "paradigm": "questionnaire",
    "questions": [{"name": "native", "question": "?"}],
}


def plan(by, **keys):
    rating = {"name": "mos", "paradigm": "rating", "analysis": {"by": by}}
    return checked_plan(study(ASKED, rating, **keys), STIMULI)


def test_clips_listeners_and_groups_may_be_named():
    assert plan("Gender, listener_native, group", groups="gender").groups


@pytest.mark.parametrize(
    ("by", "cause"),
    [
        ("gendre", "Did you mean 'gender'?"),
        ("native", "Write 'listener_native'"),
        ("group", "the study has no groups"),
    ],
)
def test_any_other_name_is_refused_before_the_study_opens(by, cause):
    with pytest.raises(LocatedError, match=cause) as refused:
        plan(by)
    assert refused.value.location == ("parts", 1, "analysis", "by")
