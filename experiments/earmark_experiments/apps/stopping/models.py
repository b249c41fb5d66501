from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db import models
from django.utils import timezone

from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.types.look import Look, Stopping, Verdict


class StoredLook(models.Model):
    """Written when the study opens. The lists beyond the first that is not taken are held back."""

    study = models.ForeignKey("studies.Study", models.CASCADE, related_name="looks")
    #: It is due once the lists up to this number are finished.
    lists = models.PositiveIntegerField()
    taken_at = models.DateTimeField(null=True)
    #: The fields of a `Look`, once it is taken.
    found = models.JSONField(default=dict)

    class Meta:
        ordering = ["lists"]
        constraints = [models.UniqueConstraint(fields=["study", "lists"], name="looked_once")]

    def __str__(self) -> str:
        return f"The look after {self.lists} lists"

    def as_look(self) -> Look:
        found: dict[str, Any] = {**self.found}
        return Look(verdicts=[Verdict(**one) for one in found.pop("verdicts")], **found)


def stopping_of(study: Study) -> Stopping | None:
    """None unless the study has opened, and may stop early."""
    if not (rows := list(study.looks.all()) if study.protocol.stop_early else []):
        return None
    taken = tuple(row.as_look() for row in rows if row.taken_at)
    return Stopping(taken, tuple(row.lists for row in rows if not row.taken_at))


def next_look(study: Study) -> int | None:
    """The number of lists at which it is due."""
    stopping = stopping_of(study)
    return stopping.to_come[0] if stopping and stopping.to_come else None


def plan_looks(study: Study, lists: Sequence[int]) -> None:
    study.looks.all().delete()
    StoredLook.objects.bulk_create(StoredLook(study=study, lists=number) for number in lists)


def keep_look(study: Study, look: Look) -> None:
    fields = {"found": asdict(look), "taken_at": timezone.now()}
    study.looks.update_or_create(lists=look.lists, defaults=fields)
