"""Passes each ASGI request to a WSGI application."""

import sys
from collections.abc import Callable
from io import BytesIO
from tempfile import TemporaryFile
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIApplication

from earmark.gateway import bodies
from earmark.gateway.messages import Message, Receive, Send
from earmark.gateway.pool import Pool
from earmark.gateway.replies import Reply

#: A longer body goes to a temporary file, and only once Django has shown that it will read it.
MOST_BYTES_UNASKED = 100_000


class Gateway:
    """`pool_for` gives the threads for a request's method and path."""

    def __init__(self, django: WSGIApplication, pool_for: Callable[[str, str], Pool]) -> None:
        self.django, self.pool_for = django, pool_for

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        pool = self.pool_for(scope["method"], scope["path"])
        try:
            reply = await self._reply(pool, _environ(scope), receive)
        except bodies.NotReceivedError as error:
            await error.tell(send)
        else:
            await reply.send(pool, receive, send)

    async def _reply(self, pool: Pool, environ: Message, receive: Receive) -> Reply:
        if "HTTP_TRANSFER_ENCODING" in environ:
            # A proxy may send even a request that has no body in chunks.
            await bodies.require_empty(receive)
        length = int(environ.get("CONTENT_LENGTH", 0))
        if length <= MOST_BYTES_UNASKED:
            body = BytesIO(await bodies.at_least(length, receive))
            return await pool.run(Reply, self.django, environ, body)
        try:
            # Django checks the login and the size before it reads, and so refuses at once.
            return await pool.run(Reply, self.django, environ, bodies.Unreceived())
        except bodies.Wanted:
            with TemporaryFile() as file:
                await bodies.spool(length, receive, file)
                return await pool.run(Reply, self.django, environ, file)


def _environ(scope: Message) -> Message:
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "REMOTE_ADDR": scope["client"][0],
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": "HTTP/" + scope["http_version"],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
    }
    for name, value in scope["headers"]:
        # Otherwise X_Forwarded_For could pass for the proxy's X-Forwarded-For.
        if b"_" not in name:
            key, text = name.decode("latin-1").upper().replace("-", "_"), value.decode("latin-1")
            if key in ("CONTENT_LENGTH", "CONTENT_TYPE"):
                environ[key] = text
            elif (key := "HTTP_" + key) in environ:
                environ[key] += ("; " if name == b"cookie" else ",") + text
            else:
                environ[key] = text
    return environ
