from itertools import chain, combinations, permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark_experiments.protocol.planning.audit import audit
from earmark_experiments.protocol.planning.plan import Plan
from tests.support.studies_in_memory import (
    crossed,
    dealt,
    designed,
    gap,
    largest_gap,
    many_sizes,
    names,
    so_far,
    values,
)


@many_sizes
@given(st.integers(2, 9), st.integers(1, 14), st.data())
def test_each_trial_holds_every_condition_in_balanced_slots(n, items, data):
    size = data.draw(st.integers(1, items))
    design = {"type": "side-by-side", "condition": "system", "item": "sentence"}
    stimuli, systems = crossed(system=n, sentence=items), names("system", n)
    lists = dealt(designed(design | {"per_listener": size}), stimuli, 20)
    for trials in lists:
        assert len(set(values(trials, "sentence"))) == len(trials) == size
        for clips in trials:
            assert sorted(values([clips], "system")) == systems
            assert len(set(values([clips], "sentence"))) == 1
    assert largest_gap(so_far(lists), stimuli, "file") <= 1
    for trials in lists + so_far(lists):
        slots = [(slot, clip["system"]) for clips in trials for slot, clip in enumerate(clips)]
        assert gap(slots, product(range(n), systems)) <= 1


DESIGN = {"type": "side-by-side", "condition": "system", "item": "sentence"}


@pytest.mark.parametrize(
    ("n", "size", "items"), [(3, 4, 2), (5, 4, 5), (6, 4, 12), (7, 3, 7), (8, 5, 8), (9, 2, 9)]
)
def test_a_few_to_a_trial_balance_systems_slots_and_pairs_exactly(n, size, items):
    stimuli, systems = crossed(system=n, sentence=items), names("system", n)
    lists = dealt(designed(DESIGN | {"per_trial": size}), stimuli)
    assert all(len(set(values(trials, "sentence"))) == items for trials in lists)
    assert all(len(set(values([clips], "sentence"))) == 1 for clips in chain(*lists))
    rows = [values([clips], "system") for clips in chain(*lists)]
    assert not gap(chain(*map(enumerate, rows)), product(range(min(size, n)), systems))
    assert not gap(chain(*(combinations(row, 2) for row in rows)), permutations(systems, 2))


def test_the_audit_says_how_near_another_number_of_listeners_comes():
    protocol, stimuli = designed(DESIGN | {"per_trial": 4}), crossed(system=6, sentence=12)
    plan = Plan(protocol, stimuli)
    verdicts = [
        {row.what: row.verdict for row in audit(protocol, stimuli, plan.lists(count))}
        for count in (plan.set_size, 8)
    ]
    assert [own["system pair"] for own in verdicts] == ["exact", "within 1"]


def test_lists_without_per_trial_are_as_they_were_released():
    lists = dealt(designed(DESIGN), crossed(system=4, sentence=3), 2)
    assert (
        "".join(name[-1] for name in values(chain(*lists), "system")) == "230110320213230131200213"
    )
