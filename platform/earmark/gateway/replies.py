"""Takes a reply from Django in its threads, and sends it from the event loop."""

import asyncio
from typing import Any
from wsgiref.types import WSGIApplication

from earmark.gateway.messages import IDLE_SECONDS, PIECE_BYTES, Message, Receive, Send
from earmark.gateway.pool import Pool


class Reply:
    """Made in a thread, together with its first piece, which is usually all of it.

    Any thread may take the next piece, so a streamed reply must keep no database cursor open.
    """

    def __init__(self, django: WSGIApplication, environ: Message, body: object) -> None:
        self._response = django(environ | {"wsgi.input": body}, self._start)
        self._chunks = iter(self._response)
        self._more = True
        self._piece = self._pull()

    def _start(self, status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
        encoded = [(name.encode(), value.strip().encode("latin-1")) for name, value in headers]
        self._head = {"type": "http.response.start", "status": int(status[:3]), "headers": encoded}

    def _pull(self) -> bytes:
        chunks, size = [], 0
        try:
            for chunk in self._chunks:
                chunks.append(chunk)
                size += len(chunk)
                if size >= PIECE_BYTES:
                    return b"".join(chunks)
        except BaseException:
            self._close()
            raise
        self._close()
        return b"".join(chunks)

    def _close(self) -> None:
        self._more = False
        if close := getattr(self._response, "close", None):
            close()

    async def send(self, pool: Pool, receive: Receive, send: Send) -> None:
        await send(self._head)
        if not self._more:
            return await send(self._message())
        gone = asyncio.ensure_future(_disconnection(receive))
        try:
            # A reply that fails or is given up lacks its end, so no client takes it for whole.
            while self._more and not gone.done():
                async with asyncio.timeout(IDLE_SECONDS):
                    await send(self._message())
                self._piece = await pool.run(self._pull)
            if not self._more:
                await send(self._message())
        except TimeoutError:
            pass
        finally:
            gone.cancel()
            if self._more:
                await pool.run(self._close)

    def _message(self) -> Message:
        return {"type": "http.response.body", "body": self._piece, "more_body": self._more}


async def _disconnection(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
