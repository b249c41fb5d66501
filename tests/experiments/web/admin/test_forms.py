import re
from typing import Literal

import pytest

from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.paradigms import PARADIGMS
from earmark_experiments.protocol.paradigms.rating import Rating
from earmark_experiments.protocol.types.schema import Attribute, Schema
from earmark_experiments.services.studies.templates import STAND_IN, templates
from earmark_experiments.web.forms.form import SchemaForm
from earmark_experiments.web.forms.widgets import Sheet
from tests.support.experimenters import API, HOME, Form, text, upload, work
from tests.support.listeners import ApiListener
from tests.support.studies import RATING

pytestmark = pytest.mark.slow

PART, SETTINGS = f"{HOME}design/parts/1/", f"{HOME}design/settings/"
LABELS = {"name": "kind", "paradigm": "classification", "labels": ["one", "two"]}


def protocol():
    return Study.objects.get(slug="study").protocol


def test_saving_any_papers_forms_untouched_changes_nothing(own, client):
    study = own(opened=False)
    for paper in (one.protocol for one in templates().values() if one.protocol):
        before = paper.model_copy(update={"slug": "study"})
        Study.objects.filter(pk=study.pk).update(protocol_json=before.model_dump_json())
        parts = [f"{HOME}design/parts/{n + 1}/" for n in range(len(paper.parts))]
        for url in [SETTINGS, *parts]:
            assert Form(client, url).send() is None
        assert protocol().model_dump_json() == before.model_dump_json()


def test_every_paradigm_has_a_form_that_saves_or_says_what_it_needs(own, client):
    own(opened=False)
    for paradigm in PARADIGMS.kinds:
        back = Form(client, f"{HOME}design/parts/new/?paradigm={paradigm}").send()
        if back:
            assert 'class="errorlist"' in back.html, paradigm
        else:
            before = protocol()
            assert before.parts[-1].paradigm == paradigm
            assert Form(client, f"{HOME}design/parts/{len(before.parts)}/").send() is None
            assert protocol().model_dump() == before.model_dump()


def test_a_new_key_gets_its_control_and_help_with_no_more_code(own, client, monkeypatch):
    class Masker(Schema):
        color: Literal["white", "pink"] = "white"
        """The noise's spectrum."""
        by: tuple[Attribute, ...] = ()

    class Masked(Rating):
        paradigm: Literal["masked"] = "masked"
        maskers: tuple[Masker, ...] = ()

    monkeypatch.setitem(PARADIGMS.kinds, "masked", Masked)
    own(opened=False)
    form = Form(client, f"{HOME}design/parts/new/?paradigm=masked").send(do="add maskers")
    assert "The noise&#x27;s spectrum." in form.html
    assert form.send({"maskers.0.color": "pink", "maskers.0.by": ["system"]}) is None
    assert protocol().parts[1].maskers == (Masker(color="pink", by=("system",)),)


def test_filters_and_designs_offer_the_studys_own_attributes(own, client):
    own(opened=False)
    form = Form(client, PART).send({"design": "latin-square"}, do="add where")
    assert form.options["keys.design.of.condition"] == ["system", "sentence", "file"]
    assert 'value="every"' in form.html
    assert 'value="all-pairs"' not in form.html
    form = form.send({"where.0.0.key": "system", "design.of.condition": "system"}, do="")
    assert (
        form.send({"where.0.0.is.system": ["alpha", "beta"], "design.of.item": "sentence"}) is None
    )
    (part,) = protocol().parts
    assert part.where == ({"system": ("alpha", "beta")},)
    assert (part.design.type, part.design.item) == ("latin-square", ("sentence",))


def test_a_fault_stands_beside_its_field_whatever_rows_were_removed(own, client):
    own(opened=False)
    form = Form(client, PART).send(do="remove scale.0").send({"scale.3.value": "four"})
    field = form.html.split('id="keys.scale.3.value"')[1].split("</div>")[0]
    assert "This should be a valid number, not &#x27;four&#x27;." in field
    assert form.html.count('class="errorlist"') == 1
    assert form.send({"scale.3.value": "4"}) is None
    assert [point.value for point in protocol().parts[0].scale] == [2, 3, 4, 5]


def test_a_preset_fills_in_its_labels_and_its_question(own, client):
    own(opened=False)
    form = Form(client, PART).send({"scale:preset": "foreign-accent", "name": "kept"}, do="")
    assert form.send() is None
    (part,) = protocol().parts
    assert (part.name, part.scale[0].label) == ("kept", "No foreign accent")
    assert part.question == "How strong is the foreign accent?"


def test_a_preset_works_within_a_row_too(own, client):
    own(opened=False)
    form = Form(client, PART).send(do="add scales")
    form = form.send({"scales.0.name": "accent", "scales.0.scale:preset": "foreign-accent"}, do="")
    assert form.send() is None
    (scale,) = protocol().parts[0].scales
    assert (scale.name, scale.scale[0].label) == ("accent", "No foreign accent")


def test_unions_and_optional_settings_are_chosen_and_then_filled_in(own, client):
    own(opened=False)
    chosen = {"groups": "named", "loudness": "number", "panel": "on"}
    form = Form(client, SETTINGS).send(chosen, do="")
    form = form.send({"groups.as1.0.key": "one", "groups.as1.0.value.0.0.key": "system"}, do="")
    filled = {
        "groups.as1.0.value.0.0.is.system": "beta",
        "loudness.as0": "-30",
        "panel.on.preset": "prolific",
        "screening.constant": "exclude",
        "breaks.minutes": "",
    }
    assert form.send(filled) is None
    saved = protocol()
    assert (saved.groups, saved.loudness) == ({"one": ({"system": ("beta",)},)}, -30)
    assert (saved.panel.participant, saved.screening.constant) == ("PROLIFIC_PID", "exclude")
    assert saved.breaks.minutes is None


def test_choosing_another_panel_replaces_what_the_first_filled_in(own, client):
    own(opened=False, panel={"keep": "wave"})
    for preset, participant, submission in [
        ("prolific", "PROLIFIC_PID", ("STUDY_ID", "SESSION_ID")),
        ("sona", "id", ()),
    ]:
        assert Form(client, SETTINGS).send({"panel.on.preset": preset}) is None
        panel = protocol().panel
        assert (panel.participant, panel.submission) == (participant, submission)
    assert (panel.keep, panel.return_url) == (("wave",), None)
    review = client.get(SETTINGS.replace("design/settings", "check")).text
    assert "would get no credit in SONA" in review
    assert "Open to listeners" not in review


def test_a_question_shows_only_the_fields_of_its_type(own, client):
    def shown(form):
        names = set(re.findall(r'id="keys\.questions\.0\.(\w+)"', form.html))
        return names - {"name", "question", "type", "optional"}

    age = {"name": "age", "question": "Age?", "min": 18}
    own(opened=False, parts=[{"name": "you", "paradigm": "questionnaire", "questions": [age]}])
    form = Form(client, PART)
    assert shown(form) == {"min", "max", "eligible_min", "eligible_max"}
    assert 'data-redraw id="keys.questions.0.type"' in form.html
    form = form.send({"questions.0.type": "bipolar"}, do="")
    assert shown(form) == {"left", "right", "points"}
    assert form.send({"questions.0.left": "young", "questions.0.right": "old"}) is None
    (question,) = protocol().parts[0].questions
    assert (question.type, question.left, question.min) == ("bipolar", "young", None)


def test_ones_own_lists_are_uploaded_in_the_form_and_kept(own, client):
    own(opened=False)
    form = Form(client, PART).send({"design": "listed"}, do="")
    assert form.send({"design.of.file": upload("mine.csv", b"file\nbeta-s2.wav\n")}) is None
    assert Form(client, PART).send({"question": "Well?"}) is None
    assert protocol().parts[0].design.contents[0].trials == (("beta-s2.wav",),)


def test_a_drafts_log_names_the_parts_that_come_move_and_go(own, client):
    study = own(opened=False, parts=[RATING | {"name": STAND_IN}])
    Study.objects.update(template="rating")
    client.post(f"{HOME}stimuli/attributes/", {"confirm": ""})
    Form(client, f"{HOME}design/parts/new/?paradigm=rating").send()
    for how in ("down", "remove"):
        client.post(f"{PART}move/", {"how": how})
    assert [event.text for event in study.events.all()][1:] == [
        "Added the part 'rating'.",
        "Added the part 'rating-2'.",
        "Changed the order of the parts.",
        "Removed the part 'rating-2'.",
    ]


def test_the_settings_offer_ones_own_earlier_studies_and_no_others(own, load, client):
    own(opened=False), own(slug="pilot", opened=False), load(slug="secret", opened=False)
    page = text(client.get(SETTINGS))
    assert '<option value="pilot">' in page
    assert "secret" not in page


def test_a_form_opened_before_anothers_change_does_not_silently_undo_it(own, client):
    own(opened=False)
    first, second = Form(client, SETTINGS), Form(client, SETTINGS)
    assert first.send({"title": "First"}) is None
    assert "Someone has changed" in second.send({"listeners": "6"}).html
    assert (protocol().title, protocol().listeners) == ("First", 3)


def test_wording_is_corrected_in_an_open_study_and_the_report_says_so(own, client, http):
    own(screening=False)
    listener, form = ApiListener(http), Form(client, PART)
    assert "keys.scale.0.value" not in form.fields
    changes = {"question": "How good?", "scale.0.label": "Dire", "scale.0.value": "9"}
    assert form.send(changes) is None
    shown = listener.status()["parts"]["0"]
    assert (shown["question"], shown["scale"][0]) == ("How good?", {"value": 1, "label": "Dire"})
    listener.finish()
    client.post(f"{HOME}close/")
    work()
    report = text(client.get(f"{HOME}report.html"))
    assert "scale &gt; #1 &gt; label from “Bad” to “Dire”" in report


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2},
        {"listeners": 9},
        {"parts": [RATING | {"scale": [1, 2, 3]}, LABELS]},
        {"parts": [RATING, LABELS | {"labels": ["one", "three"]}]},
        {"parts": [RATING, LABELS | {"labels": ["two", "one"]}]},
        {"parts": [LABELS, RATING]},
        {"parts": [RATING]},
    ],
)
def test_what_an_answer_means_is_locked(own, api, change):
    before = own(parts=[RATING, LABELS]).protocol
    reply = api.patch(f"{API}/protocol", change, "application/json")
    assert "cannot change once a study has opened" in reply.json()["message"]
    assert protocol() == before


def test_analysis_options_change_afterwards_and_rebuild_the_report(own, client, api, http):
    own(screening=False)
    ApiListener(http).finish()
    client.post(f"{HOME}close/")
    form = Form(client, PART).send(do="add analysis.by")
    assert "By which attributes should results be given" in form.html
    refused = form.send({"analysis.by.0": "sentence", "analysis.margin": "-1"})
    assert "greater than 0" in refused.html.split('id="keys.analysis.margin"')[1].split("</div>")[0]
    misspelt = refused.send({"analysis.by.0": "sentense", "analysis.margin": ""})
    assert "no attribute is named" in misspelt.html
    assert misspelt.send({"analysis.by.0": "sentence"}) is None
    assert protocol().parts[0].analysis == {"by": ["sentence"]}
    work()
    assert "sentence,s1" in text(api.get(f"{API}/files/tables/mos/scores_by_attribute.csv"))


def test_untouched_analysis_options_stay_as_the_study_file_spelled_them():
    given = {"by": "system, sentence", "pool_groups": "true", "margin": "0.5"}
    form = SchemaForm(Rating, {"name": "mos", "analysis": given}, Sheet({}))
    assert form.keys()["analysis"] == given
