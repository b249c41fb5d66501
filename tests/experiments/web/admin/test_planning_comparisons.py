"""A study's planned comparisons: asked for, checked by its clips, and truthfully reported."""

import pytest

from earmark_analysis import analyze_study
from earmark_analysis.errors import InputError
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.planning.material import Stock
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.reports.context import describe
from earmark_experiments.services.reports.rehearsal import rehearse
from earmark_experiments.services.studies.editing import put_part
from tests.support.datasets import responses_frame
from tests.support.experimenters import API, HOME, Form, text, work
from tests.support.listeners import ApiListener
from tests.support.rounds import in_rounds
from tests.support.studies import RATING, SYSTEMS
from tests.support.studies_in_memory import crossed, study

PART = f"{HOME}design/parts/1/"
CROSSED = {"condition": "system", "item": "sentence"}
PAIRS, AGAINST = {"type": "all-pairs", **CROSSED}, {"type": "against", "baseline": "b", **CROSSED}
MUSHRA = {
    "paradigm": "mushra",
    "design": {"type": "side-by-side", **CROSSED},
    "reference": {"where": {"system": "a"}},
    "anchors": [3.5],
}
ACROSS = {
    "type": "balanced-pairs",
    "identity": "system",
    "across": "language",
    "item": "sentence",
    "per_cell": 6,
}


def document(dataset):
    return analyze_study(responses_frame(dataset), describe(dataset)).document()


def test_the_builder_offers_the_studys_own_systems(own, client):
    draft = own(opened=False)
    form = Form(client, PART)
    assert form.html.index("Which comparisons is the test for?") < form.html.index("More settings")
    assert form.options["keys.analysis.planned.0.first"] == ["", *SYSTEMS]
    half = form.send({"analysis.planned.0.first": "gamma"})
    assert "should name two things" in half.html
    assert half.send({"analysis.planned.0.second": "alpha", "analysis.margin": "0.3"}) is None
    assert Form(client, PART).fields["keys.analysis.planned.0.second"] == ["alpha"]
    draft.refresh_from_db()
    planned = {"planned": ["gamma vs alpha"], "margin": 0.3}
    assert draft.protocol.parts[0].planned_options() == planned


@pytest.mark.parametrize(
    ("part", "right", "wrong", "words"),
    [
        (RATING, "a vs b", "a vs B", "no system is named 'B'. Did you mean 'b'"),
        (MUSHRA, "b vs anchor35", "b vs reference", "no system is named 'reference'"),
        ({"paradigm": "preference", "design": AGAINST}, "c vs b", "a vs c", "never played"),
        ({"paradigm": "abx", "design": PAIRS}, "a/b vs a/c", "a vs b", "no condition is named"),
        ({"paradigm": "abx", "design": AGAINST}, "a/b vs b/c", "a/b vs a/c", "named 'a/c'"),
        ({"paradigm": "same-different", "design": AGAINST}, "a vs c", "a vs b", "named 'b'"),
        ({"paradigm": "same-different", "design": ACROSS}, "x/x vs y/x", "x vs y", "named 'x'"),
    ],
)
def test_a_plan_may_name_just_what_the_export_will_hold(part, right, wrong, words):
    several = {"language": ["x", "y"]} if part.get("design") == ACROSS else {}
    clips = crossed(system=list("abc"), sentence=4, **several)

    def plan(text):
        protocol = study({**part, "name": "p", "analysis": {"planned": [text]}})
        return protocol, Plan(protocol, clips)

    protocol, dealt = plan(right)
    own: ListeningPart = protocol.parts[0]
    trials = [step.trial for one in dealt.lists(dealt.set_size) for step in one.steps]
    rows = (row for t in trials for row in own.rows(t, {"answer": [0] * (len(t.stimuli) - 1)}))
    exported = {cell for row in rows for cell in row[0].values() if isinstance(cell, str)}
    assert set(own.comparable(Stock(protocol, clips).of_part(own))) <= exported
    with pytest.raises(InputError, match=words):
        plan(wrong)


def test_a_margin_with_nothing_to_compare_is_refused_before_opening():
    protocol = study(RATING | {"analysis": {"margin": 0.3}})
    assert Plan(protocol, crossed(system=["a", "Natural"], sentence=2))
    with pytest.raises(InputError, match="a margin needs something to compare"):
        Plan(protocol, crossed(system=2, sentence=2))


def test_a_margin_as_wide_as_the_scale_is_refused_before_opening():
    protocol = study(RATING | {"analysis": {"planned": "a vs b", "margin": 4}})
    with pytest.raises(InputError, match="would hold every difference"):
        Plan(protocol, crossed(system=["a", "b"], sentence=2))


@pytest.mark.slow
def test_the_admin_plans_power_for_them_without_a_pilot(own, api):
    own(opened=False)
    asked = {"pilot": "typical", "difference": 0.5, "systems": 6, "planned": "new vs old"}
    run = api.post(f"{API}/analyses/power", asked, "application/json").json()["id"]
    work()
    assert "in the planned comparison" in text(api.get(f"{API}/runs/{run}/files/report.html"))


def test_the_methods_say_what_was_planned_before_opening_and_what_was_not(own, http):
    opened = own(parts=[RATING | {"analysis": {"planned": "alpha vs beta, alpha vs gamma"}}])
    for _ in range(2):
        ApiListener(http).finish(lambda step: 1 + step["position"] % 5)

    def methods(**analysis):
        if analysis:
            put_part(opened, 0, RATING | {"analysis": analysis}, "ada")
        opened.refresh_from_db()
        return document(stored_dataset(opened)).methods[1]

    told = methods()
    assert "Before the study opened, it was planned to make the comparisons alpha vs beta" in told
    assert "after the study had opened" not in told
    told = methods(planned=["beta vs alpha", "beta vs gamma"], margin=0.5)
    assert "Before the study opened, it was planned to make the comparison beta vs alpha." in told
    assert "had opened was it decided to make the comparison beta vs gamma." in told
    assert "The margin was set after" in told
    assert "also held the comparison alpha vs gamma, which was later taken out" in told
    assert "later taken out" in methods(planned=[])
    with pytest.raises(InputError, match="Did you mean 'gamma'"):
        methods(planned=["alpha vs gama"])


def test_the_report_opens_with_the_part_that_has_a_plan(own):
    second = RATING | {"name": "second", "analysis": {"planned": "gamma vs alpha"}}
    first, *others = document(rehearse(own(opened=False, parts=[RATING, second]))).findings
    assert (first.heading, others[0].heading) == ("second", "mos")
    assert first.sentences[0].startswith("gamma was rated")


def test_a_cascades_findings_compare_its_finalists(own):
    cascade = own(opened=False, **in_rounds(listeners=6, keep=[2], anchors=["a", "natural"]))
    (told,) = (one for one in document(rehearse(cascade)).findings if "round 2" in one.heading)
    assert told.sentences[0].startswith("Among the 2 finalists")
    assert not {"natural", "a"} & {*told.sentences[1].partition("(")[0].split()}
