"""Threads that work for the event loop.

`run_in_executor` does the same at twice the cost, which would be a tenth of an answer's.
"""

import asyncio
import threading
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class Pool:
    def __init__(self, threads: int) -> None:
        self._calls: SimpleQueue[tuple[asyncio.Future[Any], Callable[[], Any]]] = SimpleQueue()
        for _ in range(threads):
            threading.Thread(target=self._work, daemon=True).start()

    def run(self, function: Callable[..., T], *arguments: Any) -> "asyncio.Future[T]":
        future = asyncio.get_running_loop().create_future()
        self._calls.put((future, partial(function, *arguments)))
        return future

    def _work(self) -> None:
        while True:
            _settle(*self._calls.get())


def _settle(future: "asyncio.Future[T]", call: Callable[[], T]) -> None:
    try:
        outcome = partial(future.set_result, call())
    except BaseException as error:
        outcome = partial(future.set_exception, error)
    future.get_loop().call_soon_threadsafe(lambda: future.cancelled() or outcome())
