import logging
import os
import warnings

import click


@click.command()
@click.option("--supervised", type=int, hidden=True, help="The id of the server's process.")
def worker(supervised: int | None) -> None:
    """Run a Celery worker, which writes reports and closes finished studies."""
    from earmark.home import start_django
    from earmark.processes import await_end_of_parent, exit_after

    if supervised:
        exit_after(lambda: await_end_of_parent(supervised))
        warnings.filterwarnings("ignore", module="celery.platforms")
    # Advice on a setting that has no bearing here, given whenever Redis is lost.
    warnings.filterwarnings("ignore", module="celery.worker.consumer")
    # Django's checks would load the whole web site, which a worker never uses.
    os.environ["CELERY_SKIP_CHECKS"] = "true"
    start_django()
    from earmark.worker import app

    logging.getLogger("earmark_experiments.services.worker").setLevel(logging.INFO)
    app.Worker(quiet=bool(supervised), loglevel="WARNING", without_heartbeat=True).start()
