"""The tables of a word-marking test, and what planned comparisons and ranks take from them."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd

from earmark_analysis.answers.roles import Role
from earmark_analysis.answers.sheet import Origin
from earmark_analysis.context import PartContext
from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.base import Analysis, table
from earmark_analysis.paradigms.comparing import Gap
from earmark_analysis.paradigms.systems import tables
from earmark_analysis.paradigms.systems.contenders import RanksSystems, SystemOptions, significant
from earmark_analysis.paradigms.systems.limits import MOST_SYSTEMS
from earmark_analysis.paradigms.systems.voices import fit_for, for_new_voices
from earmark_analysis.paradigms.word_marking import marks
from earmark_analysis.paradigms.word_marking.agreement import agreement_table
from earmark_analysis.scoring.best_end import Best
from earmark_analysis.scoring.words import words_of
from earmark_analysis.statistics.bounded import Scale
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.ratios import ratio_shares
from earmark_analysis.statistics.wilson import wilson

MARKED = "Words marked (%)"
#: The one system of answers that name none.
ALL = "all clips"


class WordMarkingOptions(SystemOptions):
    #: Which system is the best? By default none is, since marks may show prominence.
    #: `lowest`: That with the fewest words marked, as when they sound wrong
    #: `highest`: That with the most words marked
    best: Best | None = None


class WordMarkingTables(Analysis[WordMarkingOptions], RanksSystems):
    roles = (
        *map(Role, ("listener", "stimulus", "text")),
        Role("answer", blank=True),
        Role("system", optional=True),
        *(Role(name, optional=True, blank=True) for name in ("sentence", "speaker", "truth")),
    )
    title = "Word marking"
    coding = marks.WordNumbers()
    options_type = WordMarkingOptions

    def __init__(
        self, answers: pd.DataFrame, options: WordMarkingOptions, part: PartContext, origin: Origin
    ) -> None:
        named = answers if "system" in answers else answers.assign(system=ALL)
        super().__init__(named, options, part, origin)

    def check(self) -> None:
        marks.check_marks(self.answers, self.origin)
        if (systems := self.answers["system"].nunique()) > MOST_SYSTEMS:
            raise InputError(
                f"{self.origin.name}: there are {systems:,} systems, and rates are given for at "
                f"most {MOST_SYSTEMS}. Name a column that groups the clips."
            )

    @property
    def has_best(self) -> bool:
        return self.options.best is not None

    @property
    def first_end(self) -> Best:
        return self.options.best or "lowest"

    @cached_property
    def design(self) -> pd.DataFrame:
        """Where sentences are not named, their texts tell them apart."""
        roles = self.answers.filter(["listener", "system", "sentence", "speaker", "stimulus"])
        named, texts = roles.get("sentence"), self.answers["text"]
        return roles.assign(sentence=texts if named is None else named.mask(named == "", texts))

    @cached_property
    def marks(self) -> list[frozenset[int]]:
        return marks.numbers_in(self.answers["answer"])

    @cached_property
    def counts(self) -> pd.DataFrame:
        """For each answer, its text's `words` and how many are `marked`."""
        texts = self.answers["text"]
        lengths = texts.map({text: len(words_of(text)) for text in texts.unique()})
        return pd.DataFrame({"words": lengths, "marked": list(map(len, self.marks))})

    @cached_property
    def _judged(self) -> pd.DataFrame:
        """A row for each word of each answer."""
        words = marks.word_rows(self.counts["words"], self.marks)
        clips = self.design.groupby(["system", "stimulus"]).ngroup()
        about = self.design.assign(clip=clips).iloc[words["row"]].reset_index(drop=True)
        return about.join(words)

    def shares(self, groups: pd.Series) -> pd.DataFrame:
        """The design, with answers whose mean in each group is its percentage of words marked."""
        shares = ratio_shares(groups, self.counts["marked"], self.counts["words"])
        return self.design.assign(answer=100 * shares)

    @property
    def scale(self) -> Scale:
        return Scale(0, 100, 100 / float(self.counts["words"].mean()))

    @cached_property
    def one_passage(self) -> bool:
        """Whether each system has just one, which then cannot stand for others."""
        return bool(self.design.groupby("system")["sentence"].nunique().max() == 1)

    @cached_property
    def modeled(self) -> pd.DataFrame:
        """The answers' shares, with the roles that were sampled. One passage is no sample."""
        rows = self.shares(self.answers["system"])
        return rows.drop(columns=["sentence", "stimulus"]) if self.one_passage else rows

    @cached_property
    def model(self) -> MixedModel:
        return fit_for(self.modeled, self.speakers)

    @table
    def scores(self) -> pd.DataFrame:
        rows = tables.scores(self.model, self.first_end, self.scale)
        totals = self.counts.groupby(self.answers["system"]).sum()
        rows = rows.drop(columns=["median", "sd"]).join(totals, on="system")
        # Exactly, so that systems with equal rates tie.
        return rows.assign(mean=100 * rows["marked"] / rows["words"])

    @table
    def comparisons(self) -> pd.DataFrame:
        return self.compared(self.model)

    def compared(self, model: MixedModel) -> pd.DataFrame:
        return tables.comparisons(model, self.first_end, self.scale, self.options.looks)

    @cached_property
    def by_word(self) -> pd.DataFrame:
        """The table `words`, with each word's `clip`, `text` and `sentence`."""
        rows = self._judged.groupby(["clip", "number"], as_index=False).agg(
            row=("row", "first"),
            n=("marked", "size"),
            marked=("marked", "sum"),
            listeners=("listener", "nunique"),
        )
        about = self.design.drop(columns="listener").assign(text=self.answers["text"])
        rows = rows.join(about.iloc[rows.pop("row")].reset_index(drop=True))
        places = zip(rows["text"], rows["number"], strict=True)
        share = (rows["marked"] / rows["n"]).to_numpy()
        # Repeats by one listener are no independent answers.
        low, high = wilson(share, rows["listeners"].to_numpy(float), np.array(np.inf))
        return rows.assign(
            ci_low=100 * low,
            ci_high=100 * high,
            word=[words_of(text)[number - 1].text for text, number in places],
            percent_marked=100 * rows["marked"] / rows["n"],
        )

    @table
    def words(self) -> pd.DataFrame:
        known = filter(self.has, ("system", "sentence"))
        figures = "n", "percent_marked", "ci_low", "ci_high"
        return self.by_word[["stimulus", "number", "word", *figures, *known]]

    @table
    def agreement(self) -> pd.DataFrame:
        return agreement_table(
            self._judged, new_voices=self.holds_for_new_voices, one_passage=self.one_passage
        )

    @property
    def gap(self) -> Gap:
        clause = "The share of words marked was {size} {way} for {first} than for {second}"
        return Gap(clause, "percent of words marked")

    def compared_values(self) -> "pd.Series[float]":
        return self.shares(self.answers["system"]).set_index("system")["answer"]

    def tested_pairs(self, names: Collection[str]) -> pd.DataFrame:
        return self.comparisons

    @property
    def holds_for_new_voices(self) -> bool:
        return for_new_voices(self.model)

    def merits(self) -> "pd.Series[float]":
        return tables.merits(self.model, self.first_end)

    def wins(self) -> pd.DataFrame:
        sign = -1 if self.first_end == "lowest" else 1
        return significant(self.comparisons, sign * self.comparisons["difference"])
