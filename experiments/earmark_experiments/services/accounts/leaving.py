"""What must hold when an account is demoted, deactivated or deleted."""

from django.contrib.auth.models import User
from django.db import transaction

from earmark_analysis.errors import InputError, listing
from earmark_experiments.apps.accounts.models import Member, Role
from earmark_experiments.apps.analyses.models import folder_of_account
from earmark_experiments.apps.jobs.leftovers import discard
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.studies.locking import locked, write_turn
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.services.accounts.sharing import share


def require_another_administrator(user: User) -> None:
    """Needs a transaction, in which it keeps two administrators from removing each other."""
    administrators = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    if list(administrators.select_for_update()) == [user]:
        raise InputError(
            f"{user} is the only administrator, and without one nobody could manage accounts. "
            "Make another account an administrator first."
        )


def studies_owned_alone(user: User) -> list[Study]:
    """Those with no other owner who can log in."""
    owners = Member.objects.filter(role=Role.OWNER)
    shared = owners.filter(user__is_active=True).exclude(user=user).values("study")
    alone = owners.filter(user=user).exclude(study__in=shared)
    return [member.study for member in alone.select_related("study")]


def delete_account(user: User, heir: str, by: str) -> list[Study]:
    """The account named `heir` gets the studies that have no other owner, which are returned."""
    with write_turn(), transaction.atomic():
        require_another_administrator(user)
        for study_id in sorted(user.memberships.values_list("study", flat=True)):
            with locked(study_id) as study:
                study.log(Event.Kind.SHARED, f"Deleted the account of {user}, with its role.", by)
        orphans = studies_owned_alone(user)
        if orphans and heir in ("", user.username):
            raise InputError(
                f"{user} is the only owner of {listing([f'“{one}”' for one in orphans])}. "
                "Choose the account that takes over."
            )
        for study in orphans:
            share(study, heir, Role.OWNER, by)
        # Its own analyses were private, so nobody inherits them.
        Job.objects.filter(pk__in=user.runs.values("job")).delete()
        discard(folder_of_account(user))
        user.delete()
    return orphans
