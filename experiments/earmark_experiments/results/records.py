"""The rows of payments.csv and consents.csv, which are about people and not about results."""

from typing import Any

from earmark_experiments.results.rows import Rows
from earmark_experiments.results.sittings import Results, Sitting


def payment_rows(results: Results) -> Rows:
    """Whether to pay is one decision, and whether to use the answers is another."""
    protocol = results.protocol
    kept = protocol.panel.keep if protocol.panel else ()

    def row(sitting: Sitting) -> list[Any]:
        code = protocol.completion.ending(sitting.state, sitting.excluded).code
        # They reached an end that the study set, even if they were excluded or withdrew later.
        pay = bool(sitting.finished_at)
        used = sitting.finished_in_time and not sitting.excluded
        return [
            *(sitting.participant, sitting.listener, sitting.state, code, sitting.minutes),
            *(pay, used, sitting.reason, *map(sitting.parameters.get, kept)),
        ]

    columns = ["participant", "listener", "state", "code", "minutes", "pay", "data_used", "reason"]
    return Rows([*columns, *kept], map(row, results.sittings))


def consent_rows(results: Results) -> Rows:
    rows = (
        [sitting.listener, sitting.participant, sitting.consented_at, sitting.consent]
        for sitting in results.sittings
        if sitting.consent
    )
    return Rows(["listener", "participant", "consented_at", "text"], rows)
