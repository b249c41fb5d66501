"""Calls Prolific's API, at the configured address and no other."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, Self, TypeVar
from urllib.parse import urlencode

import httpx
from django.conf import settings
from pydantic import ValidationError

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.types.storable import made_storable
from earmark_experiments.services.prolific import replies
from earmark_experiments.services.prolific.money import plain

TIMEOUT_SECONDS = 20.0
#: The waits before each further try of a call that was throttled.
BACKOFF_SECONDS: tuple[float, ...] = (1, 2, 4)
MOST_PAGES = 2000
READS_AT_ONCE = 4

Shape = TypeVar("Shape", bound=replies.Reply)
#: Loading the certificates takes longer than a call.
_tls = cache(httpx.create_ssl_context)


class ProlificError(InputError):
    """Prolific has not done what it was asked."""


class NoAnswerError(ProlificError):
    """Prolific may or may not have done it."""


class Client:
    def __init__(self, token: str) -> None:
        if not settings.PROLIFIC_URL:
            raise ProlificError("Calls to Prolific are turned off here, by EARMARK_PROLIFIC_URL.")
        self._token = token
        # Redirects are not followed. A proxy sees nothing of https, but would see all of http.
        is_private = settings.PROLIFIC_URL.startswith("https:")
        self._http = httpx.Client(
            base_url=settings.PROLIFIC_URL,
            headers={"Authorization": f"Token {token}"},
            timeout=TIMEOUT_SECONDS,
            trust_env=is_private,
            verify=_tls(),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._http.close()

    def projects(self) -> Iterator[dict[str, str]]:
        for space in self._all(replies.Named, "workspaces/"):
            balance = self._read(replies.Balance, "GET", f"workspaces/{space.id}/balance/")
            for project in self._all(replies.Named, f"workspaces/{space.id}/projects/"):
                title = f"{space.title}: {project.title}"
                yield {"id": project.id, "title": title, "currency": balance.currency_code}

    def studies(self) -> list[replies.ListedStudy]:
        return self._all(replies.ListedStudy, "studies/")

    def study(self, study: str) -> replies.Study:
        return self._read(replies.Study, "GET", f"studies/{study}/")

    def create_study(self, fields: Mapping[str, Any]) -> str:
        return self._read(replies.Named, "POST", "studies/", fields).id

    def change_study(self, study: str, fields: Mapping[str, Any]) -> None:
        self._call("PATCH", f"studies/{study}/", fields)

    def transition(self, study: str, action: str) -> None:
        self._call("POST", f"studies/{study}/transition/", {"action": action})

    def price(self, reward: int, people: int) -> int:
        """With the account's fees and tax."""
        if not (reward and people):
            return 0
        asked = {"reward": reward, "total_available_places": people}
        return self._read(replies.Price, "POST", "study-cost-calculator/", asked).total_cost

    def cost_of_bonuses(self, study: str) -> int:
        costs = self._read(replies.StudyCosts, "GET", f"studies/{study}/cost/").bonuses
        return costs.rewards.amount + costs.fees.amount + costs.tax.amount

    def submissions(self, study: str) -> list[replies.Submission]:
        query = {"study": study, "ordering": "started_at", "page": 1, "page_size": 100}
        return self._all(replies.Submission, "submissions/", urlencode(query))

    def bonuses_of(self, submissions: Iterable[str]) -> dict[str, int]:
        def read(one: str) -> tuple[str, int]:
            detail = self._read(replies.SubmissionDetail, "GET", f"submissions/{one}/")
            return one, sum(detail.bonus_payments)

        # After a failure, `map` cancels the reads that have not begun.
        with ThreadPoolExecutor(READS_AT_ONCE) as pool:
            return dict(pool.map(read, submissions))

    def approve(self, submissions: Iterable[str]) -> None:
        self._call("POST", "submissions/bulk-approve/", {"submission_ids": list(submissions)})

    def prepare_bonus(self, study: str, submissions: Iterable[str], each: int) -> replies.Bonus:
        """This pays nothing. Here alone, Prolific takes pounds or dollars."""
        lines = "\n".join(f"{one},{plain(each)}" for one in submissions)
        asked = {"study_id": study, "csv_bonuses": lines}
        return self._read(replies.Bonus, "POST", "submissions/bonus-payments/", asked)

    def pay_bonus(self, bonus: str) -> None:
        """A second call pays a second time, so there is none, whatever the reply."""
        self._call("POST", f"bulk-bonus-payments/{bonus}/pay/", {}, may_repeat=False)

    def _all(self, shape: type[Shape], path: str, query: str = "") -> list[Shape]:
        rows: list[Shape] = []
        asked: set[str] = set()
        while query not in asked and len(asked) < MOST_PAGES:
            asked.add(query)
            page = self._read(replies.Page, "GET", f"{path}?{query}" if query else path)
            rows += (_understood(shape, row) for row in page.results)
            if not (page.results and page.links.next.href):
                return rows
            # Only its query, so that no link can lead the token elsewhere.
            query = page.links.next.href.partition("?")[2]
        raise NoAnswerError("Prolific gave a list whose pages never end.")

    def _read(self, shape: type[Shape], method: str, path: str, body: Any = None) -> Shape:
        return _understood(shape, _json_in(self._call(method, path, body)))

    def _call(self, method: str, path: str, body: Any = None, *, may_repeat: bool = True) -> bytes:
        waits = list(BACKOFF_SECONDS if may_repeat else ())
        status, content = self._exchange(method, path, body)
        while status == 429 and waits:
            time.sleep(waits.pop(0))
            status, content = self._exchange(method, path, body)
        if 200 <= status < 300:
            return content
        if status == 401:
            raise ProlificError("Prolific does not accept the token. Make a new one, and paste it.")
        if status == 429:
            raise ProlificError("Prolific is too busy just now. Try again in a minute.")
        if 400 <= status < 500 and status != 408:
            words = " ".join(_words_in(_json_in(content))).replace(self._token, "***")
            raise ProlificError(f"Prolific refused ({status}). {made_storable(words[:500])}")
        raise NoAnswerError(f"Prolific failed to answer properly ({status}).")

    def _exchange(self, method: str, path: str, body: Any) -> tuple[int, bytes]:
        """No error's own text is passed on, since it might quote the request."""
        deadline, content = time.monotonic() + TIMEOUT_SECONDS, bytearray()
        try:
            with self._http.stream(method, path, json=body) as reply:
                for chunk in reply.iter_bytes():
                    content += chunk
                    # The library's limit is on each silence, and not on their sum.
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
                return reply.status_code, bytes(content)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL):
            raise ProlificError("Prolific cannot be reached. Check the connection.") from None
        except httpx.TimeoutException:
            raise NoAnswerError("Prolific did not answer in time.") from None
        except httpx.HTTPError:
            raise NoAnswerError("The connection to Prolific broke before it answered.") from None


def _json_in(content: bytes) -> Any:
    try:
        return json.loads(content)
    except ValueError:
        return None


def _understood(shape: type[Shape], data: Any) -> Shape:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        where = " ".join([shape.__name__, *map(str, error.errors()[0]["loc"])])
        raise NoAnswerError(f"Prolific's reply was not understood ({where}).") from None


def _words_in(error: Any) -> Iterator[str]:
    """An error's `detail` may be a text, a list, or a mapping from a field to its faults."""
    if isinstance(error, str):
        yield error
    elif isinstance(error, list):
        for one in error:
            yield from _words_in(one)
    elif isinstance(error, dict):
        if told := next(
            filter(None, map(error.get, ("error", "detail", "message", "title"))), None
        ):
            yield from _words_in(told)
        else:
            yield from (f"{key}: {' '.join(_words_in(one))}" for key, one in error.items())
