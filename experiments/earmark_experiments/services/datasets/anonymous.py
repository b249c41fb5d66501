"""A dataset that may leave the lab: nothing in it tells who a listener was."""

from collections.abc import Collection
from dataclasses import replace

from earmark_analysis.scoring.outcomes import Outcome
from earmark_experiments.protocol.study.changes import without_values
from earmark_experiments.services.datasets.dataset import Dataset, ListenerRecord

#: Its own text gives the time taken, which a panel's records could match.
_TOO_FAST = "finished sooner than the clips take to play"


def anonymized(dataset: Dataset, questions: Collection[str] = ()) -> Dataset:
    """Also without the answers to these `questions`.

    Of listeners who were screened out, only their number is left.
    """
    dataset = replace(dataset.without_ids(), withheld_questions=frozenset(questions))
    gone = frozenset(one.listener for one in dataset.records if one.state == "screened-out")
    hidden = dataset.hidden_attributes()
    return replace(
        dataset,
        records=[_anonymized(one, hidden) for one in dataset.records if one.listener not in gone],
        problems=[(who, step) for who, step in dataset.problems if who not in gone],
        changes=[("", without_values(text)) for _, text in dataset.changes],
        screened_out=gone,
    )


def _anonymized(record: ListenerRecord, hidden: set[str]) -> ListenerRecord:
    flags = [(kind, _TOO_FAST if kind == "too_fast" else text) for kind, text in record.flags]
    reason = record.reason
    if record.outcome == Outcome.BY_RULE:
        broken = record.excluded_by.split("|")
        reason = "; ".join(text for kind, text in flags if kind in broken)
    elif record.outcome == Outcome.BY_HAND:
        reason = "the reason is withheld"
    elif record.outcome != Outcome.WITHDREW:
        reason = ""
    return replace(
        record,
        reason=reason,
        flags=flags,
        minutes=None,
        consented_at="",
        attributes={name: value for name, value in record.attributes.items() if name not in hidden},
    )
