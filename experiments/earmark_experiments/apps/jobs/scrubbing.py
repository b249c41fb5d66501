"""Takes deleted rows out of SQLite's files, where their bytes would otherwise stay."""

import logging
from contextlib import closing

from django.db import OperationalError, connection, transaction

from earmark_experiments.apps.jobs.models import Erasure
from earmark_experiments.apps.studies.locking import write_turn

#: How long a reader, such as a backup, is waited for. Answers wait too meanwhile.
PATIENCE_MS = 500

logger = logging.getLogger(__name__)


def note_erasure(*, at_once: bool) -> None:
    """Call it in the transaction that deletes. What is not scrubbed at once is left to a worker."""
    if connection.vendor == "sqlite":
        Erasure.objects.create()
        if at_once:
            transaction.on_commit(scrub)


def is_scrubbed() -> bool:
    return not Erasure.objects.exists()


def scrub() -> None:
    if (last := Erasure.objects.order_by("pk").last()) is None:
        return
    noted = Erasure.objects.filter(pk__lte=last.pk)
    try:
        with write_turn():
            if not last.rewritten:
                # `secure_delete` misses the copies that stay behind when rows move between pages.
                with connection.cursor() as cursor:
                    cursor.execute("VACUUM")
                noted.update(rewritten=True)
            if _empty_the_log():
                noted.delete()
    except OperationalError as error:
        logger.error("Erased rows are still in the database's file, for now: %s", error)


def _empty_the_log() -> bool:
    """It fails while anyone reads the database as it was before."""
    with closing(connection.get_new_connection(connection.get_connection_params())) as own:
        own.execute(f"PRAGMA busy_timeout={PATIENCE_MS}")
        busy, *_ = own.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy
