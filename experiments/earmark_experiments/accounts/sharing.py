"""Gives and takes roles in a study."""

from django.contrib.auth.models import User

from earmark_analysis.errors import InputError, suggestion
from earmark_experiments.accounts.models import Role
from earmark_experiments.studies.locking import locked
from earmark_experiments.studies.models import Study


def share(study: Study, username: str, role: str, by: str) -> None:
    if role not in Role.values:
        raise InputError(f"There is no role '{role}'. {suggestion(role, Role.values)}")
    user = User.objects.filter(username=username, is_active=True).first()
    if user is None:
        raise InputError(f"There is no account '{username}'. An administrator can make one.")
    with locked(study.pk) as current:
        if role != Role.OWNER:
            _keep_an_owner(current, username)
        current.members.update_or_create(user=user, defaults={"role": role})
        current.events.create(by=by, text=f"Gave {username} the role of {role}.")


def unshare(study: Study, username: str, by: str) -> None:
    with locked(study.pk) as current:
        _keep_an_owner(current, username)
        removed, _ = current.members.filter(user__username=username).delete()
        if removed:
            current.events.create(by=by, text=f"Took away the role of {username}.")


def _keep_an_owner(study: Study, leaving: str) -> None:
    owners = study.members.filter(role=Role.OWNER).values_list("user__username", flat=True)
    if list(owners) == [leaving]:
        raise InputError(f"{leaving} is the only owner. Make someone else an owner first.")
