"""What the server and the gateway pass each other, by ASGI."""

from collections.abc import Awaitable, Callable
from typing import Any

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

#: How long a client may neither send nor take a byte.
IDLE_SECONDS = 60
#: Bodies and replies are moved about this much at a time.
PIECE_BYTES = 1 << 18
