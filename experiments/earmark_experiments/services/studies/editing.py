"""Changes a study's protocol: anything in a draft, and afterwards only wording and analysis."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from earmark_analysis.errors import InputError, listing
from earmark_analysis.paradigms import find_analysis
from earmark_experiments.apps.studies.locking import locked, require_unchanged
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.planning.material import Stock
from earmark_experiments.protocol.planning.printed_names import check_printed_names
from earmark_experiments.protocol.planning.stopping import require_same_question
from earmark_experiments.protocol.study.by_attributes import check_by
from earmark_experiments.protocol.study.changes import changes
from earmark_experiments.protocol.study.faults import Fault, faults_in
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.study.translation import with_defaults_translated
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.locations import LocatedError
from earmark_experiments.services.reports.status import request_report
from earmark_experiments.services.stimuli.uploads import request_preparation
from earmark_experiments.services.studies.templates import (
    awaits_test,
    has_stand_in,
    suggested_part,
    template_after,
)


class FaultyProtocolError(InputError):
    """Keeps each fault's location, so that a form can show it beside its field."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = faults


def keys_of(study: Study) -> dict[str, Any]:
    return study.protocol.model_dump(mode="json")


def read_keys(keys: Any, folder: Folder | None = None) -> Protocol:
    try:
        protocol = Protocol.model_validate(keys, context={"folder": folder})
    except ValidationError as error:
        raise FaultyProtocolError(faults_in(error, keys)) from None
    for index, part in enumerate(protocol.parts):
        options = getattr(part, "analysis", None)
        if options and (analysis := find_analysis(part.paradigm)):
            try:
                analysis.options_type.model_validate(options)
            except ValidationError as error:
                location = ("parts", index, "analysis")
                faults = [
                    Fault(location + one.location, one.message) for one in faults_in(error, options)
                ]
                raise FaultyProtocolError(faults) from None
    return protocol


def revise(study: Study, keys: dict[str, Any], by: str, folder: Folder | None = None) -> None:
    """A draft may be saved while it cannot yet be dealt. Opening it checks that."""
    protocol = read_keys(_with_settled(study.protocol, keys) | {"slug": study.slug}, folder)
    before = study.protocol.language
    if protocol.language != before and study.state == Study.State.DRAFT and not has_stand_in(study):
        protocol = read_keys(with_defaults_translated(protocol, before), folder)
    changed = list(changes(study.protocol, protocol))
    with locked(study.pk) as current:
        require_unchanged(current, study)
        if current.state == Study.State.DRAFT:
            if any(change.location.startswith("parts") for change in changed):
                current.template = template_after(study, protocol)
            texts = _draft_events(study, protocol, [change.location for change in changed])
        elif frozen := [change.location for change in changed if not change.correctable]:
            raise InputError(
                f"{listing(frozen)} cannot change once a study has opened, since its answers "
                "would no longer mean the same. Copy the study, and change the copy."
            )
        else:
            _require_same_shown(study, protocol)
            _check_new_analyses(study, protocol)
            require_same_question(study.protocol, protocol)
            texts = list(map(str, changed))
        if changed:
            current.protocol_json = protocol.model_dump_json()
            current.revision += 1
            current.save()
        for text in texts:
            current.log(Event.Kind.EDITED, text, by, reported=current.state != Study.State.DRAFT)
        request_preparation(current)
        if changed:
            request_report(current)


def _require_same_shown(study: Study, protocol: Protocol) -> None:
    """A question's wording may be corrected, but not what it tells of each clip."""
    for index, (part, was) in enumerate(zip(protocol.parts, study.protocol.parts, strict=True)):
        if isinstance(part, ListeningPart) and isinstance(was, ListeningPart):
            now, before = (set(one.filled_attributes(study.attributes)) for one in (part, was))
            if changed := [f"{{{name}}}" for name in sorted(now ^ before)]:
                message = (
                    f"{listing(changed)} cannot be added or removed once a study has opened, since "
                    "its answers would no longer mean the same. Change a copy of the study."
                )
                raise FaultyProtocolError([Fault(("parts", index, "question"), message)])


def _check_new_analyses(study: Study, protocol: Protocol) -> None:
    """An open study is never dealt again, and so nothing else would catch a misspelt name."""
    for index, (part, was) in enumerate(zip(protocol.parts, study.protocol.parts, strict=True)):
        if isinstance(part, ListeningPart) and part.analysis != getattr(was, "analysis", None):
            try:
                stimuli = study.read_stimuli()
                part.check_analysis(Stock(protocol, stimuli).of_part(part))
                check_printed_names(part, protocol, stimuli)
                check_by(protocol, part, [*study.attributes, *study.added_attributes])
            except LocatedError as error:
                location = ("parts", index, *error.location)
                raise FaultyProtocolError([Fault(location, str(error))]) from None


def _with_settled(stored: Protocol, keys: dict[str, Any]) -> dict[str, Any]:
    if stored.panel and isinstance(keys.get("panel"), dict):
        keys = keys | {"panel": stored.panel.without_supplied(keys["panel"])}
    if not isinstance(keys.get("parts"), list):
        return keys
    known = {(part.name, part.paradigm): part for part in stored.parts}
    parts = [
        part.keep_settled(one)
        if isinstance(one, dict)
        and (part := known.get((str(one.get("name")), str(one.get("paradigm")))))
        else one
        for one in keys["parts"]
    ]
    return keys | {"parts": parts}


def _draft_events(study: Study, protocol: Protocol, locations: list[str]) -> list[str]:
    """A part that comes or goes is named, and not each of its keys."""
    others = [location for location in locations if not location.startswith("parts")]
    before = (
        [] if has_stand_in(study) and others != locations else list(study.protocol.parts_by_name)
    )
    after, texts = list(protocol.parts_by_name), []
    if len(before) != len(after):
        texts += [f"Added the part '{name}'." for name in after if name not in before]
        texts += [f"Removed the part '{name}'." for name in before if name not in after]
        locations = others
    elif before != after and set(before) == set(after):
        locations = [*others, "the order of the parts"]
    return [*texts, f"Changed {listing(locations)}."] if locations else texts


def put_part(
    study: Study, index: int | None, part: dict[str, Any], by: str, folder: Folder | None = None
) -> None:
    """Replaces the part at `index`, or adds one."""
    with keys_with_part(study, index, part) as keys:
        revise(study, keys, by, folder)


@contextmanager
def keys_with_part(
    study: Study, index: int | None, part: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    """The study's keys with that part put in. Faults' locations then start within the part."""
    keys = keys_of(study)
    parts = [] if has_stand_in(study) and index is None else keys["parts"]
    index = len(parts) if index is None else index
    parts[index : index + 1] = [part]
    try:
        yield keys | {"parts": parts}
    except FaultyProtocolError as error:
        faults = [Fault(one.location[2:], one.message) for one in error.faults]
        raise FaultyProtocolError(faults) from None


def move_part(study: Study, index: int, to: int | None, by: str) -> None:
    """To another place in the order, or with None out of the study."""
    keys = keys_of(study)
    part = keys["parts"].pop(index)
    if to is not None:
        keys["parts"].insert(max(to, 0), part)
    elif not keys["parts"]:
        raise InputError("A study needs a part. Add another before removing this one.")
    revise(study, keys, by)


def apply_template(study: Study, by: str) -> None:
    """Once the attributes are settled. FaultyProtocolError if the paradigm must be told more."""
    if awaits_test(study):
        put_part(study, None, suggested_part(study, study.template), by)
    Study.objects.filter(pk=study.pk).update(template="")
