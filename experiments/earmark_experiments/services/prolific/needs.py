"""What a study asks of Prolific: how many people, for how long, and with which link and codes."""

from ipaddress import ip_address
from math import ceil
from urllib.parse import urlsplit

from earmark_analysis.errors import InputError
from earmark_experiments.apps.listening.availability import (
    HAS_INVITATION,
    UNDER_WAY,
    current_round,
    rounds_to_come,
    unfinished_lists,
)
from earmark_experiments.apps.listening.lists import read_steps
from earmark_experiments.apps.prolific.models import Recruitment
from earmark_experiments.apps.stopping.models import next_look
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.planning.duration import steps_seconds
from earmark_experiments.protocol.rounds.schedule import outlook
from earmark_experiments.protocol.study.recruitment import PANELS
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.services.listening.duration import minutes_to_expect
from earmark_experiments.services.public_address import is_temporary, public_origin

_PRESET = PANELS["prolific"]

_LASTING = (
    "Use a named tunnel (`earmark serve --share --tunnel NAME HOST`), or a server with "
    "EARMARK_PUBLIC_URL set."
)


def is_for_prolific(protocol: Protocol) -> bool:
    return protocol.panel is not None and protocol.panel.preset == "prolific"


def lists_to_fill(study: Study) -> int:
    """Those that a newcomer could take now, or that someone is at work on."""
    invited = study.listeners.filter(UNDER_WAY & HAS_INVITATION).values("trial_list")
    return unfinished_lists(study).exclude(pk__in=invited).count()


def lists_to_come(study: Study) -> int:
    """Those of later rounds, and those held back until after a look."""
    lists = study.lists.filter(round=current_round(study)).count()
    return lists * rounds_to_come(study) + lists - (next_look(study) or lists)


def minutes_to_pay_for(study: Study) -> int:
    """The longest round's, since a reward cannot change after publishing."""
    protocol = study.protocol
    if study.state == Study.State.DRAFT:
        raise InputError(f"'{study.slug}' is still a draft. Open it first, which costs nothing.")
    rounds = outlook(protocol, study.read_stimuli()) if protocol.rounds else []
    return max([minutes_to_expect(study), *(ceil(one.minutes) for one in rounds[1:])])


def minutes_to_screen(study: Study) -> int:
    """Up to the last step that can turn a listener away."""
    protocol, parts = study.protocol, study.protocol.screening_parts
    steps = list(read_steps(study.lists.all()[0].pk, protocol, study.read_stimuli()))
    last = max((step.position for step in steps if step.part in parts), default=0)
    return ceil(steps_seconds(protocol, steps[:last]) / 60)


def codes_of(protocol: Protocol) -> dict[str, str]:
    """Each code, with the first ending that gives it."""
    codes: dict[str, str] = {}
    for name in ("finished", "excluded", "screened_out", "withdrawn"):
        if code := protocol.completion.ending(name, protocol.panel).code:
            codes.setdefault(code, name)
    return codes


def missing_codes(recruitment: Recruitment) -> list[str]:
    """Those that listeners are given here, and that the study on Prolific does not know."""
    known = {one.get("code") for one in recruitment.codes}
    return [code for code in codes_of(recruitment.study.protocol) if code not in known]


def link_for_prolific(protocol: Protocol, link: str) -> str:
    """With the places that Prolific fills in."""
    own = protocol.panel.participant if protocol.panel else _PRESET["participant"]
    names = {own: _PRESET["participant"]} | {name: name for name in _PRESET["keep"]}
    return f"{link}?" + "&".join(f"{name}={{{{%{value}%}}}}" for name, value in names.items())


def address_problem() -> str:
    """Why Prolific's participants cannot be sent to this server, or ""."""
    origin = public_origin()
    if is_temporary(origin):
        return (
            "This server's public address is a temporary tunnel's. It changes at a restart, and "
            "the link of a published study cannot. " + _LASTING
        )
    host = urlsplit(origin).hostname or ""
    try:
        is_public = ip_address(host).is_global
    except ValueError:
        is_public = "." in host and not host.endswith((".localhost", ".local"))
    if is_public:
        return ""
    return "This server has no address that people on the internet can reach. " + _LASTING


def leads_elsewhere(link: str) -> bool:
    return not link.startswith(f"{public_origin()}/")
