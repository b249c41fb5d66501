"""Runs Cloudflare's `cloudflared`, and reads from its log how the tunnel is doing."""

import re
import shutil
import subprocess
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from earmark_analysis.errors import InputError

START_SECONDS = 60
_NAME, _HOSTNAME = re.compile(r"\w[\w .-]*"), re.compile(r"([a-z0-9-]+\.)+[a-z0-9-]+")
#: Its log also names api.trycloudflare.com, which hands the addresses out.
_ADDRESS = re.compile(r"https://(?!api\.)[a-z0-9-]+\.trycloudflare\.com")
_CONNECTION = re.compile(r"(Registered tunnel|Retrying) connection.* connIndex=(\d+)")
#: Lines that give no reason for stopping. Those about a request also hold a listener's link.
_NO_REASON = re.compile(r" (INF|WRN) |\bdest=|^\s*$")


class TunnelError(Exception):
    """Says why cloudflared is no longer running."""


class Connection(Enum):
    LOST = auto()
    BACK = auto()


@dataclass(frozen=True)
class Tunnel:
    program: str
    #: A named tunnel has these two. Any other gets a new address at each start.
    name: str = ""
    hostname: str = ""

    def run(self, port: int, home: Path) -> Iterator[str | Connection]:
        """Yields its public address, and then any change. It only ever ends in a TunnelError."""
        # Rules in the user's own file would take the place of --url, and might lead to the admin.
        config = home / "cloudflared.yml"
        config.write_text("loglevel: info\n")
        target = ["--url", f"http://127.0.0.1:{port}"]
        command = [self.program, "tunnel", "--config", str(config), "--no-autoupdate"]
        try:
            process = subprocess.Popen(
                command + (["run", *target, self.name] if self.name else target),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise TunnelError(f"{self.program} cannot be run: {error.strerror}.") from None
        patience = threading.Timer(START_SECONDS, process.kill)
        patience.start()
        with process:
            try:
                for news in self._read(process.stdout or ()):
                    if isinstance(news, str):
                        patience.cancel()
                    yield news
            finally:
                patience.cancel()
                process.kill()

    def _read(self, log: Iterable[str]) -> Iterator[str | Connection]:
        origin, reason, is_lost = "", "", False
        #: Whether each of its connections is up, once it has been.
        up: dict[str, bool] = {}
        for line in log:
            if not _NO_REASON.search(line):
                reason = f"The last complaint of cloudflared was: {line.strip()}"
            # As after a long sleep. It would try for ever. A new one may just not be known yet.
            if up and "Tunnel not found" in line:
                raise TunnelError("Cloudflare no longer knows this tunnel.")
            if change := _CONNECTION.search(line):
                if change[1] != "Retrying" or change[2] in up:
                    up[change[2]] = change[1] != "Retrying"
                if origin and is_lost == any(up.values()):
                    is_lost = not is_lost
                    yield Connection.LOST if is_lost else Connection.BACK
            if not origin and (origin := self._origin(line, is_up=bool(up))):
                yield origin
        late = f"cloudflared ended, or gave no address within {START_SECONDS} seconds."
        raise TunnelError(reason or ("cloudflared ended." if origin else late))

    def _origin(self, line: str, *, is_up: bool) -> str:
        if self.name:
            return f"https://{self.hostname}" if is_up else ""
        return found[0] if (found := _ADDRESS.search(line)) else ""


def find_tunnel(name: str = "", hostname: str = "") -> Tunnel:
    hostname = hostname.lower().removeprefix("https://").removesuffix("/")
    if (name or hostname) and not (_NAME.fullmatch(name) and _HOSTNAME.fullmatch(hostname)):
        raise InputError(
            "--tunnel takes the tunnel's name and its host name, as in "
            "`--tunnel earmark listen.example.org`."
        )
    if (program := shutil.which("cloudflared")) is None:
        raise InputError(
            "A public link needs Cloudflare's free program cloudflared, which is not on PATH. "
            "Install it, and run this again in a new terminal.\n"
            "  macOS:    brew install cloudflared\n"
            "  Windows:  winget install --id Cloudflare.cloudflared\n"
            "  Linux:    https://github.com/cloudflare/cloudflared/releases"
        )
    return Tunnel(program, name, hostname)
