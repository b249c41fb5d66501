from collections.abc import Iterable

from django.db import models

from earmark_experiments.apps.studies.models import Study, stimulus_of
from earmark_experiments.protocol.types.stimulus import Stimulus


class StoredStimulus(models.Model):
    """A stimulus with its prepared audio, and what was measured on it."""

    study = models.ForeignKey("studies.Study", models.CASCADE, related_name="stimuli")
    file = models.TextField()
    attributes = models.JSONField()
    role = models.CharField(max_length=20)
    expected = models.TextField()
    #: Names in storage: the experimenter's own file, and what listeners receive.
    source = models.TextField()
    audio = models.TextField()
    seconds = models.FloatField()
    #: Of the experimenter's own file, in Hz. Clips of older studies have 0.
    rate = models.PositiveIntegerField(default=0)
    channels = models.PositiveSmallIntegerField()
    peak = models.FloatField()
    loudness = models.FloatField(null=True)
    flaw = models.CharField(max_length=20)
    #: The depth to which it was dithered. 0 if it kept its samples, and in older studies.
    dithered_bits = models.PositiveSmallIntegerField(default=0)
    #: Whether the experimenter's own file holds a video too. Older studies do not know.
    picture = models.BooleanField(default=False)
    #: A digest of all that its prepared audio rests on. Clips of older studies have none.
    recipe = models.CharField(max_length=64, default="")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.file

    def as_stimulus(self, attribute_order: list[str]) -> Stimulus:
        fields = self.file, self.attributes, self.role, self.expected, self.seconds
        return stimulus_of(attribute_order, *fields)


def pictures_among(clips: Iterable[StoredStimulus]) -> set[str]:
    return {clip.file for clip in clips if clip.picture}


class Intake(models.Model):
    """How a draft came by its clips, and what did not get in. Older studies have none."""

    study = models.OneToOneField("studies.Study", models.CASCADE, related_name="intake")
    #: Files that cannot be played, and so are not stored, each with its fault.
    broken = models.JSONField(default=dict)
    #: Audio that the table or the pattern does not name, each with the reason.
    unlisted = models.JSONField(default=dict)
    #: The latest table, kept for audio that comes after it.
    table = models.JSONField(null=True)
    #: Why that table could not be applied, if so.
    table_fault = models.TextField()
    #: Those of its rows whose audio has not come.
    absent = models.JSONField(default=list)
    #: The attributes that came from tables, which a pattern leaves alone.
    table_columns = models.JSONField(default=list)
    #: Whether the pattern is the experimenter's own. A table replaces one that was only guessed.
    pattern_typed = models.BooleanField(default=False)
    #: A title that came with a study file or a template, and so may give way to another.
    given_title = models.TextField()
    #: The folder that held all of the first upload, and so is no part of the clips' names.
    wrapping = models.TextField(default="")
    #: If it came from a webMUSHRA test, what was not carried over as it was.
    import_notes = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"The intake of {self.study}"

    @classmethod
    def of(cls, study: Study) -> "Intake":
        return cls.objects.filter(study=study).first() or cls(study=study)
