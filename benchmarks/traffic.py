"""A load generator that is light enough to share two cores with the server. Loopback only."""

import asyncio
import json
import re
import time
from dataclasses import dataclass, field
from statistics import quantiles


@dataclass
class Traffic:
    """Bursts against one server, added up."""

    seconds: float = 0
    latencies: list[float] = field(default_factory=list)

    @property
    def rate(self):
        return len(self.latencies) / self.seconds

    @property
    def p99_ms(self):
        return 1000 * quantiles(self.latencies, n=100)[-1]

    def burst(self, port, requests):
        """`requests` has a list for each connection, which sends them one after another."""

        async def run():
            connections = [await asyncio.open_connection("127.0.0.1", port) for _ in requests]
            start = time.perf_counter()
            await asyncio.gather(*map(self._send, connections, requests))
            self.seconds += time.perf_counter() - start

        asyncio.run(asyncio.wait_for(run(), 300))

    async def _send(self, connection, requests):
        for request in requests:
            start = time.perf_counter()
            await exchange(connection, request)
            self.latencies.append(time.perf_counter() - start)
        connection[1].close()


async def exchange(connection, sent):
    """The reply's body, after any redirect. Any reply but a success is an error."""
    reader, writer = connection
    writer.write(sent)
    head = await reader.readuntil(b"\r\n\r\n")
    if head.startswith(b"HTTP/1.1 302"):
        # Its body is empty, and chunked.
        await reader.readuntil(b"0\r\n\r\n")
        path = re.search(rb"(?i)location: (?:http://[^/]+)?(\S+)", head)[1].decode()
        return await exchange(connection, request("GET", path, "none", None))
    body = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
    if not head.startswith(b"HTTP/1.1 20"):
        raise RuntimeError(head + body)
    return body


def request(method, path, authorization, body):
    text = "" if body is None else json.dumps(body)
    return (
        f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: {authorization}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(text)}\r\n\r\n{text}"
    ).encode()
