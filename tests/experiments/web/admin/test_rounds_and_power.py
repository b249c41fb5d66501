import csv
import io

from earmark_experiments.apps.studies.models import Study
from tests.support.experimenters import API, HOME, text, work
from tests.support.rounds import MOS, ROWS, in_rounds, take_round


def test_a_draft_takes_the_proposed_schedule(own, client, api):
    own(opened=False, rows=ROWS, parts=[MOS])
    budget = {"part": "mos", "anchors": "natural", "hours": 0.09}
    assert "Keep 2, with 12 listeners a round" in text(client.get(f"{HOME}rounds/", budget))
    assert "Did you mean" in text(client.get(f"{HOME}rounds/", budget | {"anchors": "natrual"}))
    asked = budget | {"anchors": ["natural"]}
    proposed = api.post(f"{API}/rounds/schedule", asked, "application/json").json()
    assert Study.objects.get().protocol.rounds is None
    assert "Schedule of part mos" in text(client.post(f"{HOME}rounds/", budget, follow=True))
    stored = api.get(f"{API}/protocol").json()
    assert (stored["rounds"], stored["listeners"]) == (proposed["rounds"], 12)


def test_an_experimenter_sees_who_would_go_on_and_opens_each_round(own, client, api, http):
    own(**in_rounds(listeners=1, advance="manual"))
    assert api.post(f"{API}/rounds/advance").status_code == 400
    take_round(http, 1)
    assert "Who would go on" in text(client.get(f"{HOME}rounds/"))
    page = text(client.post(f"{HOME}rounds/advance/", follow=True))
    assert "Round 2 of 3: 0 of 1" in page
    assert "not among the 3 highest" in page
    take_round(http, 1)
    foreseen = api.get(f"{API}/rounds").json()["provisional"]
    assert api.post(f"{API}/rounds/advance").json() == foreseen
    assert [one["system"] for one in foreseen["standings"] if one["went_on"]] == [
        "b",
        "d",
        "natural",
    ]


def test_power_comes_from_the_studys_own_answers_or_from_stated_variances(own, api, http):
    own(rows=ROWS, parts=[MOS | {"design": "every"}])
    for shift in (0, 1):
        take_round(
            http,
            1,
            dict(zip([*"abcde", "natural"], [1, 2, 3 + shift, 4, 5 - shift, 2], strict=True)),
        )
    asked = {
        "difference": 0.5,
        "listeners": [10, 40],
        "sentences": "12",
        "hourly_rate": 10,
        "seconds": 5,
    }
    runs = [
        api.post(f"{API}/analyses/power", asked | source, "application/json").json()["id"]
        for source in ({}, {"pilot": "typical", "variance_sentence": 0})
    ]
    work()
    for run, answers in zip(runs, (72, 12), strict=True):
        file = text(api.get(f"{API}/runs/{run}/files/tables/power.csv")).lstrip("\ufeff")
        few, many = csv.DictReader(io.StringIO(file))
        assert float(few["power"]) < float(many["power"])
        assert round(float(many["cost"]), 2) == round(40 * answers * 5 / 3600 * 10, 2)


def test_a_pilot_that_is_too_small_is_called_by_its_parts_name(own, api, http):
    own(rows=ROWS, parts=[MOS | {"design": "every"}])
    take_round(http, 1, dict.fromkeys([*"abcde", "natural"], 3))
    run = api.post(f"{API}/analyses/power", {"difference": 0.5}, "application/json").json()["id"]
    work()
    assert f"Part '{MOS['name']}': it cannot show" in text(api.get(f"{API}/runs/{run}"))
