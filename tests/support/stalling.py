"""Clients on loopback that stop halfway through a request, or through taking its reply."""

import socket
from itertools import cycle, islice

import numpy as np
import soundfile

from tests.support.listeners import ApiListener
from tests.support.operating import run_all
from tests.support.studies import grid, write_study

RECORDING = {"name": "lines", "paradigm": "recording", "max_seconds": 10}


def head(method, path, **headers):
    lines = [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    return "\r\n".join([f"{method} {path} HTTP/1.1", "Host: 127.0.0.1", *lines, "", ""]).encode()


def connect(port, sent):
    client = socket.socket()
    # So that the kernel cannot take a download on the client's behalf.
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.settimeout(60)
    client.connect(("127.0.0.1", port))
    client.sendall(sent)
    return client


class Stalls:
    """Opens two studies in an installation: one with a clip of 17 MB, and one that records."""

    def __init__(self, installation, token):
        self.installation, self.token, self.clients = installation, token, []
        rows = grid()[:1]
        long = write_study(installation.folder / "long", slug="long", rows=rows)
        noise = np.random.default_rng(0).uniform(-0.5, 0.5, (48_000 * 60, 2))
        soundfile.write(long.parent / rows[0]["file"], noise, 48_000, "PCM_24")
        lines = [{"file": "line.wav", "text": "Hello."}]
        speaking = write_study(
            installation.folder / "say", slug="say", rows=lines, parts=[RECORDING]
        )
        run_all(installation, ["load", long, "--open"], ["load", speaking, "--open"])
        self.clip = ApiListener(installation.http, "long").steps()[0]["audio"][0]
        self.speaker = ApiListener(installation.http, "say")
        self.take = f"/api/v1/listener/takes/{self.speaker.steps()[0]['id']}"

    def kinds(self):
        """What each kind of client sends before it stalls."""
        ours, theirs = f"Bearer {self.token}", f"Bearer {self.speaker.token}"
        upload = {"Content_Type": "multipart/form-data; boundary=b", "Content_Length": 10**8}
        form = {"Content_Type": "application/x-www-form-urlencoded", "Content_Length": 100}
        return {
            "silence": b"",
            "half a head": b"GET /healthz HTTP/1.1\r\nHo",
            "half a join": head("POST", "/api/v1/studies/long/listeners", Content_Length=20) + b"{",
            "half a login": head("POST", "/admin/login/", Cookie=f"csrftoken={'a' * 32}", **form),
            "half a take": head("PUT", self.take, Authorization=theirs, Content_Length=10**6)
            + b"R",
            "half an upload": head("POST", "/api/v1/studies", Authorization=ours, **upload)
            + b"--b",
            "an unread clip": head("GET", self.clip),
            "an unread export": head(
                "GET", "/api/v1/studies/long/files/study.zip", Authorization=ours
            ),
        }

    def start(self, count):
        """Returns once each download has begun, and so has reached Django."""
        for kind, sent in islice(cycle(self.kinds().items()), count):
            self.clients.append(connect(self.installation.port, sent))
            if "unread" in kind:
                assert self.clients[-1].recv(12) == b"HTTP/1.1 200"

    def close(self):
        while self.clients:
            self.clients.pop().close()
