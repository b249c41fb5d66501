"""Takes a look by the report's own analysis, for real listeners or simulated ones."""

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.planning.stopping import deciding_part
from earmark_experiments.protocol.types.look import Look, Stopping, Verdict
from earmark_experiments.services.datasets.dataset import Dataset
from earmark_experiments.services.datasets.stored_part import read_part


def take_look(dataset: Dataset) -> Look:
    """The next one, once its lists are finished."""
    # Imported here, since pandas takes a second to load.
    from earmark_analysis.reports.interim import look_at

    assert dataset.stopping
    stopping, listeners = dataset.stopping, len(dataset.finishers)
    lists = stopping.to_come[0]
    done = listeners / (listeners + stopping.lists - lists)
    try:
        part = read_part(dataset, deciding_part(dataset.protocol).name).analysis()
        share, rows = look_at(part, dataset.after_unplanned_looks(stopping.shares), done)
    except InputError as error:
        return passed_over(stopping, listeners, str(error))
    verdicts = [
        Verdict(f"{first} vs {second}" + f" ({label})" * bool(label), verdict, settled)
        for first, second, label, verdict, settled in rows[
            ["first", "second", "label", "verdict", "settled"]
        ].itertuples(index=False)
    ]
    return Look(lists, listeners, share, verdicts)


def passed_over(stopping: Stopping, listeners: int, cause: str) -> Look:
    """A look that tests nothing spends nothing. The report of the last spends all that is left."""
    lists = stopping.to_come[0]
    share = 1 if lists == stopping.lists else None
    return Look(lists, listeners, share, note=f"Nothing was tested. {cause}")
