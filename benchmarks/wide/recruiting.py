"""A study that is published on the stand-in for Prolific, on loopback, and has been taken."""

from contextlib import closing

from benchmarks.stored import CODE, add_answers
from benchmarks.wide.commands import open_study
from tests.support.prolific_stand_in import ORIGIN, StandIn

API = "/api/v1/studies/study/prolific"


def on_prolific(site):
    """Another site, with its server running. It is made once."""
    if "prolific" not in site.kept:
        prolific = site.stack.enter_context(StandIn(page_size=100))
        new = site.beside("prolific", EARMARK_PROLIFIC_URL=prolific.url, EARMARK_PUBLIC_URL=ORIGIN)
        site.stack.enter_context(closing(new))
        _recruit(new, prolific)
        site.kept["prolific"] = new
    return site.kept["prolific"]


def _recruit(site, prolific):
    keys = {"panel": "prolific", "completion": {"finished": CODE}, "per_listener": 20}
    # One place stays free, so that the study stays open.
    open_study(site, site.listeners + 1, **keys)
    site.log_in(add_answers(site, "study", 0))
    site.server = site.serve_at_rest()

    def ask(method, path, **body):
        reply = site.http.request(method, path, json=body)
        assert reply.is_success, reply.text
        return reply.json()

    ask("PUT", "/api/v1/prolific/token", token=prolific.token)
    ask("POST", f"{API}/draft", hourly="9", minutes=5)
    offer = ask("POST", f"{API}/publish", budget=str(2 * site.listeners))
    ask("POST", f"{API}/confirm", payment=offer["id"], amount=offer["amount"])
    for number in range(1, site.listeners + 1):
        prolific.arrive(f"p{number}")
        prolific.submit(f"p{number}", CODE)
    add_answers(site, "study", site.listeners, on_panel=True)
    ask("POST", f"{API}/check")
    assert ask("GET", f"{API}/submissions")["count"] == site.listeners
