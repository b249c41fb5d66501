"""One module for each tool whose results are recognized by their headers. See `base`."""

import pkgutil
from functools import cache
from importlib import import_module

from earmark_analysis.answers.layouts.base import Layout
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.errors import InputError, suggestion

PLAIN = "plain"


@cache
def all_layouts() -> dict[str, Layout]:
    modules = {
        found.name.replace("_", "-"): import_module(f"{__name__}.{found.name}")
        for found in pkgutil.iter_modules(__path__)
    }
    return {name: module.LAYOUT for name, module in modules.items() if hasattr(module, "LAYOUT")}


def layout_of(sheet: Sheet, asked: str) -> Layout:
    layouts, name = all_layouts(), asked.casefold()
    if not name:
        return next((layout for layout in layouts.values() if layout.fits(sheet)), layouts[PLAIN])
    if name not in layouts:
        raise InputError(f"No layout is named '{asked}'. {suggestion(asked, layouts)}")
    if name != PLAIN and not layouts[name].fits(sheet):
        raise InputError(
            f"{sheet.origin.name}: it lacks the headers of {layouts[name].description}."
        )
    return layouts[name]
