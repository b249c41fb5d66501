"""Experimenters' Markdown, as HTML that can hold no markup of its own."""

from functools import lru_cache

from markdown_it import MarkdownIt

# This preset escapes raw HTML and drops script links. An image would be a third-party request.
_markdown = MarkdownIt("js-default").disable("image")


@lru_cache(256)
def render_prose(text: str) -> str:
    return str(_markdown.render(text))
