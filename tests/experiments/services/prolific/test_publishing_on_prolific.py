import pytest

from earmark_analysis.errors import InputError
from earmark_experiments.services.prolific import offers
from earmark_experiments.services.studies.lifecycle import pause_study
from tests.support.prolific import ORIGIN, SCREENING
from tests.support.rounds import in_rounds


def test_the_draft_comes_from_the_study(crowd, prolific):
    codes = {"finished": "DONE", "excluded": "LOW", "screened_out": "OUT", "withdrawn": "BYE"}
    own = crowd(title="Accents", completion=codes, **SCREENING)
    recruitment = own.draft(hourly="£12,00", minutes=None, description="Is 1 < 2?\n\nListen.")
    ids = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    expected = {
        "name": "Accents",
        "description": "<p>Is 1 &lt; 2?</p><p>Listen.</p>",
        "external_study_url": f"{ORIGIN}/s/study/?{ids}",
        "total_available_places": 3,
        "estimated_completion_time": 1,
        "reward": 20,
        "device_compatibility": ["desktop"],
        "peripheral_requirements": ["audio"],
        "project": "j1",
        "status": "UNPUBLISHED",
    }
    assert {key: prolific.study[key] for key in expected} == expected
    actions = {one["code"]: one["actions"][0] for one in prolific.study["completion_codes"]}
    paid = {"action": "FIXED_SCREEN_OUT_PAYMENT", "fixed_screen_out_reward": 19, "slots": 3}
    assert actions.pop("OUT") == paid
    assert {code: one["action"] for code, one in actions.items()} == {
        "DONE": "MANUALLY_REVIEW",
        "LOW": "MANUALLY_REVIEW",
        "BYE": "REQUEST_RETURN",
    }
    assert recruitment.cost == 84 + 80


def test_drafting_again_keeps_the_draft_and_its_filters(crowd, prolific):
    own = crowd()
    prolific.fail("POST studies/", "drop")
    with pytest.raises(InputError, match="broke"):
        own.draft()
    prolific.study["filters"] = ["Finnish"]
    assert own.draft(hourly="12").reward == 200
    assert (len(prolific.studies), prolific.study["filters"]) == (1, ["Finnish"])


def test_a_draft_that_cannot_be_is_refused_with_the_cause(crowd, prolific):
    own = crowd(**SCREENING)
    for wishes, cause in [
        ({"hourly": "5"}, "reward: The hourly reward is too low"),
        ({"hourly": "$9"}, "pays in GBP"),
        ({"minutes": 0}, "from 1 to"),
        ({"devices": ["laptop"]}, "desktop"),
        ({"devices": []}, "devices"),
        ({"screen_out_reward": "1.50"}, "less than the reward"),
        ({"screen_out_slots": -1}, "from 0 to"),
        ({"project": "other"}, r"j1 \(Phonetics: Accents\)"),
    ]:
        with pytest.raises(InputError, match=cause):
            own.draft(**wishes)
    assert (prolific.studies, own.recruitment) == ({}, None)


def test_finishers_are_never_paid_as_screen_outs(crowd, prolific):
    own = crowd(completion={"finished": "SAME", "screened_out": "SAME"}, **SCREENING)
    with pytest.raises(InputError, match="no code of their own"):
        own.draft()
    own.draft(screen_out_slots=0)
    assert [one["code_type"] for one in prolific.study["completion_codes"]] == ["COMPLETED"]


def test_publishing_needs_an_address_that_lasts(crowd, settings):
    own = crowd()
    own.draft()
    for origin, cause in [
        ("", "no address"),
        ("http://127.0.0.1:8000", "no address"),
        ("http://localhost:8000", "no address"),
        ("http://192.168.1.5", "no address"),
        ("https://some-words.trycloudflare.com", "temporary"),
        ("https://moved.example.org", "Draft it again"),
    ]:
        settings.PUBLIC_URL = origin
        with pytest.raises(InputError, match=cause):
            offers.to_publish(own.study, own.user, "100")


def test_only_what_was_shown_is_published(crowd, prolific):
    own = crowd()
    own.draft()
    with pytest.raises(InputError, match=r"costs £6\.30"):
        offers.to_publish(own.study, own.user, "6")
    offer = offers.to_publish(own.study, own.user, "10")
    prolific.study["reward"] = 160
    with pytest.raises(InputError, match="has changed"):
        own.confirm(offer)
    offer = offers.to_publish(own.study, own.user, "10")
    pause_study(own.study)
    with pytest.raises(InputError, match="it is paused"):
        own.confirm(offer)
    assert (offer.amount, prolific.study["status"]) == (672, "UNPUBLISHED")


def test_publishing_survives_short_funds_and_a_lost_reply(crowd, prolific):
    own = crowd()
    prolific.funds = 0
    with pytest.raises(InputError, match="insufficient funds"):
        own.publish()
    prolific.funds = 1000
    prolific.fail("transition", "drop")
    own.publish()
    assert [one.state for one in own.recruitment.confirmed_payments()] == ["failed", "done"]
    assert prolific.funds == 1000 - 630


def test_the_confirmation_says_when_the_budget_will_not_last_the_rounds(crowd):
    own = crowd(**in_rounds())
    own.draft()
    assert "about £12.60" in offers.to_publish(own.study, own.user, "10").details[-1]
    assert offers.usual_budget(own.recruitment) == 1600
