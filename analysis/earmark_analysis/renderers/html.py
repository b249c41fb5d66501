"""The report as one HTML file, with no script and no outside request."""

from base64 import b64encode
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined

from earmark_analysis.renderers.pages import Pages

#: About as many as leave the main figure on the first screen.
FINDINGS_ON_TOP = 8


def render_html(pages: Pages, clips: Mapping[str, bytes] | None = None) -> str:
    """`clips` has FLAC for the shaded lines, by their files."""
    playable = {file: b64encode(flac).decode() for file, flac in (clips or {}).items()}
    first, later = (_findings(pages["findings"], later=is_later) for is_later in (False, True))
    return fill_template(
        "report.html.jinja", pages | {"clips": playable, "first": first, "later": later}
    )


def _findings(groups: list[Pages], *, later: bool) -> list[Pages]:
    """Those before the main figure and table, or those after, much as the PDF divides them."""
    room = max(FINDINGS_ON_TOP // max(len(groups), 1), 1)
    shares = (
        {
            "heading": group["heading"],
            "sentences": [
                text
                for place, text in enumerate(group["sentences"])
                if later == (group["lesser"][place] and place >= room)
            ],
        }
        for group in groups
    )
    return [share for share in shares if share["sentences"]]


def fill_template(name: str, values: Mapping[str, Any]) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["base64"] = lambda text: b64encode(text.encode()).decode()
    template = files(__package__).joinpath(name).read_text(encoding="utf-8")
    return environment.from_string(template).render(values)
