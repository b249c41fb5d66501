import uuid
from datetime import timedelta
from functools import lru_cache

from django.db import models

from earmark_analysis.errors import InputError, suggestion
from earmark_experiments.protocol.study import Protocol
from earmark_experiments.vocabulary.stimulus import Stimulus

#: Raised whenever a stored protocol needs a migration to be read.
PROTOCOL_FORMAT = 1
#: How long after closing those under way may still finish, and be analyzed.
GRACE = timedelta(days=1)

_parse_protocol = lru_cache(maxsize=64)(Protocol.model_validate_json)


class Study(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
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
    sample_rate = models.PositiveIntegerField()
    #: The median of its clips, in LUFS, at which listeners set their volume.
    usual_loudness = models.FloatField(default=-23)
    #: Whether its listeners are simulated, as in the demo.
    simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.protocol.title or self.slug

    def get_absolute_url(self) -> str:
        return f"/s/{self.slug}/"

    @classmethod
    def named(cls, slug: str) -> "Study":
        if study := cls.objects.filter(slug=slug).first():
            return study
        cure = suggestion(slug, cls.objects.values_list("slug", flat=True))
        raise InputError(f"There is no study '{slug}'. {cure}")

    @property
    def protocol(self) -> Protocol:
        if self.protocol_format > PROTOCOL_FORMAT:
            raise InputError(f"'{self.slug}' was stored by a newer Earmark. Upgrade to open it.")
        return _parse_protocol(self.protocol_json)

    @property
    def folder(self) -> str:
        return f"studies/{self.key}"

    def read_stimuli(self) -> list[Stimulus]:
        """In their stored order, which lists refer to."""
        return [clip.as_stimulus(self.attributes) for clip in self.stimuli.all()]


class Event(models.Model):
    """One line of a study's log."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="events")
    at = models.DateTimeField(auto_now_add=True)
    #: An account's name, or empty for the command line and for Earmark itself.
    by = models.CharField(max_length=150)
    text = models.TextField()
    #: Whether it changed the study after opening, and so belongs in the report.
    reported = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text
