import uuid
from datetime import timedelta
from functools import lru_cache
from typing import Any

from django.db import models

from earmark_analysis.errors import InputError, suggestion
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.stimulus import Stimulus

#: Raised whenever a stored protocol needs a migration to be read.
PROTOCOL_FORMAT = 2
#: How long after closing those under way may still finish, and be analyzed.
GRACE = timedelta(days=1)

_parse_protocol = lru_cache(maxsize=64)(Protocol.model_validate_json)


class Study(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    slug = models.SlugField(unique=True)
    #: Names the study's folder in storage. Unlike a slug, it is never used again.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    #: Text, since PostgreSQL's JSON would reorder groups and filters.
    protocol_json = models.TextField()
    protocol_format = models.PositiveSmallIntegerField(default=PROTOCOL_FORMAT)
    #: The stimuli's attributes, in the order of their table.
    attributes = models.JSONField(default=list)
    #: Those of them that came after it opened. No list rests on these, so they may change.
    added_attributes = models.JSONField(default=list)
    #: Counts edits, so that one made to an earlier state can be refused.
    revision = models.PositiveIntegerField(default=0)
    #: Counts erasures of answers, so that a report written during one can be thrown away.
    erasures = models.PositiveIntegerField(default=0)
    #: What will supply the parts once the attributes are settled. Until then they are stand-ins.
    template = models.CharField(max_length=100, default="")
    #: Set on the short-lived twin in which an experimenter tries one list.
    preview_of = models.ForeignKey("self", models.CASCADE, null=True, related_name="previews")
    sample_rate = models.PositiveIntegerField(default=0)
    #: The target in LUFS at which its audio was prepared, if any.
    prepared_loudness = models.FloatField(null=True)
    #: The protocol's `bit_depth` when its audio was prepared, if it had one. 0 if it is outdated.
    prepared_bit_depth = models.PositiveSmallIntegerField(null=True)
    #: The median of its clips, in LUFS, at which listeners set their volume.
    usual_loudness = models.FloatField(default=-23)
    #: Whether its listeners are simulated, as in the demo.
    simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True)
    #: By part, its planned comparisons and margin at that moment. They can be edited afterwards.
    plans_at_opening = models.JSONField(default=dict)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.protocol.title or self.slug

    @classmethod
    def named(cls, slug: str) -> "Study":
        studies = cls.objects.filter(preview_of=None)
        if study := studies.filter(slug=slug).first():
            return study
        cure = suggestion(slug, studies.values_list("slug", flat=True))
        raise InputError(f"There is no study '{slug}'. {cure}")

    @property
    def protocol(self) -> Protocol:
        if self.protocol_format > PROTOCOL_FORMAT:
            raise InputError(f"'{self.slug}' was stored by a newer Earmark. Upgrade to open it.")
        return _parse_protocol(self.protocol_json)

    @property
    def target_loudness(self) -> float | None:
        return self.protocol.loudness if isinstance(self.protocol.loudness, float) else None

    @property
    def audio_is_as_asked(self) -> bool:
        asked = self.target_loudness, self.protocol.bit_depth
        return (self.prepared_loudness, self.prepared_bit_depth) == asked

    @property
    def folder(self) -> str:
        return f"studies/{self.key}"

    def log(self, kind: "Event.Kind", text: str, by: str = "", *, reported: bool = False) -> None:
        self.events.create(kind=kind, text=text, by=by, reported=reported)

    def read_stimuli(self) -> list[Stimulus]:
        """In their stored order, which lists refer to."""
        stored = self.stimuli.values_list("file", "attributes", "role", "expected", "seconds")
        return [stimulus_of(self.attributes, *fields) for fields in stored]


def stimulus_of(order: list[str], file: str, attributes: dict[str, str], *others: Any) -> Stimulus:
    """From a stored clip's fields. PostgreSQL does not keep the order of a JSON object's keys."""
    return Stimulus(file, {name: attributes[name] for name in order}, *others)


class Event(models.Model):
    """One line of a study's log, which outlives the study, or of the server's own."""

    class Kind(models.TextChoices):
        """What code tells events apart by. Their text is for people alone."""

        CREATED = "created"
        LOADED = "loaded"
        UPLOADED = "uploaded"
        STIMULI_CHANGED = "stimuli-changed"
        EDITED = "edited"
        OPENED = "opened"
        PAUSED = "paused"
        RESUMED = "resumed"
        CLOSED = "closed"
        REOPENED = "reopened"
        LISTENERS_ADDED = "listeners-added"
        INVITED = "invited"
        INVITATION_CANCELLED = "invitation-cancelled"
        EXCLUDED = "excluded"
        RESTORED = "restored"
        ERASED = "erased"
        ADVANCED = "advanced"
        NOT_ADVANCED = "not-advanced"
        LOOKED = "looked"
        EXPORTED = "exported"
        VIEWED = "viewed"
        ANALYSIS = "analysis"
        SHARED = "shared"
        DELETED = "deleted"
        TOKEN = "token"
        PROLIFIC = "prolific"

    study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="events")
    #: The study's slug, once it is deleted.
    former_slug = models.CharField(max_length=50, default="")
    at = models.DateTimeField(auto_now_add=True)
    #: An account's name, or empty for the command line and for Earmark itself.
    by = models.CharField(max_length=150)
    kind = models.CharField(max_length=20)
    text = models.TextField()
    #: Whether it changed the study after opening, and so belongs in the report.
    reported = models.BooleanField(default=False)
    #: Whether someone saw from it what the answers say, which bears on adding listeners.
    showed_results = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text
