"""The manual's pages, and the examples in them."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = {path: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]}


class Block(NamedTuple):
    #: The prose between the block before and this one.
    before: str
    language: str
    text: str


def blocks(page):
    pieces = re.split(r"^```(\w*)\n(.*?)^```", page, flags=re.MULTILINE | re.DOTALL)
    return [Block(*pieces[start : start + 3]) for start in range(0, len(pieces) - 1, 3)]


def commands(block):
    """The words after `earmark` in each of a block's commands."""
    lines = block.text.replace("\\\n", " ") if block.language == "sh" else ""
    found = re.findall(r"^(?:uv run )?earmark (.*)", lines, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in found]
