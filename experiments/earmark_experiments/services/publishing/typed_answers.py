"""Keeps what listeners typed out of the published answers. They could type anything."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from earmark_experiments.protocol.paradigms.capabilities import TakesText
from earmark_experiments.protocol.types.answers import Response
from earmark_experiments.services.datasets.dataset import Dataset, ListenerRecord


def with_text_masked(dataset: Dataset) -> Dataset:
    parts = dataset.protocol.parts_by_name

    def masked(record: ListenerRecord) -> Iterator[Response]:
        for one in record.responses():
            if isinstance(part := parts[one.step.part], TakesText):
                yield one._replace(answer=part.masked(one.step.trial, one.answer))
            else:
                yield one

    records = [replace(one, responses=partial(masked, one)) for one in dataset.records]
    return replace(dataset, records=records)
