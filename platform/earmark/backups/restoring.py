"""Verifies a backup, and puts all of it into an empty installation, or none of it."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.exceptions import SuspiciousOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from earmark.backups import contents
from earmark.backups.contents import Manifest, Migrations, TableSummary
from earmark.home import migrate, migration_lock
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_experiments.protocol.types.storable import made_storable

ROWS_AT_ONCE = 2000
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    TypeError,
    ValueError,
    RecursionError,
)


def restore_backup(path: Path, progress: Progress) -> Manifest:
    with _refusing(path), zipfile.ZipFile(path) as archive, migration_lock():
        manifest = _read_manifest(archive, path)
        _require_empty()
        try:
            _go_back_to(manifest.migrations)
            _store_files(archive, manifest, progress)
            # Last and in one transaction, so that no study is ever seen without its audio.
            _store_tables(archive, manifest, progress)
        except BaseException:
            for name in manifest.files.keys() & contents.stored_files():
                default_storage.delete(name)
            raise
        finally:
            migrate()
    return manifest


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    """Reading a member of the zip checks it against its checksum."""
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, SuspiciousOperation, ValidationError) as error:
        raise InputError(
            f"{path} is damaged, or is not a backup of Earmark ({error}). Try another copy."
        ) from None
    except (DatabaseError, OSError) as error:
        raise InputError(f"{path} could not be restored: {error}") from None


def _read_manifest(archive: zipfile.ZipFile, path: Path) -> Manifest:
    found = json.loads(archive.read(contents.MANIFEST))
    known = MigrationLoader(connection).graph.nodes
    if found["format"] > contents.FORMAT or any(tuple(m) not in known for m in found["migrations"]):
        raise InputError(
            f"{path} was made by a newer Earmark ({found['earmark']}). Upgrade, and then restore."
        )
    return Manifest.model_validate(found)


def _require_empty() -> None:
    models = contents.models_at(contents.latest_migrations())
    ours = (model for label, model in models.items() if label not in contents.BUILT_IN)
    if any(model._base_manager.exists() for model in ours):
        raise InputError(
            "This installation has studies or accounts, and restoring never overwrites. "
            "Name a new EARMARK_HOME, and if you use DATABASE_URL, a new database."
        )
    if name := next(contents.stored_files(), None):
        raise InputError(
            f"This installation has files, such as {name}, and restoring never overwrites. "
            "Name a new EARMARK_HOME, or if you use EARMARK_S3_URL, an empty bucket."
        )


def _go_back_to(migrations: Migrations) -> None:
    """Gives the empty tables their shape of then, so that migrations bring the rows up to date."""
    then = dict(migrations)
    targets: Any = [
        (app, then.get(app)) for app, name in contents.latest_migrations() if then.get(app) != name
    ]
    if targets:
        MigrationExecutor(connection).migrate(targets)


def _store_files(archive: zipfile.ZipFile, manifest: Manifest, progress: Progress) -> None:
    for done, (name, size) in enumerate(manifest.files.items()):
        progress(done / len(manifest.files), "Restoring files")
        with archive.open(contents.file_member(name)) as member:
            stored = default_storage.save(name, File(member))
        if stored != name or default_storage.size(name) != size:
            raise ValueError(f"{name} should have {size:,} bytes")


def _store_tables(archive: zipfile.ZipFile, manifest: Manifest, progress: Progress) -> None:
    models = contents.models_at(manifest.migrations)
    with transaction.atomic(), connection.cursor() as cursor:
        # The backup's own take their place, since its rows refer to them by number.
        for label in contents.BUILT_IN:
            cursor.execute(f"DELETE FROM {models[label]._meta.db_table}")
        for done, (label, model) in enumerate(models.items()):
            progress(done / len(models), "Restoring tables")
            table = manifest.tables[label]
            with archive.open(contents.table_member(label)) as lines:
                _insert(model, table, (_row(line, table) for line in lines))
            if model._base_manager.count() != table.rows:
                raise ValueError(f"{label} should have {table.rows:,} rows")
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _row(line: bytes, table: TableSummary) -> list[Any]:
    """Earlier versions let SQLite store text that PostgreSQL refuses."""
    row: list[Any] = json.loads(line)
    if (b"\\u0000" in line or b"\\ud" in line) and connection.vendor == "postgresql":
        row = made_storable(row)
        # Escaped there, it would be stored, and fail later, when a title is copied to the log.
        if "protocol_json" in table.columns and b"\\u0000" in line:
            at = table.columns.index("protocol_json")
            row[at] = json.dumps(made_storable(json.loads(row[at])), ensure_ascii=False)
    return row


def _insert(model: type[Model], table: TableSummary, rows: Iterator[list[Any]]) -> None:
    """In SQL, since the ORM would stamp each row with the present time."""
    by_name: dict[str, Any] = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[column] for column in table.columns]
    quote = connection.ops.quote_name
    statement = "INSERT INTO {} ({}) VALUES ({})".format(
        quote(model._meta.db_table),
        ", ".join(quote(field.column) for field in fields),
        ", ".join(["%s"] * len(fields)),
    )
    with connection.cursor() as cursor:
        prepared = (
            [
                field.get_db_prep_save(field.to_python(value), cursor.db)
                for field, value in zip(fields, row, strict=True)
            ]
            for row in rows
        )
        while batch := list(islice(prepared, ROWS_AT_ONCE)):
            cursor.executemany(statement, batch)
