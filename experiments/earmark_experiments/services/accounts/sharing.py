"""Gives and takes roles in a study."""

from django.contrib.auth.models import User

from earmark_analysis.errors import InputError, suggestion
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.studies.locking import locked
from earmark_experiments.apps.studies.models import Event, Study


def share(study: Study, username: str, role: str, by: str) -> None:
    if role not in Role.values:
        raise InputError(f"There is no role '{role}'. {suggestion(role, Role.values)}")
    user = User.objects.filter(username=username, is_active=True).first()
    if user is None:
        raise InputError(f"There is no account '{username}'. An administrator can make one.")
    with locked(study.pk) as current:
        if role != Role.OWNER:
            _keep_an_owner(current, username)
        if current.members.filter(user=user, role=role).exists():
            return
        current.members.update_or_create(user=user, defaults={"role": role})
        current.log(Event.Kind.SHARED, f"Gave {username} the role of {role}.", by)


def unshare(study: Study, username: str, by: str) -> None:
    with locked(study.pk) as current:
        _keep_an_owner(current, username)
        removed, _ = current.members.filter(user__username=username).delete()
        if removed:
            current.log(Event.Kind.SHARED, f"Took away the role of {username}.", by)


def _keep_an_owner(study: Study, leaving: str) -> None:
    owners = study.members.filter(role=Role.OWNER, user__is_active=True)
    if list(owners.values_list("user__username", flat=True)) == [leaving]:
        raise InputError(f"{leaving} is the only owner. Make someone else an owner first.")
