"""`analysis.R`, with which a doubting reader refits a report's main models in lme4.

The script holds no text of the user's. Every name is in the table of answers beside it.
"""

from collections.abc import Iterable, Iterator
from importlib.resources import files

import pandas as pd
from jinja2 import Environment, StrictUndefined

from earmark_analysis.paradigms.systems.main_model import MainModel, Modeled
from earmark_analysis.reports.parts import PartAnalysis, Slice
from earmark_analysis.statistics.looks import Looks, planned_shares, runs
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.mixed_model.terms import Term
from earmark_analysis.tables.writing import csv_chunks

SCRIPT, ANSWERS, RESULTS = "analysis.R", "analysis-answers.csv", "analysis-results.csv"
ROLES = ["listener", "system", "sentence", "speaker", "stimulus"]


def refitting_files(parts: Iterable[PartAnalysis]) -> dict[str, str]:
    """The text of each file, by name. There are none where there is no model to refit."""
    formulas, tables, stops_early = [], [], False
    for number, (about, looks, main) in enumerate(_models(parts), 1):
        formulas.append(_formula(main.model))
        stops_early |= bool(planned_shares(looks))
        known = {"model": number, "about": about, "looks": runs(looks)}
        labels = pd.DataFrame(known, main.design.index)
        tables.append(pd.concat([labels, _answers(main)], axis=1))
    if not formulas:
        return {}
    rows = pd.concat(tables)
    template = files(__package__).joinpath(f"{SCRIPT}.jinja").read_text(encoding="utf-8")
    jinja = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    script = jinja.from_string(template).render(
        formulas=formulas, answers=ANSWERS, results=RESULTS, stops_early=stops_early
    )
    cells = zip(*(values.tolist() for _, values in rows.items()), strict=True)
    return {SCRIPT: script, ANSWERS: "".join(csv_chunks(list(rows.columns), cells))}


def _models(parts: Iterable[PartAnalysis]) -> Iterator[tuple[str, Looks, MainModel]]:
    for part in parts:
        for keys, analysis in part.analyses:
            main = analysis.main_model() if isinstance(analysis, Modeled) else None
            if main and main.model.has_uncertainty and _random(main.model):
                about = [part.context.name, Slice(keys, analysis).label, main.measure]
                yield ", ".join(filter(None, about)), part.options.looks, main


def _random(model: MixedModel) -> list[Term]:
    """Without the residual, which lme4 adds by itself."""
    return [term for term in model.components.terms[1:] if model.is_random(term)]


def _formula(model: MixedModel) -> str:
    voices = not all(map(model.is_random, model.components.terms))
    fixed = ":".join(["system"] * (len(model.names) > 1) + ["speaker"] * voices)
    random = (f"(1 | {_in_r(term)})" for term in _random(model))
    return "answer ~ " + " +\n    ".join([f"0 + {fixed}" if fixed else "1", *random])


def _in_r(term: Term) -> str:
    """A term that is no plain crossing of roles has a column of its own."""
    factors = term.name.split(" × ")
    return (":" if set(factors) <= set(ROLES) else "_").join(factors)


def _answers(main: MainModel) -> pd.DataFrame:
    columns = {_in_r(term): term.codes + 1 for term in _random(main.model)}
    own = {name: codes for name, codes in columns.items() if name.split(":")[0] not in ROLES}
    return main.design.filter(ROLES).assign(**own, answer=main.model.response)
