from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models, transaction

from earmark_experiments.apps.studies.locking import locked, write_turn
from earmark_experiments.apps.studies.models import Event


class Run(models.Model):
    """One use of a further analysis. It belongs to a study, or else to one account alone."""

    study = models.ForeignKey("studies.Study", models.CASCADE, null=True, related_name="runs")
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="runs"
    )
    kind = models.CharField(max_length=50)
    values = models.JSONField()
    #: For each file field, the name that its upload came with, or a list of several names.
    uploads = models.JSONField()
    #: Its folder in storage, which holds its uploads and its report.
    folder = models.TextField()
    #: The name in storage of the zipped report, once there is one.
    archive = models.TextField()
    #: A draft has not been started. Its job makes a preview, and its values can still change.
    is_draft = models.BooleanField(default=False)
    preview = models.JSONField(default=dict)
    job = models.ForeignKey("jobs.Job", models.SET_NULL, null=True, related_name="+")
    answers_from = models.ManyToManyField("studies.Study", related_name="runs_on_answers")
    by = models.CharField(max_length=150)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(
                name="run_has_a_study_or_an_owner",
                condition=models.Q(study__isnull=False, owner__isnull=True)
                | models.Q(study__isnull=True, owner__isnull=False),
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    def stored_uploads(self) -> dict[str, list[tuple[str, str]]]:
        """For each file field, its files' own names with their names in storage."""
        return {
            field: [
                (name, f"{self.folder}/{field}" + f"-{number}" * bool(number))
                for number, name in enumerate([names] if isinstance(names, str) else names)
            ]
            for field, names in self.uploads.items()
        }

    def log(self, text: str, by: str = "") -> None:
        """An account's own analyses are in no log."""
        if self.study:
            self.study.log(Event.Kind.ANALYSIS, text, by)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A transaction that holds the lock of its study, or of its owner's account."""
        if self.study_id:
            with locked(self.study_id):
                yield
        else:
            with write_turn(), transaction.atomic():
                list(User.objects.filter(pk=self.owner_id or 0).select_for_update(no_key=True))
                yield


def folder_of_account(user: User) -> str:
    """In storage, for the analyses that belong to no study."""
    return f"accounts/{user.pk}"
