"""The rows of payments.csv and consents.csv, which are about people and not about results."""

from typing import Any

from earmark_experiments.services.datasets.dataset import Dataset, ListenerRecord
from earmark_experiments.services.datasets.rows import Rows


def payment_rows(dataset: Dataset) -> Rows:
    """Whether to pay is one decision, and whether to use the answers is another."""
    kept = dataset.protocol.panel.kept if dataset.protocol.panel else []

    def row(record: ListenerRecord) -> list[Any]:
        # They reached an end that the study set, even if they were excluded or withdrew later.
        pay = bool(record.finished_at)
        used = record.finished_in_time and not record.excluded
        others = dict.fromkeys(value for ids in record.other_parameters for value in ids.values())
        unpaid = "|".join(value for value in others if value not in record.parameters.values())
        return [
            *(record.participant, record.listener, record.state, record.code, record.minutes),
            *(pay, used, record.reason, *map(record.parameters.get, kept), unpaid),
        ]

    columns = ["participant", "listener", "state", "code", "minutes", "pay", "data_used", "reason"]
    return Rows([*columns, *kept, "other_ids"], map(row, dataset.records))


def consent_rows(dataset: Dataset) -> Rows:
    rows = (
        [record.listener, record.participant, record.consented_at, record.consent]
        for record in dataset.records
        if record.consent
    )
    return Rows(["listener", "participant", "consented_at", "text"], rows)
