"""What a listener waits for, from a running server. The processor time is the server's."""

import shutil
import time
from contextlib import closing
from dataclasses import replace
from functools import partial

from playwright.sync_api import sync_playwright

from benchmarks.first_trial import seconds_to_first_trial, throttled_page
from benchmarks.stored import add_answers
from benchmarks.wide.answers import PER_LISTENER
from benchmarks.wide.commands import finish_study, open_study
from benchmarks.wide.measuring import cost_to
from benchmarks.wide.served import get
from earmark_experiments.protocol.checked_study import check_study_file
from earmark_experiments.protocol.planning.stopping import lists_at_looks
from tests.support.listeners import ApiListener, join
from tests.support.waiting import wait_for

#: So that the last listener, who answers at once, finishes their list.
UNSCREENED = {"per_listener": PER_LISTENER, "screening": {"too_fast": "ignore"}}


def arrive(site):
    server = site.server
    ApiListener(site.http)
    return cost_to(server, lambda: ApiListener(site.http).steps(), 10)


def trial(site):
    server, listener = site.server, ApiListener(site.http)
    steps = listener.steps()[:20]

    def hear_and_answer():
        step = steps.pop(0)
        site.http.get(step["audio"][0]).raise_for_status()
        listener.answer(step)

    return cost_to(server, hear_and_answer, len(steps))


def seconds_to_welcome(page, link):
    start = time.perf_counter()
    page.goto(link)
    page.get_by_role("button", name="Start").wait_for()
    return time.perf_counter() - start


def in_browser(seconds_to, mbit, site, listeners=3):
    """The mean of a few listeners, since their clips differ in length."""
    server, waits = site.server, []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def listen():
            with closing(throttled_page(browser, mbit)) as page:
                waits.append(seconds_to(page, f"{site.origin}/s/study/"))

        return replace(cost_to(server, listen, listeners), wall=sum(waits) / listeners)


def next_round(site):
    """From a round's last answer until an arrival gets a list of the next."""
    with closing(site.beside("cascade")) as new:
        finish_study(
            new, site.listeners, spare=1, rounds={"part": "mos", "keep": [10]}, **UNSCREENED
        )
        server = new.serve_at_rest()
        ApiListener(new.http).finish()
        return cost_to(server, lambda: wait_for(lambda: join(new.http).status_code == 201, 300))


def next_look(site):
    """From the last answer before the first look of `stop_early`, until that look is taken."""
    with closing(site.beside("looks")) as new:
        plan = {"stop_early": {"part": "mos"}, "analysis": {"planned": ["v0 vs v1"]}}
        path = open_study(new, site.listeners, **plan, **UNSCREENED)
        first = lists_at_looks(check_study_file(path).plan, site.listeners)[0]
        new.log_in(add_answers(new, "study", first - 1))
        server = new.serve_at_rest()
        ApiListener(new.http).finish()

        def is_taken():
            return new.http.get("/api/v1/studies/study/looks").json()["taken"]

        return cost_to(server, lambda: wait_for(is_taken, 300))


CASES = {
    "player page": partial(get, "/s/study/"),
    "player join, and first steps": arrive,
    "player audio, and answer": trial,
    **{
        f"player {name}, at {mbit} Mbit/s": partial(in_browser, seconds_to, mbit)
        for name, seconds_to in [
            ("welcome", seconds_to_welcome),
            ("Start to first trial", seconds_to_first_trial),
        ]
        for mbit in (10, 2)
    },
    "player wait for the next round": next_round,
    "player wait for a look": next_look,
}
