"""An acknowledged answer is stored once, and nothing else is stored."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError, connection
from django.db.backends.utils import CursorWrapper
from django.test.utils import CaptureQueriesContext

from earmark_experiments.services.listening import shared_commit
from tests.support.installation import read_csv
from tests.support.listeners import ApiListener
from tests.support.studies import RATING, grid, write_study
from tests.support.waiting import wait_for

PAIRS = {"type": "all-pairs", "condition": "system", "item": "sentence"}
VOICES = {"name": "a", "paradigm": "same-different", "confidence": 3, "design": PAIRS}
ACCENT = {"name": "a", "paradigm": "classification", "labels": ["US", "UK"]}
TAGS = {
    "name": "a",
    "paradigm": "tagging",
    "labels": ["x", "y", {"name": "none", "exclusive": True}],
    "follow_up": {"when": "several", "question": "How?", "labels": ["in turn", "at once"]},
}


def test_a_repeat_is_acknowledged_and_a_change_is_refused(load, http, exported):
    study = load()
    listener = ApiListener(http)
    step = listener.steps()[0]
    listener.answer(step, 4, rt_ms=812, plays=[2])
    listener.answer(step, 4.0)
    changed = listener.put(step, 5)
    assert (changed.status_code, changed.json()["code"]) == (409, "answered")
    (row,) = exported(study)
    assert (row["answer"], float(row["rt_ms"]), row["plays"]) == ("4", 812, "2")


def test_tags_in_another_order_are_the_same_answer(load, http):
    load(parts=[TAGS])
    listener = ApiListener(http)
    step = listener.steps()[0]
    listener.answer(step, ["y", "x"], follow_up="at once")
    assert listener.put(step, ["x", "y"], follow_up="at once").status_code == 200


@pytest.mark.parametrize(
    ("part", "bodies"),
    [
        (RATING, [{"answer": a} for a in (0, 6, 3.5, "3", True, None, [3], {"a": 1})]),
        (RATING, [{"answer": 3, "rt_ms": -1}, {"answer": 3, "plays": ["x"]}, {}, [3], 3]),
        (VOICES, [{"answer": "same"}, {"answer": "same", "confidence": 4}, {"answer": ["same"]}]),
        (ACCENT, [{"answer": "us"}, {"answer": ["US"]}, {"answer": "US", "follow_up": "x"}]),
        (TAGS, [{"answer": a} for a in ("x", ["z"], [["x"]], ["x", "y"], None)]),
        (TAGS, [{"answer": ["x", "none"], "follow_up": "at once"}]),
    ],
)
def test_an_invalid_answer_is_refused_with_a_reason(load, http, exported, part, bodies):
    study = load(parts=[part])
    listener = ApiListener(http)
    url = f"/api/v1/listener/answers/{listener.steps()[0]['id']}"
    for body in bodies:
        reply = http.put(url, json=body, headers=listener.headers)
        assert (reply.status_code, reply.json()["code"]) == (400, "invalid"), body
        assert reply.json()["message"]
    assert exported(study) == []


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b"{", 400),
        (b"\xff", 400),
        (b'{"answer": NaN}', 400),
        (b"[" * 50_000, 400),
        (b" " * 200_000, 413),
    ],
    ids=["cut", "binary", "nan", "nested", "large"],
)
def test_a_malformed_body_is_refused(load, http, content, status):
    load()
    listener = ApiListener(http)
    url = f"/api/v1/listener/answers/{listener.steps()[0]['id']}"
    assert http.put(url, content=content, headers=listener.headers).status_code == status


def test_steps_cannot_be_guessed_or_borrowed(load, http):
    load()
    listener, other = ApiListener(http), ApiListener(http)
    step = listener.steps()[0]
    assert other.put(step).status_code == 404
    for guess in ("1", "2" + step["id"][1:], "0" + step["id"], step["audio"][0].split("/")[-1]):
        assert listener.put({"id": guess}).status_code == 404
    for headers in ({}, {"Authorization": "Bearer nothing"}):
        reply = http.get("/api/v1/listener", headers=headers)
        assert (reply.status_code, reply.json()["code"]) == (401, "unauthorized")


def test_steps_come_in_a_window_and_may_be_answered_in_any_order(load, http, exported):
    study = load(parts=[RATING | {"repeats": 15}], completion={"finished": "DONE"})
    listener, rng, answered = ApiListener(http), random.Random(1), set()
    while steps := (status := listener.status())["steps"]:
        assert (status["state"], status["completion_code"]) == ("listening", None)
        assert status["answered"] == len(answered)
        assert len(steps) <= 32
        unanswered = [n for n in range(1, 136) if n not in answered]
        assert [step["position"] for step in steps] == unanswered[: len(steps)]
        for step in rng.sample(steps, rng.randint(1, len(steps))):
            listener.answer(step)
            answered.add(step["position"])
    assert (status["state"], status["completion_code"]) == ("finished", "DONE")
    assert [int(row["position"]) for row in exported(study)] == list(range(1, 136))


def test_answers_sent_twice_and_all_at_once_are_stored_once(server, tmp_path):
    server.run("load", write_study(tmp_path, listeners=8), "--open")
    listeners = [ApiListener(server.http) for _ in range(8)]
    sends = [(listener, step) for listener in listeners for step in listener.steps()] * 2
    random.Random(1).shuffle(sends)
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda send: send[0].answer(send[1]), sends))
    server.run("export", "study", "--out", tmp_path / "out")
    assert len(read_csv(tmp_path / "out/responses.csv")) == 8 * 9
    assert [row["state"] for row in read_csv(tmp_path / "out/listeners.csv")] == ["finished"] * 8


@pytest.fixture
def fail_once(monkeypatch):
    """The next statement that adds answers fails."""
    execute, failures = CursorWrapper.execute, [OperationalError("disk I/O error")]

    def fail(cursor, sql, *arguments):
        if failures and "INSERT INTO listening_answer" in sql:
            raise failures.pop()
        return execute(cursor, sql, *arguments)

    monkeypatch.setattr(CursorWrapper, "execute", fail)


def test_a_failing_database_is_not_an_acknowledgement(load, http, fail_once):
    load()
    listener = ApiListener(http)
    reply = listener.put(listener.steps()[0])
    assert (reply.status_code, reply.json()["code"]) == (503, "unavailable")


def queue_up(sends):
    """Sends that all wait for their turn, and so share a commit. Returns their codes."""

    def send(listener, step, answer):
        try:
            return listener.put(step, answer).json().get("code", "stored")
        finally:
            connection.close()

    with ThreadPoolExecutor(len(sends)) as pool:
        shared_commit._committing.acquire()
        try:
            replies = [pool.submit(send, *one) for one in sends]
            wait_for(lambda: len(shared_commit._waiting) == len(sends))
        finally:
            shared_commit._end_commit()
        return [reply.result() for reply in replies]


def test_answers_that_share_a_commit_each_get_their_own_reply(load, http, exported):
    study = load()
    one, gone = ApiListener(http), ApiListener(http)
    (first, second, *_), late = one.steps(), gone.steps()[0]
    gone.withdraw()
    codes = queue_up([(one, first, 1), (one, first, 2), (one, second, 5), (gone, late, 3)])
    assert (sorted(codes[:2]), codes[2:]) == (["answered", "stored"], ["stored", "withdrawn"])
    assert [row["answer"] for row in exported(study)] == [str(1 + codes.index("stored")), "5"]


def test_a_shared_commit_that_fails_acknowledges_nothing_unstored(load, http, exported, fail_once):
    study = load()
    listener = ApiListener(http)
    codes = queue_up([(listener, step, 3) for step in listener.steps()[:4]])
    assert sorted(codes) == ["stored", "stored", "stored", "unavailable"]
    stored = [int(row["position"]) for row in exported(study)]
    assert stored == [n for n, code in enumerate(codes, start=1) if code == "stored"]


def test_a_long_list_costs_no_more_queries_or_bytes_than_a_shorter_one(load, http):
    def cost(slug, repeats):
        rows = grid(system=[f"s{n}" for n in range(73)])
        load(slug=slug, rows=rows, listeners=1, parts=[RATING | {"repeats": repeats}])
        with CaptureQueriesContext(connection) as queries:
            listener = ApiListener(http, slug)
            steps = listener.steps()
            for step in steps[:20]:
                listener.answer(step)
        return len(queries), len(steps)

    assert cost("long", 100) == cost("short", 1)
