import secrets

from django.db import models

from earmark_analysis.scoring.outcomes import CAUSES, ENDED, Outcome
from earmark_experiments.apps.studies.models import Study

#: The content of a step that was never asked, such as a retry after a pass.
SKIPPED = "null"


def takes_folder(study: Study, listener_key: str) -> str:
    """Where all that a listener recorded lies in storage."""
    return f"{study.folder}/takes/{listener_key}"


def _new_key() -> str:
    return secrets.token_hex(16)


class TrialList(models.Model):
    """What one listener is asked. It never changes, but may go to one listener after another."""

    #: None while it waits for the others that are drawn with it, which share its `drawn_at`.
    study = models.ForeignKey("studies.Study", models.CASCADE, related_name="lists", null=True)
    drawn_at = models.DateTimeField(null=True)
    number = models.PositiveIntegerField()
    group = models.TextField()
    round = models.PositiveSmallIntegerField(default=1)
    length = models.PositiveIntegerField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="list_number")]

    def __str__(self) -> str:
        return f"List {self.number}"


class Page(models.Model):
    """A run of a list's steps, so that reading one costs the same in a list of any length."""

    pk = models.CompositePrimaryKey("trial_list_id", "index")
    trial_list = models.ForeignKey(TrialList, models.CASCADE, related_name="pages", db_index=False)
    index = models.PositiveIntegerField()
    #: JSON: for each step, [the part's index, the stimuli's indexes, role, expected], and then
    #: its slots and its own labels, if it has any.
    steps = models.TextField()

    def __str__(self) -> str:
        return f"Page {self.index}"


class Listener(models.Model):
    class State(models.TextChoices):
        INVITED = "invited"
        LISTENING = "listening"
        FINISHED = "finished"
        SCREENED_OUT = "screened-out"
        WITHDRAWN = "withdrawn"

    study = models.ForeignKey("studies.Study", models.CASCADE, related_name="listeners")
    trial_list = models.ForeignKey(TrialList, models.CASCADE, related_name="listeners")
    number = models.PositiveIntegerField()
    #: Stands for the listener in audio URLs.
    key = models.CharField(max_length=32, unique=True, default=_new_key)
    #: Signs their step ids and audio URLs. It never leaves the server.
    secret = models.CharField(max_length=32, default=_new_key)
    participant = models.CharField(max_length=200)
    #: Brings them back with full rights: an invitation's code, or the player's key for a join.
    return_key = models.CharField(max_length=64)
    #: An invited listener keeps their list however long they are away.
    invited = models.BooleanField(default=False)
    #: What questionnaires and checks found out about them.
    attributes = models.JSONField(default=dict)
    #: Their panel's other ids, from the link of the submission that their work counts for.
    parameters = models.JSONField(default=dict)
    #: The key of `completion` that applied when they first reached an end, and the code that they
    #: were given for it. Neither follows a later exclusion or withdrawal.
    ending = models.CharField(max_length=20, default="")
    code = models.TextField(default="")
    #: What screening noticed: each flag's `kind` and `text`, whether it `excludes`, and whether
    #: the experimenter has `overruled` that.
    flags = models.JSONField(default=list)
    has_answered = models.BooleanField(default=False)
    state = models.CharField(max_length=20, choices=State, default=State.LISTENING)
    excluded = models.BooleanField(default=False)
    #: Whether the experimenter is the one who excluded them.
    by_hand = models.BooleanField(default=False)
    reason = models.TextField()
    joined_at = models.DateTimeField(null=True)
    seen_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="listener_number"),
            models.UniqueConstraint(
                fields=["study", "participant"],
                condition=~models.Q(participant=""),
                name="one_listener_a_participant",
            ),
        ]

    def __str__(self) -> str:
        return f"L{self.number:03d}"

    @property
    def outcome(self) -> Outcome:
        """What has become of them so far. Every count of listeners goes by this."""
        if self.state in ENDED:
            return ENDED[self.state]
        if self.excluded:
            return Outcome.BY_HAND if self.by_hand else Outcome.BY_RULE
        if self.state != Listener.State.FINISHED:
            return Outcome.UNFINISHED
        overruled = any(flag.get("overruled") for flag in self.flags)
        return Outcome.RESTORED if overruled else Outcome.ANALYZED

    @property
    def excluded_by(self) -> str:
        if self.outcome != Outcome.BY_RULE:
            return CAUSES.get(self.outcome, "")
        binding = (one for one in self.flags if one["excludes"] and not one.get("overruled"))
        return "|".join(dict.fromkeys(flag["kind"] for flag in binding))

    @property
    def is_shut_out(self) -> bool:
        """Whether their personal link is refused, until they are restored."""
        return self.invited and self.excluded and self.by_hand

    @property
    def may_be_restored(self) -> bool:
        is_cancelled = self.state == Listener.State.INVITED and not self.return_key
        ended = self.state in (Listener.State.SCREENED_OUT, Listener.State.WITHDRAWN)
        return not (is_cancelled or ended)

    @property
    def flag_texts(self) -> list[str]:
        return [flag["text"] for flag in self.flags]

    @property
    def other_parameters(self) -> list[dict[str, str]]:
        """The other ids that they came with, for which nothing is owed. Prefetch `visits`."""
        came_with = (visit.parameters for visit in self.visits.all())
        return [ids for ids in came_with if not ids.items() <= self.parameters.items()]


class Visit(models.Model):
    """One set of a panel's ids that a listener came with, and when they first did."""

    listener = models.ForeignKey(Listener, models.CASCADE, related_name="visits")
    parameters = models.JSONField()
    at = models.DateTimeField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"A visit of {self.listener}"


class Consent(models.Model):
    """What a listener agreed to, as it was shown, and when."""

    listener = models.OneToOneField(Listener, models.CASCADE, primary_key=True)
    text = models.TextField()
    given_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.text


class Problem(models.Model):
    """A listener's word that a step's audio is broken."""

    pk = models.CompositePrimaryKey("listener_id", "position")
    listener = models.ForeignKey(Listener, models.CASCADE, related_name="problems", db_index=False)
    position = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"A problem at step {self.position}"


class Token(models.Model):
    digest = models.CharField(max_length=64, primary_key=True)
    listener = models.ForeignKey(Listener, models.CASCADE, related_name="tokens")
    #: False when it was given for a participant id alone, which can be guessed.
    may_withdraw = models.BooleanField()

    def __str__(self) -> str:
        return f"A token of {self.listener}"


class Answer(models.Model):
    """Append-only. The key makes a second answer to one step impossible."""

    pk = models.CompositePrimaryKey("listener_id", "position")
    listener = models.ForeignKey(Listener, models.CASCADE, related_name="answers", db_index=False)
    position = models.PositiveIntegerField()
    #: JSON, in the paradigm's one stored form, or SKIPPED.
    content = models.TextField()
    rt_ms = models.FloatField(null=True)
    #: How often each clip was played, joined by |.
    plays = models.TextField()
    received_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.content
