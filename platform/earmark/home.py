"""The folder that holds an installation's data, and setting it up."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files import locks
from platformdirs import user_data_path

from earmark_analysis.errors import InputError

#: Any number will do that no other program on the database uses as a lock.
_MIGRATION_LOCK = 0xEA23A2C


def make_home() -> Path:
    named = os.environ.get("EARMARK_HOME")
    home = Path(named).expanduser().absolute() if named else user_data_path("earmark", False)
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"EARMARK_HOME: {home} cannot be made ({error.strerror}).") from None
    return home


def private_file(path: Path) -> Path:
    """Create the file if it is missing, for its owner's eyes alone."""
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(home: Path) -> str:
    path = private_file(home / "secret-key")
    with _file_lock(home):
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()


def start_django() -> None:
    """Set Django up, and bring the database up to date, once even if several processes start."""
    import django
    from django.conf import settings
    from django.core.files.storage import default_storage
    from django.db import OperationalError, ProgrammingError

    os.environ["DJANGO_SETTINGS_MODULE"] = "earmark.settings"
    django.setup()
    try:
        with migration_lock():
            migrate()
    except (OperationalError, ProgrammingError) as error:
        name = "DATABASE_URL" if os.environ.get("DATABASE_URL") else "EARMARK_HOME and its disk"
        raise InputError(f"The database cannot be opened. Check {name}. {error}") from None
    if settings.BUCKET:
        default_storage.require_access()  # type: ignore[attr-defined]


def migrate() -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    loader = executor.loader
    replaced = {name for squashed in loader.replacements.values() for name in squashed.replaces}
    for app, name in loader.applied_migrations.keys() - loader.disk_migrations.keys() - replaced:
        if app in loader.migrated_apps:
            raise InputError(
                f"The database was last used by a newer Earmark (it has {app}.{name}). Upgrade, "
                "or restore a backup made by this version into an empty home."
            )
    if executor.migration_plan(loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def migration_lock() -> Iterator[None]:
    """Every process that starts on this database waits for its holder."""
    from django.conf import settings
    from django.db import connection

    with _file_lock(settings.HOME) if connection.vendor == "sqlite" else _database_lock():
        yield


@contextmanager
def _file_lock(home: Path) -> Iterator[None]:
    with (home / "lock").open("w") as file:
        locks.lock(file, locks.LOCK_EX)
        yield


@contextmanager
def _database_lock() -> Iterator[None]:
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()
