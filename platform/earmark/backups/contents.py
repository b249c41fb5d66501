"""What a backup holds: `manifest.json`, `tables/TABLE.jsonl` with a row a line, and `files/`."""

from collections.abc import Iterator
from typing import Any

from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from pydantic import BaseModel

#: Raised whenever an earlier Earmark would misread the layout.
FORMAT = 1
MANIFEST = "manifest.json"
#: Logins, failed logins and the workers' pulse, which mean nothing in another installation, and
#: tokens for Prolific, with which a copy could spend money.
_PASSING = (
    *("axes.", "sessions.", "jobs.Pulse", "jobs.Erasure", "accounts.Receipt"),
    "prolific.Credential",
)
#: Filled by migrations, and so not empty even in a new home.
BUILT_IN = ("contenttypes.ContentType", "auth.Permission")

Migrations = list[tuple[str, str]]


class TableSummary(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    format: int
    earmark: str
    made_at: str
    #: Each app's latest, which together give the tables' shape.
    migrations: Migrations
    tables: dict[str, TableSummary]
    #: Each file's size in bytes, by its name in storage.
    files: dict[str, int]

    def summary(self) -> str:
        studies, answers = (self.tables[t].rows for t in ("studies.Study", "listening.Answer"))
        return f"studies: {studies:,}, answers: {answers:,}, files: {len(self.files):,}"


def table_member(label: str) -> str:
    return f"tables/{label}.jsonl"


def file_member(name: str) -> str:
    return f"files/{name}"


def latest_migrations() -> Migrations:
    leaves = MigrationLoader(connection).graph.leaf_nodes()
    return [(app, name) for app, name in leaves if f"{app}." not in _PASSING]


def models_at(migrations: Migrations) -> dict[str, type[Model]]:
    """As those migrations left them, so that an old backup is read by its own columns."""
    apps: Any = MigrationLoader(connection).project_state(migrations).apps
    return {
        model._meta.label: model
        for model in apps.get_models(include_auto_created=True)
        if not (model._meta.proxy or model._meta.label.startswith(_PASSING))
    }


def stored_files(prefix: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(prefix)
    except FileNotFoundError:
        return
    yield from (prefix + name for name in files)
    for folder in folders:
        yield from stored_files(f"{prefix}{folder}/")
