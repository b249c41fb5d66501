"""What the forms do beyond holding keys: lists, designs, standard texts and the live trial."""

import re

import pytest

from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.designs import DESIGNS
from earmark_experiments.protocol.paradigms import PARADIGMS
from earmark_experiments.protocol.planning.design_offers import design_offers
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_frontend import assets
from tests.support.experimenters import HOME, Form, account, body, logged_in, text
from tests.support.rhymes import rhyme_rows
from tests.support.studies import RATING, grid, row_heard
from tests.support.tour import PARTS, ROWS

PART, SETTINGS = f"{HOME}design/parts/1/", f"{HOME}design/settings/"
AGE = {"name": "age", "question": "Age?", "choices": ["young", "old"]}
YOU = {"name": "you", "paradigm": "questionnaire", "questions": [AGE]}


def protocol():
    return Study.objects.get(slug="study").protocol


def trial_of(form, changes=None):
    changed = {f"keys.{name}": value for name, value in (changes or {}).items()}
    return form.client.post(form.url, form.fields | changed | {"do": "trial"}).json()


def test_labels_are_pasted_taken_from_an_attribute_and_moved(own, client):
    own(opened=False)
    form = Form(client, f"{HOME}design/parts/new/?paradigm=tagging")
    assert re.search(r"choose from\?<span class=\"required\">", form.html)
    form = form.send({"labels:paste": "beta\tThe second\r\n\r\n other \r\n"}, do="paste labels")
    form = form.send({"labels:attribute": "system"}, do="")
    form = form.send(do="up labels.3").send(do="down labels.1").send(do="add labels")
    # Text that is still in the box is not lost by saving.
    assert form.send({"labels:paste": "x, y"}) is None
    labels = protocol().parts[1].labels
    assert [one.name for one in labels] == ["alpha", "beta", "other", "gamma", "x", "y"]
    assert labels[1].description == "The second"


def test_a_pasted_list_loses_its_bullets_and_only_tags_can_rule_out_others(own, client):
    own(opened=False)
    form = Form(client, f"{HOME}design/parts/new/?paradigm=classification")
    assert "rule out" not in form.html
    assert "rule out" in Form(client, f"{HOME}design/parts/new/?paradigm=tagging").html
    for pasted in ("1. a\n2) b", "•\tc\n• d", "+ voice\n- voice"):
        form = form.send({"labels:paste": pasted}, do="paste labels")
    assert form.send() is None
    assert protocol().parts[1].names == ["a", "b", "c", "d", "+ voice", "- voice"]
    form = Form(client, PART).send({"scale:paste": "5. High\n3. Low"}, do="replace scale")
    assert form.send() is None
    assert {p.value: p.label for p in protocol().parts[0].scale} == {5: "High", 3: "Low"}


def test_each_clips_own_labels_take_the_place_of_the_list(own, client):
    own(opened=False, rows=rhyme_rows())
    form = Form(client, f"{HOME}design/parts/new/?paradigm=classification")
    assert "keys.labels:paste" not in form.html
    assert "keys.labels:paste" in form.send({"labels_from": ""}, do="").html
    assert len(trial_of(form)["status"]["steps"][0]["labels"]) == 2
    for feedback, stored in {"always": "always", "true": True, "false": False}.items():
        assert form.send({"feedback": feedback}) is None
        form = Form(client, f"{HOME}design/parts/2/")
        assert (protocol().parts[1].feedback, form.fields["keys.feedback"]) == (stored, [feedback])
    assert (protocol().parts[1].labels_from, protocol().parts[1].truth) == ("pair", "word")


def test_a_pasted_scale_is_numbered_and_a_preset_leaves_a_typed_question(own, client):
    own(opened=False)
    form = Form(client, PART).send({"scale:paste": "Low\nHigh"}, do="replace scale")
    assert form.send({"question": "How creaky?"}) is None
    assert [(p.value, p.label) for p in protocol().parts[0].scale] == [(1, "Low"), (2, "High")]
    assert Form(client, PART).send({"scale:preset": "naturalness"}, do="").send() is None
    (part,) = protocol().parts
    assert (part.question, part.scale[0].label) == ("How creaky?", "Completely unnatural")


def test_changing_a_type_or_a_design_and_back_keeps_what_was_typed(own, client):
    own(opened=False, parts=[YOU, RATING])
    form = Form(client, PART).send(do="add questions.0.choices")
    form = form.send({"questions.0.choices.2": "ancient", "questions.0.type": "number"}, do="")
    form = form.send({"questions.0.min": "18", "questions.0.type": "text"}, do="")
    assert form.send({"questions.0.type": "multiple"}, do="").send() is None
    (question,) = protocol().parts[0].questions
    assert (question.choices, question.min) == (("young", "old", "ancient"), None)

    form = Form(client, f"{HOME}design/parts/2/").send({"design": "latin-square"}, do="")
    swapped = {"design.of.condition": "sentence", "design.of.item": "system"}
    form = form.send(swapped | {"design.of.per_listener": "2", "design": "every"}, do="")
    assert form.send({"design": "latin-square"}, do="").send() is None
    design = protocol().parts[1].design
    assert (design.condition, design.item, design.per_listener) == ("sentence", ("system",), 2)


def test_a_removed_row_does_not_come_back_in_a_new_one(own, client):
    own(opened=False, parts=[YOU])
    form = Form(client, PART).send(do="add questions")
    form = form.send({"questions.1.name": "gone"}, do="remove questions.1").send(do="add questions")
    assert form.fields["keys.questions.1.name"] == [""]


@pytest.mark.parametrize(
    ("paradigm", "missing", "allowed"),
    [
        ("rating", 0, {"latin-square", "every", "in-order"}),
        ("rating", 1, {"every", "in-order"}),
        ("abx", 0, {"all-pairs", "against", "balanced-pairs"}),
        ("mushra", 0, {"side-by-side", "all-pairs", "against", "balanced-pairs"}),
    ],
)
def test_the_designs_that_the_clips_allow_come_first_filled_in(paradigm, missing, allowed):
    clips = [Stimulus(row.pop("file"), row) for row in grid()[missing:]]
    offers = design_offers(PARADIGMS.kinds[paradigm], clips)
    assert {offer.name for offer in offers[: len(allowed)]} == allowed
    assert all(offer.obstacle for offer in offers[len(allowed) :])
    for offer in offers[: len(allowed)]:
        assert not offer.obstacle
        DESIGNS.kinds[offer.name].model_validate(offer.keys)
    assert [offer.name for offer in offers if not offer.sketch] == ["listed"]


def test_the_standard_welcome_and_consent_follow_the_language_until_they_are_changed(own, client):
    own(opened=False)
    form = Form(client, SETTINGS)
    first = [name for name in form.fields if name.startswith("keys.") and ":" not in name][:3]
    assert first == ["keys.welcome", "keys.consent", "keys.language"]
    assert form.fields["keys.welcome"][0].startswith("Please find a quiet place")
    assert '<option value="fi">Finnish</option>' in form.html
    assert form.send({"language": "de"}) is None
    assert (protocol().welcome, protocol().consent, protocol().language) == ("", "", "de")

    form = Form(client, SETTINGS).send({"consent": "Mine.", "language": "fr"}, do="")
    french = protocol().model_copy(update={"language": "fr"}).player_words()["welcome"]
    assert form.fields["keys.welcome"] == [french]
    form = form.send({"language": "other"}, do="").send()
    assert "should be a code" in form.html
    assert form.send({"language.code": "pt-BR"}) is None
    assert (protocol().welcome, protocol().consent, protocol().language) == ("", "Mine.", "pt-BR")
    assert Form(client, SETTINGS).fields["keys.language.code"] == ["pt-BR"]


def test_the_live_trial_is_dealt_from_unsaved_values_or_says_what_is_missing(own, client):
    before = own(opened=False).protocol_json
    form = Form(client, PART).send(do="add where").send({"where.0.0.key": "system"}, do="")
    status = trial_of(form, {"question": "Unsaved?", "where.0.0.is.system": "beta"})["status"]
    assert (status["parts"]["0"]["question"], status["total"]) == ("Unsaved?", 3)
    heard = [row_heard(body(client.get(step["audio"][0]))) for step in status["steps"]]
    assert {row["system"] for row in heard} == {"beta"}
    assert [study.protocol_json for study in Study.objects.all()] == [before]

    (fault,) = trial_of(Form(client, f"{HOME}design/parts/new/?paradigm=tagging"))["faults"]
    assert fault["label"] == "Which labels do listeners choose from?"
    (fault,) = trial_of(Form(client, PART), {"design.of.per_listener": "99"})["faults"]
    assert (fault["id"], "only 9 trials" in fault["message"]) == (
        "keys.design.of.per_listener",
        True,
    )


def test_a_viewer_gets_the_saved_trial_with_sounds_that_are_made_and_not_kept(own, settings):
    made = {part["paradigm"]: part for part in PARTS}
    parts = [made["mushra"] | {"anchors": [3.5]}, made["headphone-check"]]
    study = own(rows=ROWS, parts=parts, opened=False)
    viewer, stranger = logged_in(account("bob", study, "viewer")), logged_in(account("eve"))
    files = set(settings.MEDIA_ROOT.rglob("*"))
    for number in (1, 2):
        url = f"{HOME}design/parts/{number}/?trial"
        reply = viewer.get(url).json()
        sound = next(one for one in reply["status"]["steps"][0]["audio"] if "recipe" in one)
        assert body(viewer.get(sound)).startswith(b"fLaC")
        assert viewer.get(f"{sound}x").status_code == 302
        assert {stranger.get(one).status_code for one in (url, sound, reply["frame"])} == {404}
    assert set(settings.MEDIA_ROOT.rglob("*")) == files

    frame = viewer.get(reply["frame"])
    assert frame["X-Frame-Options"] == "SAMEORIGIN"
    assert re.match("default-src 'none'.*frame-ancestors 'self'$", frame["Content-Security-Policy"])
    assert f"/player/{assets.version(live=True)}/main.js" in text(frame)


def test_the_live_trial_has_the_listeners_own_modules_and_gives_them_none():
    theirs, live = assets.player_files(), assets.player_files(live=True)
    assert theirs.keys() == live.keys()
    differing = {name for name in theirs if theirs[name] != live[name]}
    assert differing == {"main.js", "paradigms/recording/uploads.js"}
    assert "frameElement" not in theirs["main.js"].text
    assert "localStorage" not in live["main.js"].text
