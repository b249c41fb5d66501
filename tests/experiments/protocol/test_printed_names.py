import pytest

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.planning.plan import Plan
from tests.support.studies_in_memory import crossed, study

STIMULI = crossed(system=["ckpt_40k", "old"], sentence=2)


def plan(names):
    return Plan(study({"name": "mos", "paradigm": "rating", "analysis": {"names": names}}), STIMULI)


@pytest.mark.parametrize("names", ["ckpt_4k=Proposed, old", ["ckpt_4k=A"], {"ckpt_4k": "A"}])
def test_a_name_that_nothing_has_is_refused_before_any_answer(names):
    plan("ckpt_40k=Proposed, old")
    with pytest.raises(InputError, match=r"is named 'ckpt_4k'.*ckpt_40k"):
        plan(names)
