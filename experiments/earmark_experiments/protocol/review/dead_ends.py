"""The ways in which a panel's listener could end with nothing to take back to it.

They keep a draft from opening. The schema allows them, so that a stored study still loads.
"""

from collections.abc import Iterator

from earmark_analysis.document.wording import joined
from earmark_analysis.errors import InputError
from earmark_experiments.protocol.study.recruitment import RANDOM, Completion
from earmark_experiments.protocol.study.schema import Protocol


def refuse_dead_ends(protocol: Protocol) -> None:
    if found := list(dead_ends(protocol)):
        raise InputError("\n".join(["The study cannot open yet.", *found]))


def dead_ends(protocol: Protocol) -> Iterator[str]:
    """Whoever withdraws needs nothing, since the last page asks them to return the study."""
    if (panel := protocol.panel) is None:
        return
    endings = {name: protocol.completion.ending(name, panel) for name in Completion.model_fields}
    finished, screened_out = endings["finished"], endings["screened_out"]
    if panel.preset == "sona" and "{participant}" not in (finished.url or ""):
        yield (
            "Students who finish would get no credit in SONA. Give the client-side completion URL "
            "from the study's page there, which ends in survey_code=XXXX, in `return_url`."
        )
        return
    if not (finished.code or finished.url):
        yield (
            "Listeners who finish would have nothing to take back to their panel. Give the "
            f"panel's completion code{_where('finished')}"
        )
    if (screens := protocol.screening_parts) and not (screened_out.code or screened_out.url):
        yield (
            f"Listeners who are screened out in part {joined(screens)} would have nothing to "
            f"take back to their panel. Give a code for them{_where('screened_out')}"
        )
    for name in (name for name, own in protocol.completion if own):
        ending = endings[name]
        if "{code}" in (ending.url or "") and not ending.code:
            yield f"A link is to carry a code, and there is none. Give one{_where(name)}"
        elif panel.preset == "prolific" and RANDOM in (ending.code or ""):
            yield f"Prolific knows only fixed codes. Give one without {RANDOM}{_where(name)}"


def _where(name: str) -> str:
    return f" in `{name}`, as in `completion: {{{name}: C1A2B3}}`."
