"""Listeners who keep answering while something goes wrong, and retry as the player does."""

import random
import secrets
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx

from tests.support.waiting import wait_for

#: 900 trials, which last a minute and a half at this pace: longer than any fault.
LONG_LIST = [{"name": "mos", "paradigm": "rating", "repeats": 100}]
SECONDS_A_TRIAL = 0.1


class Crowd:
    """Each request goes to any of the origins. On leaving, all that was sent is acknowledged."""

    def __init__(self, origins, slug, size=4, hold_last=False):
        self.origins, self.slug, self.size = origins, slug, size
        #: By participant and position.
        self.acknowledged = {}
        self.failures = 0
        self._leaving, self._may_finish = threading.Event(), threading.Event()
        if not hold_last:
            self._may_finish.set()

    def __enter__(self):
        self._http = httpx.Client(timeout=60)
        self._pool = ThreadPoolExecutor(self.size)
        self.names = [secrets.token_hex(12) for _ in range(self.size)]
        self._listeners = [self._pool.submit(self._listen, name) for name in self.names]
        try:
            wait_for(lambda: self._all_have(1, set()))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self._leaving.set()
        self._may_finish.set()
        with closing(self._http), self._pool:
            for listener in self._listeners:
                listener.result()

    def goes_on(self):
        """Waits until every listener has had three more answers acknowledged."""
        before = set(self.acknowledged.copy())
        wait_for(lambda: self._all_have(3, before))

    def _all_have(self, count, before):
        assert not any(one.done() for one in self._listeners), self._listeners
        new = [name for name, _ in self.acknowledged.copy().keys() - before]
        return all(new.count(name) >= count for name in self.names)

    def finish(self):
        self._may_finish.set()
        wait_for(lambda: all(one.done() for one in self._listeners))

    def meets_failure(self):
        before = self.failures
        wait_for(lambda: self.failures >= before + self.size)

    def assert_all_is_in(self, rows):
        """Given the rows of responses.csv: none lost, none doubled, none changed."""
        stored = [
            ((row["participant"], int(row["position"])), float(row["answer"]))
            for row in rows
            if row["participant"] in self.names
        ]
        assert sorted(stored) == sorted(self.acknowledged.items())

    def _listen(self, name):
        body = {"consent": True, "participant": name, "join_key": name}
        token = self._call("POST", f"/api/v1/studies/{self.slug}/listeners", body).json()["token"]
        while steps := self._call("GET", "/api/v1/listener", token=token).json()["steps"]:
            assert self._call("GET", steps[0]["audio"][0]).content[:4] == b"fLaC"
            for step in steps:
                # Asking again would hide a loss.
                assert (name, step["position"]) not in self.acknowledged
                if step is steps[-1]:
                    self._may_finish.wait()
                answer = random.randint(1, 5)
                self._call(
                    "PUT", f"/api/v1/listener/answers/{step['id']}", {"answer": answer}, token
                )
                self.acknowledged[name, step["position"]] = answer
                if self._leaving.wait(SECONDS_A_TRIAL):
                    return

    def _call(self, method, path, body=None, token="none"):
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                url, headers = (
                    random.choice(self.origins) + path,
                    {"Authorization": f"Bearer {token}"},
                )
                reply = self._http.request(method, url, json=body, headers=headers)
                if reply.status_code != 503:
                    return reply.raise_for_status()
            self.failures += 1
            time.sleep(0.2)
        raise TimeoutError(path)
