"""Whatever is made from a stored part agrees with the study's own report."""

import csv
import io
import re

import pytest

from tests.support.experimenters import API, HOME, text, work
from tests.support.listeners import ApiListener
from tests.support.rounds import MOS, QUALITY, ROWS, in_rounds, take_round
from tests.support.studies import RATING, grid, row_heard

pytestmark = pytest.mark.slow


def compared(client, **asked):
    page = client.post(f"{HOME}analyses/comparison/", asked).url
    work()
    table = text(client.get(f"{page}tables/differences.csv"))
    return list(csv.DictReader(io.StringIO(table))), text(client.get(f"{page}report.html"))


def ranked(api, query=""):
    api.post(f"{API}/close")
    work()
    return api.get(f"{API}/report/clips?{query}").json()["results"]


def test_each_side_of_a_comparison_keeps_its_own_spellings(own, client, http):
    rows = [row | {"text": "color"} for row in grid()]
    part = {"name": "words", "paradigm": "transcription", "truth": "text"}
    own(rows=rows, parts=[part | {"analysis": {"spellings": {"color": ["colour"]}}}])
    own(slug="other", rows=rows, parts=[part])
    for slug in ("study", "other"):
        ApiListener(http, slug).finish("colour")
    found, _ = compared(client, part="words", other="other/words")
    words = [row for row in found if row["measure"] == found[0]["measure"]]
    assert {(float(row["first"]), float(row["second"])) for row in words} == {(0, 1)}


def test_an_excluded_listener_stays_out_of_the_comparison_and_the_clips(own, client, api, http):
    own(parts=[RATING | {"analysis": {"exclude": ["L001"]}}])
    own(slug="other")
    for slug in ("study", "other"):
        for answer in (1, 4, 4):
            ApiListener(http, slug).finish(answer)
    found, _ = compared(client, part="mos", other="other/mos")
    assert {(float(row["first"]), float(row["second"])) for row in found} == {(4, 3)}
    assert {clip["score"] for clip in ranked(api)} == {4}


def test_a_comparison_gives_the_same_account_of_listeners_as_the_report(own, client, http):
    own(listeners=4)
    own(slug="other")
    stopped = ApiListener(http)
    stopped.answer(stopped.steps()[0])
    for slug in ("study", "other"):
        for answer in (1, 2, 4):
            ApiListener(http, slug).finish(answer)
    client.post(f"{HOME}listeners/2/", {"reason": "asleep"})
    client.post(f"{HOME}close/")
    comparison = compared(client, part="mos", other="other/mos")[1]
    report = text(client.get(f"{HOME}report.html"))
    account = re.search(r"Of 4 listeners who answered[^.]*", report)[0]
    assert "1 did not finish; 1 was excluded by the experimenter (asleep)" in account
    assert account in comparison


def test_one_round_is_compared_with_an_ordinary_study(own, client, http):
    rounds = in_rounds(keep=[2]) | {"parts": [MOS | {"analysis": {"exclude": ["L001"]}}]}
    own(**rounds)
    own(slug="other", rows=ROWS, parts=[MOS])
    take_round(http, slug="other")
    take_round(http)
    client.post(f"{HOME}rounds/advance/")
    take_round(http, quality=QUALITY | {"b": 3})

    def scores(part):
        found, report = compared(client, part=part, other="other/mos")
        return {row["name"]: round(float(row["first"])) for row in found}, report

    assert scores("mos/1")[0] == QUALITY
    last, report = scores("mos")
    assert last == {"b": 3, "d": 4, "natural": 1}
    assert "study (round 2)" in report


@pytest.mark.parametrize(
    ("ids", "other", "said"),
    [
        (["", "", ""], "other/mos", "No listeners were paired"),
        (["ann", "bo", "cy"], "other/mos", "The 3 listeners with the same participant id"),
        (["", "", ""], "study/again", "The 3 listeners with the same participant id"),
    ],
)
def test_people_are_paired_by_id_or_within_one_study(own, client, http, ids, other, said):
    own(parts=[RATING, RATING | {"name": "again"}])
    own(slug="other")
    answers = iter([1, 2, 5, 3, 4, 2, 5] * 20)
    for slug in ("study", "other"):
        for participant in ids:
            ApiListener(http, slug, participant=participant).finish(lambda step: next(answers))
    assert said in compared(client, part="mos", other=other)[1]


@pytest.mark.parametrize(
    ("graded", "measure", "scores"),
    [
        (True, "mean grade of gamma over beta", [-2, 2, 2]),
        (False, "percent preferring gamma to beta", [0, 100, 100]),
    ],
)
def test_a_pair_of_clips_has_one_score_however_it_was_played(
    own, api, http, graded, measure, scores
):
    design = {"type": "against", "baseline": "beta", "condition": "system", "item": "sentence"}
    part = {"name": "ab", "paradigm": "preference", "graded": graded, "design": design}
    own(listeners=4, parts=[part])
    orders = set()

    def prefer_the_baseline_only_in_s2(step):
        first, second = (row_heard(http.get(url).content) for url in step["audio"])
        orders.add((first["file"], second["file"]))
        second_wins = (second["system"] == "beta") == (second["sentence"] == "s2")
        return ([-2, 2] if graded else ["first", "second"])[second_wins]

    for _ in range(4):
        ApiListener(http).finish(prefer_the_baseline_only_in_s2)
    assert {("beta-s2.wav", "gamma-s2.wav"), ("gamma-s2.wav", "beta-s2.wav")} <= orders
    clips = ranked(api, "result=beta / gamma")
    assert [clip["score"] for clip in clips] == scores
    assert (clips[0]["file"], clips[0]["second_file"]) == ("gamma-s2.wav", "beta-s2.wav")
    assert {clip["measure"] for clip in clips} == {measure}
