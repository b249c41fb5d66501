from earmark_experiments.apps.analyses.models import Run
from tests.support.experimenters import API, HOME, Form, text, work
from tests.support.stopping import may_stop, rate, sweep


def test_the_settings_ask_for_it_and_the_review_tells_of_the_looks(own, client, api):
    own(opened=False, **may_stop() | {"stop_early": None})
    form = Form(client, f"{HOME}design/settings/").send({"stop_early": "on"}, do="redraw")
    assert form.send({"stop_early.on.part": "mos", "stop_early.on.margin": "0.3"}) is None
    assert api.get(f"{API}/protocol").json()["stop_early"] == {"part": "mos", "margin": 0.3}
    assert "after 2, 4, 6 and 8 lists" in text(client.get(f"{HOME}check/"))
    assert api.post(f"{API}/previews", {"list": 8}, "application/json").status_code == 201


def test_planning_power_starts_from_the_studys_own_rule(own, client, api):
    own(opened=False, **may_stop(24, margin=0.5))
    form = Form(client, f"{HOME}analyses/power/")
    # Only a ticked box is among the fields. A browser sends it as "on".
    form.fields["stop_early"][0] = "on"
    assert form.send() is None
    work()
    table = api.get(f"{API}/runs/{Run.objects.get().pk}/files/tables/stopping.csv")
    assert "\n24,20,0." in text(table)


def test_the_overview_and_the_api_follow_the_looks(own, client, api, http):
    study = own(**may_stop(16))
    assert "Until then, 12 lists are held back" in text(client.get(HOME))
    rate(http, range(4), gap=6)
    assert "Looking at the planned comparisons" in text(client.get(HOME))
    sweep(study)
    page = text(client.get(HOME))
    assert "new vs old: shown" in page
    assert "every planned comparison was settled" in page
    assert "Add listeners" not in page
    looks = api.get(f"{API}/looks").json()
    assert (looks["stopped_early"], looks["to_come"]) == (True, [8, 12, 16])
    assert looks["taken"][0]["verdicts"][0]["settled"]
