"""Receives requests' bodies on the event loop."""

import asyncio
import json
import logging
from typing import IO, NoReturn

from earmark.gateway.messages import IDLE_SECONDS, PIECE_BYTES, Message, Receive, Send

logger = logging.getLogger(__name__)


class Wanted(BaseException):
    """No `Exception`, so that it passes through Django, which would reply with a 500."""


class Unreceived:
    """Stands in for a body, to learn whether Django would read it."""

    def read(self, size: int = -1) -> NoReturn:
        raise Wanted

    readline = read


class NotReceivedError(Exception):
    """Clients take a 503 to mean that they should try again."""

    def __init__(self, code: str, message: str, status: int = 503) -> None:
        self.status = status
        self.body = json.dumps({"code": code, "message": message}).encode()

    async def tell(self, send: Send) -> None:
        headers = [(b"content-type", b"application/json"), (b"connection", b"close")]
        await send({"type": "http.response.start", "status": self.status, "headers": headers})
        await send({"type": "http.response.body", "body": self.body})


async def _next(receive: Receive) -> Message:
    try:
        async with asyncio.timeout(IDLE_SECONDS):
            return await receive()
    except TimeoutError:
        return {}


def _incomplete() -> NotReceivedError:
    return NotReceivedError("incomplete", "Only part of the request arrived. Try again.")


async def require_empty(receive: Receive) -> None:
    """For a body of unstated length, which Django would take for empty whatever it held."""
    message: Message = {"more_body": True}
    while message.get("more_body"):
        message = await _next(receive)
        if message.get("type") != "http.request":
            raise _incomplete()
        if message.get("body"):
            advice = "A body needs a Content-Length. Send it whole, and not in chunks."
            raise NotReceivedError("invalid", advice, 411)


async def at_least(least: int, receive: Receive) -> bytes:
    pieces = []
    while least > 0:
        message = await _next(receive)
        pieces.append(message.get("body", b""))
        least -= len(pieces[-1])
        if least > 0 and not message.get("more_body"):
            raise _incomplete()
    return b"".join(pieces)


async def spool(length: int, receive: Receive, file: IO[bytes]) -> None:
    try:
        while length > 0:
            piece = await at_least(min(length, PIECE_BYTES), receive)
            length -= len(piece)
            await asyncio.to_thread(file.write, piece)
        await asyncio.to_thread(file.seek, 0)
    except OSError as error:
        logger.error("An upload could not be written to the temporary folder: %s", error)
        raise NotReceivedError("unavailable", "The server has no room for this now.") from None
