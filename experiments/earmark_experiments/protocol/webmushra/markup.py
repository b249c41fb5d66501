"""webMUSHRA's HTML, as Markdown and as plain text."""

import re
import warnings
from dataclasses import dataclass
from functools import lru_cache

from bs4 import BeautifulSoup, UnusualUsageWarning
from markdownify import MarkdownConverter

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.types.prose import render_prose

MOST_CHARACTERS = 50_000
#: What Earmark's pages cannot hold.
_LOST = {
    "images": ["img", "svg", "canvas"],
    "audio players": ["audio"],
    "videos and frames": ["video", "iframe", "embed", "object"],
    "form fields": ["input", "select", "textarea", "button"],
    "scripts": ["script"],
}
_BLOCKS = ["p", "div", "br", "li", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6"]
#: A browser ends an item, a cell or a row where the next begins. Python's parser would nest them.
_UNCLOSED = {
    r"(<li\b(?:(?!</?(?:li|[uo]l)\b).)*+|</[uo]l>\s*)(?=<li\b)": r"\1</li>",
    r"(<(t[dh])\b(?:(?!</?(?:t[dhr]|table)\b).)*+)(?=<t[dh]\b)": r"\1</\2>",
    r"(<tr\b(?:(?!</?(?:tr|table)\b).)*+)(?=<tr\b)": r"\1</tr>",
}


@dataclass(frozen=True)
class Markup:
    markdown: str
    plain: str
    #: The kinds of thing that were left out.
    lost: tuple[str, ...]
    #: Where its links lead.
    addresses: tuple[str, ...]

    @property
    def spelt_out(self) -> str:
        """For a place that holds no links: the plain text, and the addresses that it hides."""
        hidden = [address for address in self.addresses if address not in self.plain]
        return " ".join([self.plain, *hidden]).strip()


@lru_cache(256)
def converted(html: str) -> Markup:
    # An image that is written into the text would be left out anyway, and may be very long.
    html = re.sub(r"data:[\w/+.-]{1,50};base64,[\w+/=]*", "", html)
    if len(html) > MOST_CHARACTERS:
        raise InputError(f"a text may have at most {MOST_CHARACTERS:,} characters. Shorten it.")
    for unclosed, closed in _UNCLOSED.items():
        html = re.sub(unclosed, closed, html, flags=re.IGNORECASE | re.DOTALL)
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        # To a browser, </br> is a line break.
        soup = BeautifulSoup(re.sub(r"(?i)</br\s*>", "<br>", html), "html.parser")
    lost = [what for what, names in _LOST.items() if soup.find(names)]
    for tag in soup.find_all(["style", *(name for names in _LOST.values() for name in names)]):
        tag.extract()
    for link in soup.find_all("a", href=lambda to: to and not re.match("https?:|mailto:", to)):
        lost.append("links to its own files")
        link.unwrap()
    try:
        markdown = _markdown(soup)
        # Markdown cannot emphasize everything, such as punctuation in the middle of Chinese.
        if render_prose(markdown).count("*") > soup.get_text().count("*"):
            markdown = _markdown(soup, "b", "strong", "i", "em")
    except RecursionError:
        raise InputError("its HTML nests too deeply. Close its tags.") from None
    for tag in soup.find_all(_BLOCKS):
        tag.insert(0, " ")
        tag.append(" ")
    plain = " ".join(soup.get_text().split())
    addresses = (str(link["href"]).removeprefix("mailto:") for link in soup("a", href=True))
    return Markup(markdown, plain, tuple(dict.fromkeys(lost)), tuple(dict.fromkeys(addresses)))


def _markdown(soup: BeautifulSoup, *stripped: str) -> str:
    converter = MarkdownConverter(
        heading_style="atx",
        bullets="-",
        escape_misc=True,
        table_infer_header=True,
        strip=[*stripped],
    )
    return re.sub(r" *\n( *\n)+", "\n\n", converter.convert_soup(soup)).strip()
