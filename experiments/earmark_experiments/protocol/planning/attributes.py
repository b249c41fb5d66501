"""Finds the keys that name attributes of the stimuli, by the schema's marks."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar, get_args

from earmark_experiments.protocol.paradigms.listening_keys import ListeningKeys
from earmark_experiments.protocol.paradigms.shown_attributes import with_braces_renamed
from earmark_experiments.protocol.types.locations import at
from earmark_experiments.protocol.types.schema import Mark, Schema
from earmark_experiments.protocol.types.stimulus import Stimulus, require_attribute

Settings = TypeVar("Settings", bound=Schema)


def require_attributes(settings: Schema, stimuli: Sequence[Stimulus]) -> None:
    for key, attribute in named_attributes(settings):
        with at(key):
            require_attribute(stimuli, attribute)


def named_attributes(settings: Schema) -> Iterator[tuple[str, str]]:
    """Each with its key. A field's examples, such as `none`, are words and no attributes."""
    for key, field in type(settings).model_fields.items():
        if _is_marked(field.rebuild_annotation()):
            names = _names(getattr(settings, key))
            yield from ((key, name) for name in names if name not in (field.examples or ()))


def with_attributes_renamed(settings: Settings, names: Mapping[str, str]) -> Settings:
    """Wherever these settings, or any within them, name an attribute."""

    def renamed(value: Any, marked: bool, listed: bool = False) -> Any:
        if isinstance(value, Schema):
            return with_attributes_renamed(value, names)
        if isinstance(value, tuple):
            return tuple(renamed(one, marked, listed=True) for one in value)
        if isinstance(value, dict) and marked:
            # Mappings in a list are a filter, whose keys are the attributes.
            if listed:
                return {names.get(key, key): one for key, one in value.items()}
            return {key: renamed(one, marked) for key, one in value.items()}
        return names.get(value, value) if marked and isinstance(value, str) else value

    changes = {
        key: new
        for key, field in type(settings).model_fields.items()
        if (new := renamed(getattr(settings, key), _is_marked(field.rebuild_annotation())))
        != getattr(settings, key)
    }
    if isinstance(settings, ListeningKeys) and settings.fill_question:
        changes["question"] = with_braces_renamed(settings.question, names)
    return settings.model_copy(update=changes)


def _is_marked(annotation: Any) -> bool:
    return annotation is Mark.ATTRIBUTE or any(map(_is_marked, get_args(annotation)))


def _names(value: Any) -> list[str]:
    """A filter, which is a list of mappings, has a check of its own."""
    if isinstance(value, dict):
        return [name for names in value.values() for name in _names(names)]
    return [one for one in (value if isinstance(value, tuple) else [value]) if isinstance(one, str)]
