"""Every amount is in pence or cents."""

import secrets
import uuid
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from earmark_experiments.apps.studies.models import Study

#: How long Prolific's records may take to show what it has been asked to do.
PATIENCE = timedelta(minutes=10)


def _new_key() -> str:
    return secrets.token_hex(16)


class Credential(models.Model):
    """An account's token for Prolific. Backups leave this table out."""

    #: Other rows name it with no foreign key. So once a backup is restored, all that was
    #: confirmed with it has lapsed, even if the same token is pasted again.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    encrypted_token = models.TextField()
    #: Each project's `id`, `title` and `currency`.
    projects = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"The Prolific token of {self.user}"


class Recruitment(models.Model):
    """The study as Prolific last gave it, and what Earmark may do with it."""

    class Status(models.TextChoices):
        UNPUBLISHED = "UNPUBLISHED"
        ACTIVE = "ACTIVE"
        PAUSED = "PAUSED"
        AWAITING_REVIEW = "AWAITING REVIEW"
        COMPLETED = "COMPLETED"

    #: It is full, or was stopped.
    ENDED = (Status.AWAITING_REVIEW, Status.COMPLETED)

    study = models.OneToOneField("studies.Study", models.CASCADE, related_name="+")
    prolific_id = models.CharField(max_length=100)
    currency = models.CharField(max_length=10)
    #: What the researcher last asked of the draft, to fill its form in again.
    asked = models.JSONField(default=dict)

    #: One of `Status`, or another that Prolific passes through.
    status = models.CharField(max_length=100, default=Status.UNPUBLISHED)
    link = models.TextField()
    codes = models.JSONField(default=list)
    minutes = models.PositiveIntegerField(default=0)
    reward = models.PositiveIntegerField(default=0)
    places = models.PositiveIntegerField(default=0)
    screen_out_reward = models.PositiveIntegerField(default=0)
    slots = models.PositiveIntegerField(default=0)
    #: Of the places and the slots, with fees and tax.
    cost = models.PositiveBigIntegerField(default=0)
    #: The rewards and numbers that `cost` is for.
    priced = models.JSONField(default=list)
    #: All that Prolific has charged for bonuses, whoever paid them.
    bonuses = models.PositiveBigIntegerField(default=0)
    read_at = models.DateTimeField(null=True)

    budget = models.PositiveBigIntegerField(default=0)
    #: That of whoever confirmed the budget. The worker uses it.
    credential_id = models.UUIDField(null=True)
    #: Whether Earmark may start it again. A pause or a stop on Prolific's own site stands.
    held = models.BooleanField(default=False)
    #: What keeps listeners from coming, and what went wrong in the last call.
    notice = models.TextField()
    error = models.TextField()

    failures = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    busy_until = models.DateTimeField(default=timezone.now)
    #: The state of Earmark's study when the worker last came. A change makes it due at once.
    study_state = models.CharField(max_length=10)

    def __str__(self) -> str:
        return f"Prolific's study {self.prolific_id}"

    @property
    def is_published(self) -> bool:
        return self.status != Recruitment.Status.UNPUBLISHED

    @property
    def has_ended(self) -> bool:
        return self.status in Recruitment.ENDED

    def count(self, *statuses: str) -> int:
        return self.submissions.filter(status__in=statuses).count()

    def counts(self) -> dict[str, int]:
        """Of the submissions, by status."""
        by_status = self.submissions.order_by("status").values_list("status")
        return dict(by_status.annotate(models.Count("pk")))

    def confirmed_payments(self) -> "models.QuerySet[Payment]":
        return self.payments.exclude(state=Payment.State.OFFERED).order_by("sent_at", "pk")


class Submission(models.Model):
    class Status(models.TextChoices):
        RESERVED = "RESERVED"
        ACTIVE = "ACTIVE"
        AWAITING_REVIEW = "AWAITING REVIEW"
        APPROVED = "APPROVED"
        PARTIALLY_APPROVED = "PARTIALLY APPROVED"
        REJECTED = "REJECTED"
        RETURNED = "RETURNED"
        TIMED_OUT = "TIMED-OUT"
        SCREENED_OUT = "SCREENED OUT"

    UNDER_WAY = (Status.RESERVED, Status.ACTIVE)
    #: These have used up a place.
    COMPLETED = (Status.AWAITING_REVIEW, Status.APPROVED, Status.PARTIALLY_APPROVED)

    recruitment = models.ForeignKey(Recruitment, models.CASCADE, related_name="submissions")
    prolific_id = models.CharField(max_length=100)
    #: Written once, so that it stays empty after an erasure.
    participant = models.CharField(max_length=200)
    status = models.CharField(max_length=100)
    code = models.TextField()
    #: The sum of its bonuses by Prolific's records, which are read around each new one.
    bonus = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["recruitment", "prolific_id"], name="submission_once")
        ]

    def __str__(self) -> str:
        return self.prolific_id


class Payment(models.Model):
    """Anything that commits money. It is stored as `sending` before Prolific hears of it."""

    class Kind(models.TextChoices):
        PUBLISH = "publish"
        BUDGET = "budget"
        PLACES = "places"
        SLOTS = "slots"
        APPROVAL = "approval"
        BONUS = "bonus"

    class State(models.TextChoices):
        OFFERED = "offered", "not confirmed"
        SENDING = "sending", "being sent"
        SENT = "sent", "accepted by Prolific"
        UNKNOWN = "unknown", "outcome unknown"
        DONE = "done", "done"
        FAILED = "failed", "not done"

    #: These may have moved money that Prolific's records do not show yet.
    OPEN = (State.SENDING, State.SENT, State.UNKNOWN)

    recruitment = models.ForeignKey(Recruitment, models.CASCADE, related_name="payments")
    key = models.CharField(max_length=32, unique=True, default=_new_key)
    kind = models.CharField(max_length=10, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.OFFERED)
    #: With fees and tax.
    amount = models.PositiveBigIntegerField()
    #: What it does, as in "Approve 3 submissions", and the sentences that its confirmation shows.
    title = models.TextField()
    details = models.JSONField(default=list)
    #: What must still hold when it is confirmed, and what is then sent.
    terms = models.JSONField(default=dict)
    #: By the id of each submission that it pays, the sum of its earlier bonuses.
    people = models.JSONField(default=dict)
    #: Only this one may confirm it.
    credential_id = models.UUIDField(null=True)
    by = models.CharField(max_length=150)
    note = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.title

    @property
    def is_overdue(self) -> bool:
        late = self.sent_at is not None and timezone.now() - self.sent_at > PATIENCE
        return late and self.state in Payment.OPEN

    @property
    def needs_a_verdict(self) -> bool:
        """Only a person may decide that a bonus was not paid, since it could then be paid again."""
        return self.is_overdue and self.kind == Payment.Kind.BONUS

    def move(self, before: tuple[str, ...], state: str, **changes: Any) -> bool:
        """Whether it was in one of those states, in which case nobody else has moved it."""
        own = Payment.objects.filter(pk=self.pk, state__in=before)
        return bool(own.update(state=state, **changes))


def recruitment_of(study: Study) -> Recruitment | None:
    return Recruitment.objects.filter(study=study).select_related("study").first()


def followed() -> models.QuerySet[Recruitment]:
    """Those whose budget was confirmed with a token that is still here."""
    return Recruitment.objects.filter(credential_id__in=Credential.objects.values("pk"))


def forget_participant(study: Study, participant: str) -> None:
    own = Submission.objects.filter(recruitment__study=study, participant=participant)
    own.update(participant="")


def has_business_on_prolific(study: Study) -> bool:
    """Whether people may still come from there, or are waiting to be paid."""
    recruitment = followed().filter(study=study).first()
    if recruitment is None or not recruitment.is_published:
        return False
    return not recruitment.has_ended or recruitment.count(Submission.Status.AWAITING_REVIEW) > 0
