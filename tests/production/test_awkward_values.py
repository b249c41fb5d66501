"""Values that one database takes and the other refuses, which generated requests seldom hit."""

import json

import pytest

from tests.support.experimenters import API, account, with_token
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
