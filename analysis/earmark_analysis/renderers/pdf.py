"""The report, and each figure for LaTeX users, as PDF through Typst."""

import json
from functools import cached_property
from importlib.resources import files
from pathlib import Path

import typst

from earmark_analysis.renderers.fonts import Fonts
from earmark_analysis.renderers.pages import Pages

_FIGURE = b"""#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.svg), format: "svg")"""


class Typesetter:
    def __init__(self, fonts: Fonts) -> None:
        self._families = list(fonts.families)
        # Only where the needed fonts are: searching the whole system takes longer than typesetting.
        self._folders = sorted({Path(file).parent for file in fonts.families.values()})

    @cached_property
    def _fonts(self) -> typst.Fonts:
        return typst.Fonts(include_system_fonts=False, font_paths=self._folders)

    def report(self, pages: Pages) -> bytes:
        template = files(__package__).joinpath("report.typ").read_bytes()
        return self._compile(template, report=json.dumps({**pages, "fonts": self._families}))

    def figure(self, svg: str) -> bytes:
        return self._compile(_FIGURE, svg=svg)

    def _compile(self, source: bytes, **inputs: str) -> bytes:
        return typst.compile(source, format="pdf", font_paths=self._fonts, sys_inputs=inputs)
