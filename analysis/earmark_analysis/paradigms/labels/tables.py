"""The tables of classification and tagging."""

from collections.abc import Iterator
from functools import cached_property, reduce
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from earmark_analysis.paradigms.base import Analysis, table
from earmark_analysis.paradigms.labels import agreement
from earmark_analysis.paradigms.labels.accuracy import Scoring
from earmark_analysis.paradigms.labels.annotation import Annotation, Tags
from earmark_analysis.paradigms.labels.coded import Coded
from earmark_analysis.paradigms.labels.options import LabelOptions
from earmark_analysis.paradigms.labels.sampling import Sampling
from earmark_analysis.paradigms.labels.shares import SHOWN, chosen
from earmark_analysis.statistics.ballots import one_hot

#: An attribute with more values than this is broken down only when `by` names it.
MOST_VALUES = 100
SAMPLED = ("speaker", "sentence")
_DESCRIBING = (*SAMPLED, "system")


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

    @cached_property
    def sampling(self) -> Sampling:
        return Sampling(self.annotation, self.clip_facts(), self.options.speakers)

    def clip_facts(self) -> pd.DataFrame:
        """What `Sampling` needs to know of each clip."""
        stimuli = self.annotation.stimuli
        known = [name for name in SAMPLED if self.has(name) and self.describes(name, stimuli)]
        clips = self.answers[known].iloc[stimuli.first_rows]
        return (
            clips.assign(truth=self.truth.iloc[stimuli.first_rows]) if self.has("truth") else clips
        )

    @property
    def attributes(self) -> list[str]:
        """Speakers, sentences and systems describe a clip too, though they fill roles."""
        shown = {*super().attributes, *_DESCRIBING}
        return [name for name in self.answers.columns if name in shown]

    def _header(self, column: str) -> str:
        return self.origin.headers.get(column, column) if column in _DESCRIBING else column

    @table
    def agreement(self) -> pd.DataFrame:
        return self.agreement_with_errors.drop(columns=["se", "df"])

    @cached_property
    def agreement_with_errors(self) -> pd.DataFrame:
        return agreement.agreement_table(self.annotation, self.follow_up, self.sampling.of_ballots)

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
            "probability": annotation.probability,
            "trusted": annotation.probability >= self.options.min_probability,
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
                header = f"stimulus_{name}" if name in rows else self._header(name)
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
            against, cells = "truth", self.chosen_by_truth
        elif annotation.ballots.voters.max() > 1:
            given = annotation.verdict.labels.any(axis=0)
            rows = sparse.csr_array(annotation.verdict.labels[:, given])[annotation.stimuli.codes]
            against, cells = "consensus", chosen(annotation.labels[given], rows, self.sampling)
        else:
            return None
        cells = cells[SHOWN].rename(columns={"value": against, "label": "answer"})
        return cells if len(cells) else None

    @table
    def shares(self) -> pd.DataFrame:
        """How often each label was chosen: overall, and for each value of each attribute."""
        answers, annotation = self.answers, self.annotation
        splits = {}
        if by := [self.column(name).replace("", "(empty)") for name in self.options.by]:
            combined = reduce(lambda left, right: left + " · " + right, by)
            splits[" and ".join(self._header(str(column.name)) for column in by)] = Coded.of(
                combined
            )
        for name in self.attributes:
            values = Coded.of(answers[name].replace("", "(empty)"))
            if 1 < len(values.names) <= min(MOST_VALUES, len(answers) - 1) and (
                self.describes(name, annotation.stimuli)
                or self.describes(name, annotation.listeners)
            ):
                splits.setdefault(self._header(name), values)
        frames = {"overall": self.chosen_overall}
        for name, split in splits.items():
            frames.setdefault(name, chosen(split.names, one_hot(split.codes), self.sampling))
        return pd.concat(frames, names=["attribute"])[SHOWN].reset_index(0).reset_index(drop=True)

    @cached_property
    def chosen_overall(self) -> pd.DataFrame:
        everyone = one_hot(np.zeros(len(self.answers)))
        return chosen(np.array(["overall"], object), everyone, self.sampling)

    @cached_property
    def chosen_by_truth(self) -> pd.DataFrame:
        return chosen(*self.annotation.parse(self.answers["truth"]), self.sampling)

    @cached_property
    def scoring(self) -> Scoring | None:
        return Scoring(self.correct, self.consensus, self.sampling) if len(self.correct) else None

    @table
    def accuracy(self) -> pd.DataFrame | None:
        return self.scoring.accuracy() if self.scoring else None

    @table
    def trusted_errors(self) -> pd.DataFrame | None:
        return self.scoring.trusted_errors() if self.scoring else None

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
        right = self.annotation_type.tidy(self.answers["answer"]) == self.truth
        return right[self.truth != ""] if self.annotation_type.exclusive else right

    @cached_property
    def truth(self) -> "pd.Series[str]":
        return self.annotation_type.tidy(self.answers["truth"])

    def unchosen_options(self) -> Iterator[tuple[str, str, list[str]]]:
        """Each label that an option names and nobody chose: the option, it, and those chosen."""
        for option, annotation in {
            "leave_out": self.annotation,
            "set_aside": self.follow_up,
        }.items():
            known = annotation.labels.tolist() if annotation else []
            for name in getattr(self.options, option):
                if name not in known:
                    yield option, name, known

    def describes(self, column: str, owners: Coded) -> bool:
        """Whether `column` has one value for each clip, or listener, unlike a count of plays."""
        return not owners.departures(self.answers[column]).any()
