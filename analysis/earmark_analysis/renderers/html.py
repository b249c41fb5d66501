"""The report as one HTML file, with no script and no outside request."""

from base64 import b64encode
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined

from earmark_analysis.renderers.pages import Pages


def render_html(pages: Pages, clips: Mapping[str, bytes] | None = None) -> str:
    """`clips` has FLAC for the shaded lines, by their files."""
    playable = {file: b64encode(flac).decode() for file, flac in (clips or {}).items()}
    return fill_template("report.html.jinja", pages | {"clips": playable})


def fill_template(name: str, values: Mapping[str, Any]) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["base64"] = lambda text: b64encode(text.encode()).decode()
    template = files(__package__).joinpath(name).read_text(encoding="utf-8")
    return environment.from_string(template).render(values)
