"""The tables of classification and tagging."""

from collections.abc import Iterator
from functools import cached_property, reduce
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from earmark_analysis.paradigms.base import Analysis, table
from earmark_analysis.paradigms.labels import agreement
from earmark_analysis.paradigms.labels.annotation import Annotation, Coded, Tags
from earmark_analysis.paradigms.labels.options import LabelOptions
from earmark_analysis.statistics.arrays import ratio
from earmark_analysis.statistics.ballots import one_hot

#: An attribute with more values than this is broken down only when `by` names it.
MOST_VALUES = 100


class LabelTables(Analysis[LabelOptions]):
    options_type = LabelOptions
    annotation_type: ClassVar[type[Annotation]]

    @cached_property
    def annotation(self) -> Annotation:
        stimuli, listeners = Coded.of(self.answers["stimulus"]), Coded.of(self.answers["listener"])
        return self.annotation_type(stimuli, listeners, self.answers["answer"], self.options)

    @cached_property
    def follow_up(self) -> Annotation | None:
        """Each follow-up answer is a tag, which a listener who was not asked did not give."""
        if not self.has("follow_up"):
            return None
        main = self.annotation
        tags = Tags(main.stimuli, main.listeners, self.answers["follow_up"], self.options)
        return tags if len(tags.labels) else None

    @table
    def agreement(self) -> pd.DataFrame:
        return agreement.agreement_table(self.annotation, self.follow_up)

    @table
    def consensus(self) -> pd.DataFrame:
        annotation = self.annotation
        majority, verdict = annotation.majority, annotation.verdict
        columns: dict[str, Any] = {
            "stimulus": annotation.stimuli.names,
            "listeners": annotation.ballots.voters,
            "majority": annotation.written(majority.winners),
            "majority_share": majority.share,
            "tied": annotation.written(majority.tied),
            "majority_trusted": majority.trusted,
            "consensus": annotation.written(verdict.labels),
            "probability": verdict.probability,
            "trusted": verdict.probability >= self.options.min_probability,
        }
        if follow_up := self.follow_up:
            unwanted = [label in self.options.set_aside for label in follow_up.labels]
            columns["follow_up"] = follow_up.written(follow_up.verdict.labels)
            columns["set_aside"] = follow_up.verdict.labels[:, unwanted].any(axis=1)
        if self.has("truth"):
            columns["truth"] = self.truth.to_numpy()[annotation.stimuli.first_rows]
        return pd.DataFrame(columns)

    @table
    def corpus(self) -> pd.DataFrame:
        """The clips fit to use, with their consensus and their attributes."""
        clips = self.consensus
        rows = clips[["stimulus", "consensus", "probability"]].rename(
            columns={"consensus": "label"}
        )
        for name in self.attributes:
            if not name.startswith("listener_") and self.describes(name, self.annotation.stimuli):
                header = f"stimulus_{name}" if name in rows else name
                rows[header] = self.answers[name].to_numpy()[self.annotation.stimuli.first_rows]
        # Where nothing can be checked, such as a single annotator's work, nothing is held back.
        kept = clips["trusted"] | clips["probability"].isna()
        if "set_aside" in clips:
            kept &= ~clips["set_aside"]
        return rows[kept].reset_index(drop=True)

    @table
    def confusion(self) -> pd.DataFrame | None:
        """The answers given to the clips of each true label, or else of each consensus."""
        annotation = self.annotation
        if self.has("truth"):
            against, (labels, rows) = "truth", annotation.parse(self.answers["truth"])
        elif annotation.ballots.voters.max() > 1:
            against, labels = "consensus", annotation.labels
            rows = sparse.csr_array(annotation.verdict.labels)[annotation.stimuli.codes]
        else:
            return None
        cells = self._chosen(labels, rows).rename(columns={"value": against, "label": "answer"})
        return cells if len(cells) else None

    @table
    def shares(self) -> pd.DataFrame:
        """How often each label was chosen: overall, and for each value of each attribute."""
        answers, annotation = self.answers, self.annotation
        splits = {"overall": Coded(np.zeros(len(answers), np.intp), np.array(["overall"], object))}
        if by := [self.column(name).replace("", "(empty)") for name in self.options.by]:
            combined = reduce(lambda left, right: left + " · " + right, by)
            splits[" and ".join(str(column.name) for column in by)] = Coded.of(combined)
        for name in self.attributes:
            values = Coded.of(answers[name].replace("", "(empty)"))
            if 1 < len(values.names) <= min(MOST_VALUES, len(answers) - 1) and (
                self.describes(name, annotation.stimuli)
                or self.describes(name, annotation.listeners)
            ):
                splits.setdefault(name, values)
        frames = {name: self._chosen(by.names, one_hot(by.codes)) for name, by in splits.items()}
        return pd.concat(frames, names=["attribute"]).reset_index(0).reset_index(drop=True)

    @table
    def accuracy(self) -> pd.DataFrame | None:
        """How often single answers, the majority and the consensus are exactly the truth."""
        if not len(self.correct):
            return None
        clips = self.consensus
        if self.annotation.exclusive:
            clips = clips[clips["truth"] != ""]
        right = {"listeners": self.correct}
        right |= {method: clips[method] == clips["truth"] for method in ("majority", "consensus")}
        rows = [(method, len(hits), 100 * hits.mean()) for method, hits in right.items()]
        return pd.DataFrame(rows, columns=["method", "n", "percent_correct"])

    @table
    def listener_agreement(self) -> pd.DataFrame:
        rows = agreement.listener_agreement_table(self.annotation)
        if len(self.correct):
            percent = 100 * self.correct.groupby(self.answers["listener"]).mean()
            rows["percent_correct"] = rows["listener"].map(percent)
        return rows

    @table
    def listener_errors(self) -> pd.DataFrame:
        return agreement.listener_errors_table(self.annotation)

    @cached_property
    def correct(self) -> "pd.Series[bool]":
        """Whether each answer that has a truth is that truth. Among tags, none is a truth too."""
        if not self.has("truth"):
            return pd.Series(dtype=bool)
        right = self.annotation.tidy(self.answers["answer"]) == self.truth
        return right[self.truth != ""] if self.annotation.exclusive else right

    @cached_property
    def truth(self) -> "pd.Series[str]":
        return self.annotation.tidy(self.answers["truth"])

    def unchosen_options(self) -> Iterator[tuple[str, str, list[str]]]:
        """Each label that an option names and nobody chose: the option, it, and those chosen."""
        for option, annotation in {
            "leave_out": self.annotation,
            "set_aside": self.follow_up,
        }.items():
            chosen = annotation.labels.tolist() if annotation else []
            for name in getattr(self.options, option):
                if name not in chosen:
                    yield option, name, chosen

    def describes(self, column: str, owners: Coded) -> bool:
        """Whether `column` has one value for each clip, or listener, unlike a count of plays."""
        return not owners.departures(self.answers[column]).any()

    def _chosen(self, values: NDArray[np.object_], members: sparse.csr_array) -> pd.DataFrame:
        """For each value and label: the value's answers that name it. `members` is by answer."""
        labels = self.annotation.labels
        counts = (members.T @ self.annotation.named).toarray()
        percent = 100 * ratio(counts, members.sum(axis=0)[:, None])
        cells = pd.DataFrame(
            {
                "value": values.repeat(len(labels)),
                "label": np.tile(labels, len(values)),
                "n": counts.ravel().astype(int),
                "percent": percent.ravel(),
            }
        )
        return cells.dropna(subset="percent").reset_index(drop=True)
