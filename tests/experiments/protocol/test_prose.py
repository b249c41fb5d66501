"""Whatever an experimenter writes, its HTML runs nothing and fetches nothing."""

import random
import re
from html.parser import HTMLParser

from earmark_experiments.protocol.types.prose import render_prose

TAGS = "p|a|em|strong|s|code|pre|blockquote|ul|ol|li|hr|br|h[1-6]|table|thead|tbody|tr|th|td"
PIECES = [
    *"*_`[]()<>!#|-\\\"'&: \n\t\0a",
    *("\n\n", "```", "1. ", "<script>", "<img src=x onerror=y>", "<!--", "a|b\n-|:-\n", "[a]: "),
]
TARGETS = [
    "https://example.org",
    "javascript:x",
    " JaVa&#83;cript:x",
    "vbscript:x",
    "data:text/html,x",
]
LINKS = ["[a]({})", "![a]({})", "<{}>", '[a]({} "b\\" onclick=\\"c")', "\n\n[a]: {}\n\n[a]"]


class Checked(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open, self.links = [], 0

    def handle_starttag(self, tag, attributes):
        assert re.fullmatch(TAGS, tag)
        for name, value in attributes:
            assert name in ("href", "title", "start", "class") or value.startswith("text-align:")
            if name == "href":
                assert not re.match(r"\s*(javascript|vbscript|data):", value, re.IGNORECASE)
                self.links += 1
        if tag not in ("hr", "br"):
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag


def test_any_markdown_gives_harmless_and_balanced_html():
    rng, page = random.Random(1), Checked()
    pieces = PIECES + [link.format(target) for link in LINKS for target in TARGETS]
    for _ in range(300):
        html = render_prose("".join(rng.choices(pieces, k=rng.randint(1, 20))))
        page.feed(html)
        assert not page.open
        assert "\0" not in html
        assert "<!" not in html
    assert page.links > 20


def test_deep_nesting_does_not_exhaust_the_stack():
    for mark in (">", "- ", "*a ", "["):
        assert render_prose(mark * 1200 + "a").count("<") < 1000
