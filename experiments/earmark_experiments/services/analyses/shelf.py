"""Where analyses are kept: with a study, or with one account, where nobody else sees them."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import QuerySet

from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.analyses.models import Run, folder_of_account
from earmark_experiments.apps.studies.models import Study


@dataclass(frozen=True)
class Shelf:
    user: User
    #: None for the account's own.
    access: Access | None = None

    @property
    def study(self) -> Study | None:
        return self.access.study if self.access else None

    @property
    def by(self) -> str:
        return self.user.username

    @property
    def may_edit(self) -> bool:
        return self.access is None or self.access.may_edit

    @property
    def folder(self) -> str:
        return f"{self.study.folder if self.study else folder_of_account(self.user)}/analyses"

    @property
    def runs(self) -> QuerySet[Run]:
        """A draft shows rows of its upload, which a study's viewers are never given."""
        runs = (self.study or self.user).runs.select_related("job")
        return runs if self.may_edit else runs.filter(is_draft=False)

    def new_run(self, kind: str) -> Run:
        owner = None if self.study else self.user
        return Run(study=self.study, owner=owner, kind=kind, values={}, uploads={})
