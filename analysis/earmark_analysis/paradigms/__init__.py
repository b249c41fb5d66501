"""One module for each paradigm's analysis, found by its name. See `base` for how to add one."""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING, Any

from earmark_analysis.errors import InputError, suggestion

if TYPE_CHECKING:
    from earmark_analysis.paradigms.base import Analysis


def find_analysis(paradigm: str) -> "type[Analysis[Any]] | None":
    """The analysis of `paradigm`, or None where there is nothing to analyze, as in `text`."""
    if paradigm not in _module_names():
        return None
    return getattr(import_module(f"{__name__}.{paradigm.replace('-', '_')}"), "ANALYSIS", None)


def require_analysis(paradigm: str) -> "type[Analysis[Any]]":
    if analysis := find_analysis(paradigm):
        return analysis
    known = all_analyses()
    raise InputError(f"No analysis for the paradigm '{paradigm}'. {suggestion(paradigm, known)}")


def all_analyses() -> "dict[str, type[Analysis[Any]]]":
    return {name: analysis for name in _module_names() if (analysis := find_analysis(name))}


def _module_names() -> list[str]:
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]
