"""Takes participants' ids out of the text that experimenters have typed."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from django.db.models import QuerySet

from earmark_experiments.apps.listening.models import Listener
from earmark_experiments.apps.studies.models import Event, Study

#: A number this short names nobody, and stands in other text for other things.
_SHORT_NUMBER = re.compile(r"\d{1,3}")
#: An underscore ends a word, as in a file's name.
_WORD = re.compile(r"[^\W_]+")


def forget_mentions(study: Study, listeners: Iterable[Listener]) -> None:
    """Drop the reasons for excluding them from the log, and elsewhere put L007 for an id.

    Needs the study's lock.
    """
    listeners = list(listeners)
    labels = set(map(str, listeners))

    def without_reason(text: str) -> str:
        act, has_reason, _ = text.partition(":")
        return f"{act}." if has_reason and labels.intersection(act.split()) else text

    _rewrite(study.events.filter(kind=Event.Kind.EXCLUDED), "text", without_reason)
    renamed = _renaming(listeners)
    # A change of wording goes into the report, where an id such as "test" is an ordinary word.
    edits = study.events.filter(kind=Event.Kind.EDITED)
    _rewrite(edits, "text", _renaming(listeners, plain_words=False))
    _rewrite(edits.filter(text__contains="exclude"), "text", renamed)
    quoting = (Event.Kind.EXCLUDED, Event.Kind.NOT_ADVANCED)
    _rewrite(study.events.filter(kind__in=quoting), "text", renamed)
    _rewrite(study.listeners.filter(by_hand=True), "reason", renamed)
    _rewrite(study.jobs.exclude(error=""), "error", renamed)
    for field in ("values", "uploads", "preview"):
        _rewrite(study.runs.all(), field, renamed)

    def with_exclusions_renamed(protocol_json: str) -> str:
        keys = json.loads(protocol_json)
        for part in keys["parts"]:
            if named := part.get("analysis", {}).get("exclude"):
                part["analysis"]["exclude"] = renamed(named)
        is_same = keys == json.loads(protocol_json)
        return protocol_json if is_same else json.dumps(keys, ensure_ascii=False)

    for studies in (Study.objects.filter(pk=study.pk), study.previews.all()):
        _rewrite(studies, "protocol_json", with_exclusions_renamed)


def _renaming(listeners: list[Listener], *, plain_words: bool = True) -> Callable[[Any], Any]:
    """For a text, or for the texts in a list or a mapping."""
    labels = {
        name.lower(): str(one)
        for one in listeners
        for ids in (one.parameters, *one.other_parameters)
        for name in (one.participant, *ids.values())
        if name and not _SHORT_NUMBER.fullmatch(name) and (plain_words or not name.isalpha())
    }
    # So that a text is not searched for each of thousands of ids.
    by_longest_word = defaultdict(list)
    for name in labels:
        by_longest_word[max(_WORD.findall(name), key=len, default="")].append(name)

    def renamed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: renamed(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(renamed, value))
        if isinstance(value, str):
            words = set(_WORD.findall(value.lower()))
            names = [name for word in words for name in by_longest_word.get(word, ())]
            for name in sorted(names, key=len, reverse=True):
                whole = rf"(?<![^\W_]){re.escape(name)}(?![^\W_])"
                value = re.sub(whole, labels[name], value, flags=re.IGNORECASE)
        return value

    return renamed


def _rewrite(rows: QuerySet[Any], field: str, change: Callable[[Any], Any]) -> None:
    for pk, before in rows.values_list("pk", field):
        if (after := change(before)) != before:
            rows.filter(pk=pk).update(**{field: after})
