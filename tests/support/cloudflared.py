"""A stand-in for cloudflared, which opens no connection. It logs what a test tells it to."""

import json
import os
import sys

PROGRAM = """
import json, os, sys, time
from pathlib import Path

folder = Path(sys.argv[0]).parent
with (folder / "runs").open("a+") as runs:
    print(json.dumps({"pid": os.getpid(), "arguments": sys.argv[1:]}), file=runs)
    runs.seek(0)
    number = len(runs.readlines())
with (folder / f"log{number}").open("a+") as log:
    log.seek(0)
    while (line := log.readline()) != "exit\\n":
        print(line, end="", file=sys.stderr, flush=True) if line else time.sleep(0.05)
sys.exit(1)
"""
AT = "2026-01-05T10:00:00Z"
ASKING = f"{AT} INF Requesting new quick Tunnel on trycloudflare.com..."
OFFLINE = (
    'failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel": no such host'
)
FORGOTTEN = (
    f'{AT} ERR Register tunnel error from server side error="Unauthorized: Tunnel not found"'
)


def address(name):
    return f"{AT} INF |  https://{name}.trycloudflare.com     |"


def connected(index=0):
    return f"{AT} INF Registered tunnel connection connIndex={index} event=0 protocol=quic"


def retrying(index=0):
    return f"{AT} INF Retrying connection in up to 2s connIndex={index} event=0"


class Cloudflared:
    def __init__(self, folder):
        self.folder = folder
        self.program = folder / "cloudflared"
        self.program.write_text(f"#!{sys.executable} -IS{PROGRAM}")
        self.program.chmod(0o755)
        self.path = f"{folder}{os.pathsep}{os.environ['PATH']}"

    def log(self, run, *lines):
        """The line `exit` ends that run."""
        with (self.folder / f"log{run}").open("a") as log:
            log.write("".join(f"{line}\n" for line in lines))

    def last_run(self):
        return json.loads((self.folder / "runs").read_text().splitlines()[-1])
