"""Finds lines in a log."""

from collections.abc import Mapping

from django.db.models import QuerySet

from earmark_experiments.apps.studies.models import Event

#: The name of each filter, and what it asks of an event.
FILTERS = {"kind": "kind", "by": "by", "search": "text__icontains"}


def filtered(events: QuerySet[Event], asked: Mapping[str, str]) -> QuerySet[Event]:
    # PostgreSQL cannot take NUL.
    given = {key: asked.get(name, "").replace("\0", "").strip() for name, key in FILTERS.items()}
    return events.filter(**{key: value for key, value in given.items() if value})


def values_in(events: QuerySet[Event], field: str) -> list[str]:
    """What a filter can offer."""
    return [one for one in events.order_by(field).values_list(field, flat=True).distinct() if one]
