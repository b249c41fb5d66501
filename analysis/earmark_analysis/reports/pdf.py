"""The report, and each figure for LaTeX users, as PDF through Typst."""

import json
from importlib.resources import files

import typst

from earmark_analysis.reports.fonts import Fonts
from earmark_analysis.reports.pages import Pages

_FIGURE = b"""#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.svg), format: "svg")"""


def render_pdf(pages: Pages, fonts: Fonts) -> bytes:
    template = files(__package__).joinpath("report.typ").read_bytes()
    report = json.dumps({**pages, "fonts": list(fonts.families)})
    return _compile(template, {"report": report}, list(fonts.families.values()))


def figure_pdf(svg: str) -> bytes:
    return _compile(_FIGURE, {"svg": svg}, [])


def _compile(source: bytes, inputs: dict[str, str], font_files: list[str]) -> bytes:
    # Only the fonts that the text needs, so that the figures and the text agree on them.
    fonts = typst.Fonts(include_system_fonts=False, font_paths=[*font_files])
    return typst.compile(source, format="pdf", font_paths=fonts, sys_inputs=inputs)
