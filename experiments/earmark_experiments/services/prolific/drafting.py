"""Drafts a study on Prolific from Earmark's own. A draft costs nothing."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from html import escape
from math import ceil
from typing import Any

from django.contrib.auth.models import User

from earmark_analysis.document.wording import count
from earmark_analysis.errors import InputError, listing, suggestion
from earmark_experiments.apps.prolific.models import Credential, Recruitment, recruitment_of
from earmark_experiments.apps.studies.locking import locked, require_state
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.protocol.paradigms.capabilities import RecordsTakes
from earmark_experiments.protocol.study.recruitment import RANDOM
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.services.prolific import ledger, needs, replies
from earmark_experiments.services.prolific.client import Client
from earmark_experiments.services.prolific.money import money, read_amount
from earmark_experiments.services.prolific.reading import read
from earmark_experiments.services.prolific.tokens import client_with, credential_for
from earmark_experiments.services.studies import editing

DEVICES = ("desktop", "tablet", "mobile")
MOST_MINUTES = 1440
MOST_SLOTS = 100_000


@dataclass(frozen=True)
class Wishes:
    """What the researcher decides. Amounts are as typed, and what is left out is worked out."""

    hourly: str
    minutes: int | None = None
    devices: Sequence[str] = ("desktop",)
    description: str = ""
    screen_out_slots: int | None = None
    screen_out_reward: str = ""
    project: str = ""


def revised_wishes(study: Study, changes: dict[str, Any]) -> Wishes:
    """What is not named stays as the last draft had it."""
    earlier = recruitment.asked if (recruitment := recruitment_of(study)) else {}
    kept = {name: earlier[name] for name in Wishes.__annotations__ if name in earlier}
    return Wishes(**kept | changes)


def set_up(study: Study, by: str) -> None:
    """Give a draft Prolific's preset, and a new code for each ending that lacks one."""
    if study.state != Study.State.DRAFT:
        raise InputError(f"'{study.slug}' has opened, so its panel is fixed. Set up a copy of it.")
    keys = editing.keys_of(study)
    if not needs.is_for_prolific(study.protocol):
        keys |= {"panel": "prolific", "completion": {}}
    for name in ("finished", "screened_out"):
        if not (keys["completion"].get(name) or {}).get("code"):
            keys["completion"][name] = {"code": f"C{secrets.token_hex(4).upper()}"}
    editing.revise(study, keys, by)


def draft(study: Study, user: User, wishes: Wishes, link: str) -> Recruitment:
    """Drafting again changes the same draft, and keeps any filters that it was given there."""
    credential = credential_for(study, user)
    if not needs.is_for_prolific(study.protocol):
        raise InputError(f"'{study.slug}' is not set up for Prolific. It needs `panel: prolific`.")
    earlier = _require_unpublished(study)
    project = _project(credential, wishes.project)
    with client_with(credential) as client:
        found = _own_study(client, study, earlier)
        if found and found.status != Recruitment.Status.UNPUBLISHED:
            name, asked, text = found.id, {}, "Found this study on Prolific, published already."
        else:
            fields = _fields(study, wishes, link, project)
            if found:
                if earlier and earlier.asked.get("project", project["id"]) != project["id"]:
                    raise InputError("To use another project, first delete the draft on Prolific.")
                client.change_study(found.id, fields)
            name = found.id if found else client.create_study(fields | {"filters": []})
            asked = asdict(wishes) | {
                "link": fields["external_study_url"],
                "project": project["id"],
            }
            text = "Drafted the study on Prolific."
        with locked(study.pk) as current:
            _require_unpublished(current)
            kept = {"prolific_id": name, "currency": project["currency"], "asked": asked}
            recruitment, _ = Recruitment.objects.update_or_create(study=current, defaults=kept)
            current.log(Event.Kind.PROLIFIC, text, user.username)
        read(client, recruitment)
    return recruitment


def _require_unpublished(study: Study) -> Recruitment | None:
    known = recruitment_of(study)
    if known and (known.is_published or ledger.open_payments(known).exists()):
        raise InputError(f"'{study.slug}' has been published on Prolific, and has no draft there.")
    return known


def _project(credential: Credential, asked: str) -> dict[str, str]:
    projects: list[dict[str, str]] = credential.projects
    if not projects:
        raise InputError(
            "Your Prolific account has no project. Make one, and paste the token again."
        )
    fitting = [one for one in projects if asked in ("", one["id"], one["title"])]
    if len(fitting) != 1:
        choices = listing(f"{one['id']} ({one['title']})" for one in projects)
        raise InputError(f"Name the project on Prolific whose funds pay for this: {choices}.")
    return fitting[0]


def _mark(study: Study) -> str:
    return f"Earmark {study.key}"


def _own_study(
    client: Client, study: Study, known: Recruitment | None
) -> replies.ListedStudy | None:
    """Looked for on Prolific, since a lost reply or an old backup leaves no note of it here."""
    name = known.prolific_id if known else ""
    own = [one for one in client.studies() if one.id == name or _mark(study) in one.internal_name]
    own.sort(key=lambda one: (one.status == Recruitment.Status.UNPUBLISHED, one.id != name))
    return own[0] if own else None


def _fields(study: Study, wishes: Wishes, link: str, project: dict[str, str]) -> dict[str, Any]:
    require_state(study, Study.State.OPEN, "drafted on Prolific")
    protocol = study.protocol
    if protocol.invited_only or not (places := needs.lists_to_fill(study)):
        raise InputError(f"'{study.slug}' has no list that someone from Prolific could take.")
    for device in wishes.devices or [""]:
        if device not in DEVICES:
            raise InputError(f"Name the devices that may be used. {suggestion(device, DEVICES)}")
    minutes = needs.minutes_to_pay_for(study) if wishes.minutes is None else wishes.minutes
    if not 1 <= minutes <= MOST_MINUTES:
        raise InputError(f"A study on Prolific may take from 1 to {MOST_MINUTES:,} minutes.")
    hourly = read_amount(wishes.hourly, project["currency"])
    reward = ceil(hourly * minutes / 60)
    screen_out = _screen_out(study, wishes, hourly, reward, project["currency"])
    records = bool(protocol.parts_with(RecordsTakes))
    text = wishes.description.strip() or _usual_description(minutes, records)
    return {
        "name": protocol.title or "A listening test",
        "internal_name": f"{study.slug} ({_mark(study)})",
        "description": "".join(f"<p>{escape(one)}</p>" for one in text.splitlines() if one),
        "project": project["id"],
        "external_study_url": needs.link_for_prolific(protocol, link),
        "prolific_id_option": "url_parameters",
        "total_available_places": places,
        "estimated_completion_time": minutes,
        "reward": reward,
        "completion_codes": list(_codes(protocol, screen_out)),
        "device_compatibility": list(dict.fromkeys(wishes.devices)),
        "peripheral_requirements": ["audio", "microphone"] if records else ["audio"],
    }


def _usual_description(minutes: int, records: bool) -> str:
    task = "record your own voice" if records else "answer questions about them"
    return (
        f"You will listen to recordings, and {task}. It takes about "
        f"{count(minutes, 'minute')}.\nYou need headphones and a quiet room."
    )


def _screen_out(
    study: Study, wishes: Wishes, hourly: int, reward: int, currency: str
) -> dict[str, Any] | None:
    """Prolific's action that pays those who are screened out, if it is wanted."""
    slots = wishes.screen_out_slots
    if not study.protocol.screening_parts:
        if slots or wishes.screen_out_reward:
            raise InputError(f"'{study.slug}' screens nobody out, so leave out the screen-outs.")
        return None
    if slots == 0:
        return None
    slots = needs.lists_to_fill(study) if slots is None else slots
    if not 0 < slots <= MOST_SLOTS:
        raise InputError(f"There may be from 0 to {MOST_SLOTS:,} screen-out slots.")
    if "screened_out" not in needs.codes_of(study.protocol).values():
        raise InputError(
            "Those who are screened out have no code of their own, so Prolific cannot tell them "
            "from finishers. Ask for 0 screen-out slots, or give a copy of the study another code."
        )
    if wishes.screen_out_reward:
        amount = read_amount(wishes.screen_out_reward, currency)
    else:
        amount = min(ceil(hourly * needs.minutes_to_screen(study) / 60), reward - 1)
    if not 0 < amount < reward:
        raise InputError(f"A screen-out must pay less than the reward, {money(reward, currency)}.")
    return {"action": replies.SCREEN_OUT, "fixed_screen_out_reward": amount, "slots": slots}


def _codes(protocol: Protocol, screen_out: dict[str, Any] | None) -> Iterator[dict[str, Any]]:
    """None approves or rejects by itself."""

    def to_return(reason: str) -> dict[str, Any]:
        return {"action": "REQUEST_RETURN", "return_reason": reason}

    review = {"action": "MANUALLY_REVIEW"}
    turned_away = "OTHER", to_return("This study needs other listeners. Thank you for trying it.")
    kinds = {
        "finished": ("COMPLETED", review),
        "excluded": ("FAILED_ATTENTION_CHECK", review),
        "screened_out": ("FIXED_SCREENOUT", screen_out) if screen_out else turned_away,
        "withdrawn": ("NO_CONSENT", to_return("You withdrew from this study.")),
    }
    codes = needs.codes_of(protocol)
    if "finished" not in codes.values() or any(RANDOM in code for code in codes):
        raise InputError(
            "Prolific needs a code for finishers, and each code must be the same for everyone. "
            "Change `completion` in a copy of the study."
        )
    for code, ending in codes.items():
        kind, action = kinds[ending]
        yield {"code": code, "code_type": kind, "actions": [action], "actor": "participant"}
