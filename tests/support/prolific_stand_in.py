"""A stand-in for Prolific's API on loopback, written from the API's description.

    python -m tests.support.prolific_stand_in

prints its address and its token. Its participants and faults are then worked by posting JSON to
`/control/NAME`, with the arguments of one of the methods in `CONTROLS`:

    curl http://127.0.0.1:PORT/control/arrive -d '{"participant": "p1"}'
"""

import json
import re
import secrets
import threading
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

ORIGIN = "http://listen.example.org"
CONTROLS = ("arrive", "submit", "leave", "fail", "records", "pay_out")
HOLD_A_PLACE = ("ACTIVE", "AWAITING REVIEW", "APPROVED")
#: A third, and tax of a fifth on that.
FEE, TAX = 1 / 3, 0.2
ROUTES = {
    "GET workspaces/": "_workspaces",
    "GET workspaces/ID/balance/": "_balance",
    "GET workspaces/ID/projects/": "_projects",
    "GET studies/": "_list_studies",
    "POST studies/": "_create",
    "GET studies/ID/": "_study",
    "PATCH studies/ID/": "_change",
    "POST studies/ID/transition/": "_transition",
    "GET studies/ID/cost/": "_cost",
    "POST study-cost-calculator/": "_calculate",
    "GET submissions/": "_list_submissions",
    "POST submissions/bulk-approve/": "_approve",
    "POST submissions/bonus-payments/": "_prepare_bonus",
    "GET submissions/ID/": "_submission",
    "POST bulk-bonus-payments/ID/pay/": "_pay_bonus",
}


class RefusalError(Exception):
    pass


def require(condition, detail, status=400):
    if not condition:
        raise RefusalError(status, detail)


def with_fees(amount):
    return round(amount * (1 + FEE * (1 + TAX)), 2)


def _new_id():
    return secrets.token_hex(12)


def _screen_out(study):
    actions = (action for code in study["completion_codes"] for action in code["actions"])
    return next((one for one in actions if one["action"] == "FIXED_SCREEN_OUT_PAYMENT"), None)


class StandIn:
    def __init__(self, page_size=3):
        self.token, self.page_size = secrets.token_urlsafe(40), page_size
        self.funds, self.least_hourly = 1_000_000, 600
        self.studies, self.submissions, self.bonuses = {}, {}, {}
        #: Each participant's payments, as (what for, pence).
        self.paid = defaultdict(list)
        #: Every request, as its method and its path, with ID for each id.
        self.calls = []
        #: Whether accepted bonuses wait for `pay_out`, as the real ones wait for a queue.
        self.pays_later, self._queue = False, []
        #: Where its links to next pages lead, if not to itself.
        self.links_to = ""
        #: Called with each request's route before it is acted on.
        self.watch = lambda route: None
        self._faults, self._lock, self._over = [], threading.RLock(), threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/api/v1/"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.release()
        self._server.shutdown()
        self._server.server_close()

    @property
    def study(self):
        """The newest."""
        require(self.studies, "There is no study yet.", 404)
        return list(self.studies.values())[-1]

    def arrive(self, participant):
        """Takes a place in the newest study. Gives the link, and the parameters in it."""
        study = self.study
        require(study["status"] == "ACTIVE" and self._vacancies(study) > 0, "No place is free.")
        own = {"id": _new_id(), "participant_id": participant, "study_id": study["id"]}
        own |= {"status": "ACTIVE", "study_code": None, "bonus_payments": []}
        self.submissions[own["id"]] = own
        link = study["external_study_url"]
        ids = {"PROLIFIC_PID": participant, "STUDY_ID": study["id"], "SESSION_ID": own["id"]}
        for name, value in ids.items():
            link = link.replace(f"{{{{%{name}%}}}}", value)
        return {"link": link, "parameters": dict(parse_qsl(urlsplit(link).query))}

    def submit(self, participant, code):
        own = self._of(participant)
        study = self.studies[own["study_id"]]
        own |= {"status": "AWAITING REVIEW", "study_code": code}
        screen_out = _screen_out(study)
        if any(c["code"] == code and screen_out in c["actions"] for c in study["completion_codes"]):
            own["status"] = "SCREENED OUT"
            self.paid[participant].append(("screen-out", screen_out["fixed_screen_out_reward"]))
            if self._statuses(study)["SCREENED OUT"] >= screen_out["slots"]:
                study["status"] = "PAUSED"
        self._end_if_full(study)

    def leave(self, participant, status="RETURNED"):
        """Or `TIMED-OUT`."""
        self._of(participant)["status"] = status

    def fail(self, route, how, times=1):
        """For the next requests whose route holds that text.

        Without acting: `refuse`, `throttle`, `crash`, `hang`, `redirect`, or `lose` the request.
        After acting: `drop` the reply, `stall` before it, `garble` it, or `crash-late`.
        """
        self._faults += [(route, how)] * times

    def release(self):
        """Ends every hang, now and later, by closing its connection."""
        self._over.set()

    def pay_out(self):
        while self._queue:
            name, amount = self._queue.pop()
            own = self.submissions[name]
            own["bonus_payments"].append(float(amount))
            self.paid[own["participant_id"]].append(("bonus", amount))

    def records(self):
        return {"studies": self.studies, "submissions": self.submissions, "paid": self.paid}

    def _of(self, participant):
        return [one for one in self.submissions.values() if one["participant_id"] == participant][
            -1
        ]

    def _in(self, study):
        return [one for one in self.submissions.values() if one["study_id"] == study["id"]]

    def _statuses(self, study):
        return Counter(one["status"] for one in self._in(study))

    def _vacancies(self, study):
        taken = sum(one["status"] in HOLD_A_PLACE for one in self._in(study))
        return study["total_available_places"] - taken

    def _end_if_full(self, study):
        statuses = self._statuses(study)
        is_full = self._vacancies(study) <= 0 and not statuses["ACTIVE"]
        if is_full or study["status"] == "AWAITING REVIEW":
            self._end(study)

    def _end(self, study):
        waiting = self._statuses(study)["AWAITING REVIEW"]
        study["status"] = "AWAITING REVIEW" if waiting else "COMPLETED"

    def _page(self, rows, asked):
        page, size = int(asked.get("page", 1)), min(int(asked.get("page_size", 20)), self.page_size)
        require(page == 1 or rows[(page - 1) * size :], "Invalid page.", 404)
        after = f"{self.links_to or self.url}?{urlencode(asked | {'page': page + 1})}"
        return {
            "results": rows[(page - 1) * size : page * size],
            "_links": {"next": {"href": after if rows[page * size :] else None}},
            "meta": {"count": len(rows)},
        }

    def _workspaces(self, asked):
        return self._page([{"id": "w1", "title": "Phonetics"}], asked)

    def _balance(self, asked, name):
        return {"currency_code": "GBP", "available_balance": self.funds}

    def _projects(self, asked, name):
        return self._page([{"id": "j1", "title": "Accents"}], asked)

    def _list_studies(self, asked):
        brief = ("id", "name", "internal_name", "status")
        return self._page([{k: one[k] for k in brief} for one in self.studies.values()], asked)

    def _study(self, asked, name):
        require(name in self.studies, "Not found.", 404)
        return self.studies[name]

    def _validate(self, study):
        hourly = study["reward"] * 60 / study["estimated_completion_time"]
        require(hourly >= self.least_hourly, {"reward": ["The hourly reward is too low."]})
        codes = [one["code"] for one in study["completion_codes"]]
        require(len(set(codes)) == len(codes) > 0, {"completion_codes": ["Must be unique."]})
        if action := _screen_out(study):
            require(action["fixed_screen_out_reward"] < study["reward"], "Screen-out is too high.")

    def _create(self, asked):
        self._validate(asked)
        study = asked | {"id": _new_id(), "status": "UNPUBLISHED"}
        self.studies[study["id"]] = study
        return study

    def _set_aside(self, study):
        action = _screen_out(study) or {"fixed_screen_out_reward": 0, "slots": 0}
        rewards = study["reward"] * study["total_available_places"]
        return with_fees(rewards + action["fixed_screen_out_reward"] * action["slots"])

    def _charge(self, amount):
        require(amount <= self.funds, "There are insufficient funds in the workspace.")
        self.funds -= amount

    def _change(self, asked, name):
        study = self._study({}, name)
        self._validate(study | asked)
        if study["status"] != "UNPUBLISHED":
            require(asked.keys() <= {"total_available_places", "completion_codes"}, "Published.")
            more = (study | asked)["total_available_places"] - study["total_available_places"]
            require(more >= 0, {"total_available_places": ["Places can only be increased."]})
            self._charge(self._set_aside(study | asked) - self._set_aside(study))
            if more and study["status"] in ("AWAITING REVIEW", "COMPLETED"):
                study["status"] = "ACTIVE"
        study |= asked
        return study

    def _transition(self, asked, name):
        study, action = self._study({}, name), asked["action"]
        before, after = {
            "PUBLISH": (["UNPUBLISHED"], "ACTIVE"),
            "PAUSE": (["ACTIVE"], "PAUSED"),
            "START": (["PAUSED"], "ACTIVE"),
            "STOP": (["ACTIVE", "PAUSED"], "AWAITING REVIEW"),
        }[action]
        require(study["status"] in before, f"Cannot {action} a study that is {study['status']}.")
        if action == "PUBLISH":
            self._charge(self._set_aside(study))
        if action == "START" and (screen_out := _screen_out(study)):
            require(self._statuses(study)["SCREENED OUT"] < screen_out["slots"], "No slots.")
        study["status"] = after
        self._end_if_full(study)
        return study

    def _calculate(self, asked):
        return {"total_cost": with_fees(asked["reward"] * asked["total_available_places"])}

    def _cost(self, asked, name):
        paid = sum(sum(one["bonus_payments"]) for one in self._in(self._study({}, name)))
        parts = {"rewards": paid, "fees": round(paid * FEE), "tax": round(paid * FEE * TAX)}
        return {"bonuses": {k: {"amount": one, "currency": "GBP"} for k, one in parts.items()}}

    def _list_submissions(self, asked):
        brief = ("id", "participant_id", "status", "study_code")
        rows = self._in(self._study({}, asked["study"]))
        return self._page([{key: one[key] for key in brief} for one in rows], asked)

    def _submission(self, asked, name):
        require(name in self.submissions, "Not found.", 404)
        own = self.submissions[name]
        named = {"participant": own["participant_id"], "entered_code": own["study_code"]}
        return named | {key: own[key] for key in ("id", "status", "study_id", "bonus_payments")}

    def _approve(self, asked):
        for own in map(self.submissions.__getitem__, asked["submission_ids"]):
            if own["status"] == "AWAITING REVIEW":
                own["status"], study = "APPROVED", self.studies[own["study_id"]]
                self.paid[own["participant_id"]].append(("reward", study["reward"]))
                self._end_if_full(study)
        return "The request to bulk approve has been made successfully."

    def _prepare_bonus(self, asked):
        lines = [line.split(",") for line in asked["csv_bonuses"].splitlines()]
        known = {one["id"] for one in self._in(self._study({}, asked["study_id"]))}
        require(all(name in known for name, _ in lines), "An id is not of this study.")
        name = _new_id()
        self.bonuses[name] = [(who, int(Decimal(pounds) * 100)) for who, pounds in lines]
        amount = sum(pence for _, pence in self.bonuses[name])
        return {"id": name, "amount": float(amount), "total_amount": with_fees(amount)}

    def _pay_bonus(self, asked, name):
        """Like the real one, it pays each time that it is asked."""
        self._charge(with_fees(sum(pence for _, pence in self.bonuses[name])))
        self._queue += self.bonuses[name]
        if not self.pays_later:
            self.pay_out()
        return "The bonuses will be paid."


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def respond(self):
        stand_in, url = self.server.stand_in, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        asked = json.loads(sent) if sent else dict(parse_qsl(url.query))
        try:
            if (name := url.path.removeprefix("/control/")) in CONTROLS:
                with stand_in._lock:
                    return self.reply(200, getattr(stand_in, name)(**asked))
            return self.act(stand_in, f"{self.command} {url.path.removeprefix('/api/v1/')}", asked)
        except RefusalError as refusal:
            status, detail = refusal.args
            error = {"status": status, "error_code": 140007, "title": "Error", "detail": detail}
            return self.reply(status, {"error": error})

    do_GET = do_POST = do_PATCH = respond  # noqa: N815

    def act(self, stand_in, request, asked):
        found = ((one, re.fullmatch(one.replace("ID", r"(\w+)"), request)) for one in ROUTES)
        route, ids = next(((one, m.groups()) for one, m in found if m), (request, None))
        with stand_in._lock:
            stand_in.calls.append(route)
            fault = next(
                (one for one in stand_in._faults if one[0] in route or one[0] in request), None
            )
            how = stand_in._faults.pop(stand_in._faults.index(fault))[1] if fault else ""
        given = self.headers.get("Authorization")
        require(given == f"Token {stand_in.token}", "Authentication failed.", 401)
        require(ids is not None, "Not found.", 404)
        stand_in.watch(route)
        # It quotes the token, as a careless server might.
        require(how != "refuse", f"Refused for {given}.")
        require(how != "throttle", "Too many requests.", 429)
        require(how != "crash", "Server error.", 500)
        if how == "redirect":
            return self.reply(307, None, Location=stand_in.links_to)
        if how not in ("hang", "lose"):
            with stand_in._lock:
                body = json.loads(json.dumps(getattr(stand_in, ROUTES[route])(asked, *ids)))
        require(how != "crash-late", "Bad gateway.", 502)
        if how in ("hang", "stall"):
            stand_in._over.wait(120)
        if how in ("hang", "stall", "lose", "drop"):
            self.close_connection = True
            return None
        status = {"_create": 201, "_prepare_bonus": 201, "_pay_bonus": 202}.get(ROUTES[route], 200)
        return self.reply(status, "<html>" if how == "garble" else body)

    def reply(self, status, body, **headers):
        content = json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, str(value))
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(content)


@contextmanager
def stand_in_for(settings):
    """Points this process at a new stand-in, and gives it a public name that is never visited."""
    with StandIn() as stand_in:
        settings.PROLIFIC_URL, settings.PUBLIC_URL = stand_in.url, ORIGIN
        yield stand_in


if __name__ == "__main__":
    with StandIn(page_size=20) as running, suppress(KeyboardInterrupt):
        print(f"EARMARK_PROLIFIC_URL={running.url}\nToken: {running.token}", flush=True)
        threading.Event().wait()
