from django.db import models


class Job(models.Model):
    """Work for a worker. This row is the truth, and the broker only wakes a worker sooner."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    study = models.ForeignKey("studies.Study", models.CASCADE, related_name="jobs", null=True)
    kind = models.CharField(max_length=50)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    #: Counts claims, and so tells the present holder from one that has lost its lease.
    attempts = models.PositiveIntegerField(default=0)
    #: How many of them met an outage.
    postponements = models.PositiveIntegerField(default=0)
    #: Nobody may claim it before then. A job that waits out an outage has one too.
    lease_until = models.DateTimeField(null=True)
    #: Whether a later job has made this one needless.
    replaced = models.BooleanField(default=False)
    share_done = models.FloatField(default=0)
    doing = models.TextField()
    error = models.TextField()
    #: What it found, if that has no other home.
    result = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.kind} ({self.state})"

    @property
    def is_under_way(self) -> bool:
        return self.state in (Job.State.WAITING, Job.State.RUNNING)


class Leftover(models.Model):
    """A file or a folder in storage that is to be removed, unless this row is deleted first."""

    name = models.TextField()
    #: The job that uses it. No foreign key, since this row must outlive the job's.
    job_id = models.BigIntegerField(null=True)
    #: The one attempt that uses it, or None for all.
    attempt = models.PositiveIntegerField(null=True)
    #: None while its job may use it.
    due = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class Erasure(models.Model):
    """Rows were deleted, and SQLite's files may still hold their bytes."""

    #: Whether the database has been written anew since, so that only its log is left to empty.
    rewritten = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Erasure {self.pk}"


class Pulse(models.Model):
    """One row: when a worker last took a message from the broker."""

    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"A worker was alive at {self.at}"
