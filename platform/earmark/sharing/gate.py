"""All that the tunnel's port answers: listeners' addresses, whatever a request claims to be."""

from collections.abc import Awaitable, Callable
from urllib.parse import unquote_to_bytes

from django.urls import Resolver404, get_resolver

from earmark.gateway.messages import Message, Receive, Send

Application = Callable[[Message, Receive, Send], Awaitable[None]]

_ROUTES = [f"earmark_experiments.web.listeners.{name}" for name in ("api_urls", "page_urls")]
#: Listeners' views need none of these, and so a stranger's word in them counts for nothing.
_DROPPED = (b"host", b"cookie", b"x-forwarded-")
_REFUSAL = b"There is no listening test at this address. Please check your link.\n"


def listeners_only(inner: Application) -> Application:
    async def application(scope: Message, receive: Receive, send: Send) -> None:
        if _is_for_listeners(scope["method"], scope["raw_path"]):
            await inner(_as_local(scope), receive, send)
            return
        headers = [(b"content-type", b"text/plain")]
        await send({"type": "http.response.start", "status": 404, "headers": headers})
        await send({"type": "http.response.body", "body": _REFUSAL})

    return application


def _is_for_listeners(method: str, raw_path: bytes) -> bool:
    path = unquote_to_bytes(raw_path).decode("latin-1")
    if path.startswith("/s/") and not path.endswith("/"):
        # Django sends a link that has lost its last slash on to the right address.
        path += "/"
    for routes in _ROUTES:
        try:
            match = get_resolver(routes).resolve(path)
        except Resolver404:
            continue
        # By any other method, that address is the experimenters' list of listeners.
        return method == "POST" or match.url_name != "join"
    return False


def _as_local(scope: Message) -> Message:
    """With the listener's own address, which Cloudflare states, and a host that Django knows."""
    headers = [pair for pair in scope["headers"] if not pair[0].startswith(_DROPPED)]
    client = dict(headers).get(b"cf-connecting-ip", b"").decode("latin-1") or scope["client"][0]
    return scope | {"headers": [*headers, (b"host", b"localhost")], "client": (client, 0)}
