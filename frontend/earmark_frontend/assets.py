"""The player's files as listeners receive them: without comments, and with no build step."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rcssmin import cssmin
from rjsmin import jsmin

from earmark_frontend.bundling import MAIN, imports_of, joined

PLAYER = Path(__file__).with_name("player")
#: Files that take the place of the player's own, for the trial beside a form in the admin.
LIVE_TRIAL = Path(__file__).with_name("live_trial")
#: How the version of that set of files begins.
LIVE = "live-"


def _whole_style(text: str) -> str:
    """With the shared styles that a paradigm's imports, which saves a round trip for each."""
    whole = re.sub(
        r'@import "(.+?)";', lambda name: (PLAYER / "paradigms" / name[1]).read_text("utf-8"), text
    )
    return str(cssmin(whole))


_KINDS = {
    ".js": ("text/javascript; charset=utf-8", jsmin),
    ".css": ("text/css; charset=utf-8", _whole_style),
    ".svg": ("image/svg+xml", str),
}


@dataclass(frozen=True)
class Asset:
    content_type: str
    text: str


def player_files(live: bool = False) -> dict[str, Asset]:
    return _files(live)


@cache
def _files(live: bool) -> dict[str, Asset]:
    files: dict[str, Asset] = {}
    for suffix, (content_type, shrink) in _KINDS.items():
        texts = {
            path.relative_to(folder).as_posix(): shrink(path.read_text("utf-8"))
            for folder in ((PLAYER, LIVE_TRIAL) if live else (PLAYER,))
            for path in sorted(folder.rglob(f"*{suffix}"))
        }
        served = joined(texts) if suffix == ".js" else texts
        files |= {name: Asset(content_type, text) for name, text in served.items()}
    return files


@cache
def version(live: bool = False) -> str:
    """Part of every file's URL, so that browsers may keep them for ever."""
    return LIVE * live + hashlib.sha256(repr(player_files(live)).encode()).hexdigest()[:12]


def modules_for(paradigms: Iterable[str]) -> list[str]:
    """What a page announces up front, to save a round trip for each level of imports."""
    own = {name for paradigm in paradigms for name in _with_imports(f"paradigms/{paradigm}.js")}
    return sorted(own | {MAIN})


@cache
def _with_imports(name: str) -> frozenset[str]:
    imported = imports_of(name, player_files()[name].text)
    return frozenset([name]).union(*map(_with_imports, imported))


def styles_for(paradigms: Iterable[str]) -> list[str]:
    """A paradigm's own style is the file beside its module, which only its studies load."""
    return sorted({f"paradigms/{paradigm}.css" for paradigm in paradigms} & player_files().keys())
