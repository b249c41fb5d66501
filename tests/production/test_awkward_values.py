"""Values that one database takes and the other refuses, which generated requests seldom hit."""

import json

import pytest

from tests.support.experimenters import API, HOME, account, logged_in, with_token
from tests.support.listeners import ApiListener

HUGE = 10**30


@pytest.mark.parametrize("text", ["a\x00b", "a\ud800b"], ids=["null", "surrogate"])
def test_none_gives_a_500(load, http, text):
    questions = [{"name": "remarks", "question": "Remarks"}]
    parts = [
        {"name": "about", "paradigm": "questionnaire", "questions": questions},
        {"name": "mos", "paradigm": "rating"},
    ]
    study = load(parts=parts)
    api = with_token(account("ada", study))
    api.raise_request_exception = False
    listener = ApiListener(http)
    answer = f"/api/v1/listener/answers/{listener.steps()[0]['id']}"
    requests = [
        ("PUT", answer, {"answer": {"remarks": text}}),
        ("POST", f"{API}/listeners", {"consent": True, "participant": text}),
        ("POST", f"{API}/listeners", {"consent": True, "parameters": {text: text}}),
        ("POST", "/api/v1/studies", {"title": text}),
        ("POST", "/api/v1/tokens", {"name": text}),
        ("PATCH", f"{API}/protocol", {"title": text}),
        ("POST", f"{API}/invitations", {"names": [text]}),
        ("PUT", f"{API}/listeners/1/exclusion", {"reason": text}),
        ("POST", f"{API}/add-listeners", {"listeners": 10**400}),
        ("PUT", f"{API}/members/a%00b", {"role": "viewer"}),
        ("DELETE", f"{API}/members/a%00b", {}),
        *(
            ("GET", f"{API}/{path}", {})
            for path in (f"listeners/{HUGE}", f"stimuli/{HUGE}", f"log?page={HUGE}", "files/a%00b")
        ),
        ("GET", API, {}),
        ("GET", f"{API}/files/responses.csv", {}),
        ("GET", f"{API}/files/listeners.csv", {}),
    ]
    failed = []
    for method, path, body in requests:
        headers = listener.headers if path == answer else None
        reply = api.generic(method, path, json.dumps(body), "application/json", headers=headers)
        reply.getvalue()
        if reply.status_code >= 500:
            failed.append((method, path))
    assert not failed


def test_a_nul_is_refused_however_it_is_sent(load):
    study = load()
    ada, before = account("ada", study), study.protocol_json
    api, text = with_token(ada), "a\0b"
    replies = [
        api.patch(f"{API}/protocol", {"title": text}, "application/json"),
        api.patch(f"{API}/protocol", {"parts": [{text: 1}]}, "application/json"),
        api.post("/api/v1/studies", {"title": text}),
        api.post("/api/v1/studies", "title=a%00b", "application/x-www-form-urlencoded"),
        logged_in(ada).post(HOME, {"title": text}),
    ]
    assert [(one.status_code, b"a NUL character" in one.content) for one in replies] == [
        (400, True)
    ] * 5
    study.refresh_from_db()
    assert study.protocol_json == before


@pytest.mark.parametrize("body", ["[" * 100_000, '{"answer":' * 500 + "1" + "}" * 500], ids=len)
def test_deeply_nested_json_gives_400(load, http, body):
    api, listener = with_token(account("ada", load())), ApiListener(http)
    answer = f"/api/v1/listener/answers/{listener.steps()[0]['id']}"
    for method, path in [
        ("PUT", answer),
        ("POST", f"{API}/listeners"),
        ("POST", "/api/v1/studies"),
        ("PATCH", f"{API}/protocol"),
        ("POST", f"{API}/invitations"),
    ]:
        headers = listener.headers if path == answer else None
        reply = api.generic(method, path, body, "application/json", headers=headers)
        assert (reply.status_code, "levels deep" in reply.json()["message"]) == (400, True), path
