"""Word and character error rates by system."""

from collections.abc import Collection, Iterator
from functools import cached_property, partial
from typing import Annotated

import pandas as pd
from pydantic import BeforeValidator, Field, field_validator

from earmark_analysis.answers.codings import Transcripts
from earmark_analysis.answers.roles import Role
from earmark_analysis.document.blocks import Figure, Note, Section, TableBlock
from earmark_analysis.document.charts import height_for
from earmark_analysis.document.wording import joined
from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.base import Analysis, table
from earmark_analysis.paradigms.comparing import Gap
from earmark_analysis.paradigms.headline import Headline, headline_rows
from earmark_analysis.paradigms.measure import Measure
from earmark_analysis.paradigms.systems.contenders import RanksSystems, SystemOptions, significant
from earmark_analysis.paradigms.systems.figures import draw_scores
from earmark_analysis.paradigms.systems.findings import Standings
from earmark_analysis.paradigms.systems.limits import MOST_SYSTEMS
from earmark_analysis.paradigms.systems.main_model import MainModel
from earmark_analysis.paradigms.systems.prose import cautions, model_methods
from earmark_analysis.paradigms.systems.tables import MOST_ROWS, PAIR_COLUMNS, comparisons, merits
from earmark_analysis.paradigms.systems.two_way import ModeledTwoWay
from earmark_analysis.paradigms.systems.voices import fit_for, for_new_voices
from earmark_analysis.paradigms.transcription import scoring
from earmark_analysis.paradigms.two_way import Crosses, TwoWay, cell_numbers
from earmark_analysis.scoring.transcripts import NORMALIZATION, Normalizer, read_spellings
from earmark_analysis.statistics.mixed_model.fit import MixedModel

WORDS, CHARACTERS = "Word error rate", "Character error rate"
MOST_CHARACTERS = 10_000
SHOWN = ["system", "n", "mean", "ci_low", "ci_high"]


class TranscriptionOptions(SystemOptions):
    #: How large a difference in word error rate does not matter? Give it as a share, such as 0.02
    #: for two percentage points.
    margin: Annotated[float, Field(gt=0, lt=1)] | None = None
    #: Which spellings count as the same? Give each spelling, and then its variants.
    spellings: Annotated[dict[str, tuple[str, ...]], BeforeValidator(read_spellings)] = {}

    @field_validator("spellings")
    @classmethod
    def _unambiguous(cls, spellings: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        Normalizer(spellings)
        return spellings


class Transcription(Analysis[TranscriptionOptions], RanksSystems, Crosses):
    roles = (
        Role("listener"),
        Role("system"),
        Role("answer", blank=True),
        Role("truth"),
        *(Role(name, optional=True, blank=True) for name in ("sentence", "speaker", "stimulus")),
    )
    coding = Transcripts()
    options_type = TranscriptionOptions
    quoting = ("substitutions", "transcripts")

    def check(self) -> None:
        for _, cells in self.answers[["truth", "answer"]].items():
            if (long := cells.str.len() > MOST_CHARACTERS).any():
                cause = f"the text has over {MOST_CHARACTERS:,} characters. Split the clip."
                raise self.origin.error(cells[long], cause)
        if (wordless := self.texts["said"] == "").any():
            raise self.origin.error(self.answers["truth"][wordless], "{} has no words. Correct it.")
        if (systems := self.answers["system"].nunique()) > MOST_SYSTEMS:
            raise InputError(
                f"{self.origin.name}: there are {systems:,} systems, and rates are given for at "
                f"most {MOST_SYSTEMS}. Name a column that groups the clips."
            )

    @cached_property
    def texts(self) -> pd.DataFrame:
        normalizer, cells = Normalizer(self.options.spellings), self.answers[["truth", "answer"]]
        plain = {text: " ".join(normalizer.words(text)) for text in set(cells.to_numpy().ravel())}
        return pd.DataFrame(
            {"said": cells["truth"].map(plain), "heard": cells["answer"].map(plain)}
        )

    @cached_property
    def word_errors(self) -> pd.DataFrame:
        return scoring.word_errors(self.texts)

    @cached_property
    def character_errors(self) -> pd.DataFrame:
        return scoring.character_errors(self.texts)

    @cached_property
    def _design(self) -> pd.DataFrame:
        """Where sentences are not named, their texts tell them apart."""
        roles = self.answers.filter(["listener", "system", "sentence", "speaker", "stimulus"])
        return roles if self.has("sentence") else roles.assign(sentence=self.texts["said"])

    @cached_property
    def model(self) -> MixedModel:
        return fit_for(self._shares(self.word_errors), self.speakers)

    def percent_right(self) -> "pd.Series[float]":
        """Of a transcript's words. However many are inserted, it stays at 0 or above."""
        return 100 * (1 - self.word_errors["errors"] / self.word_errors["length"]).clip(lower=0)

    def main_model(self) -> MainModel:
        return MainModel(WORDS, self.model, self._design)

    def _shares(self, counts: pd.DataFrame) -> pd.DataFrame:
        return self._design.assign(answer=scoring.shares(self.answers["system"], counts))

    @table
    def scores(self) -> pd.DataFrame:
        rows = scoring.rates(self.model, self.answers["system"], self.word_errors)
        return rows.rename(columns={"length": "words"})

    @table
    def character_scores(self) -> pd.DataFrame:
        model = fit_for(self._shares(self.character_errors), self.speakers)
        rows = scoring.rates(model, self.answers["system"], self.character_errors)
        return rows.rename(columns={"length": "characters"})

    @table
    def comparisons(self) -> pd.DataFrame:
        return self._compared(self.model)

    def _compared(self, model: MixedModel) -> pd.DataFrame:
        scale = scoring.rate_scale(self.word_errors)
        return comparisons(model, scale=scale, looks=self.options.looks)

    @property
    def gap(self) -> Gap:
        clause = "The word error rate of {first} was {size} {way} than that of {second}"
        return Gap(clause, WORDS.lower(), times=100)

    def compared_values(self) -> "pd.Series[float]":
        systems = self.answers["system"]
        return scoring.shares(systems, self.word_errors).set_axis(systems)

    def tested_pairs(self, names: Collection[str]) -> pd.DataFrame:
        return self.comparisons

    @property
    def holds_for_new_voices(self) -> bool:
        return for_new_voices(self.model)

    def merits(self) -> "pd.Series[float]":
        return merits(self.model, "lowest")

    def wins(self) -> pd.DataFrame:
        return significant(self.comparisons, -self.comparisons["difference"])

    @table
    def substitutions(self) -> pd.DataFrame:
        return scoring.substitutions(self.texts)

    @table
    def transcripts(self) -> pd.DataFrame:
        counts = self.word_errors.rename(columns={"length": "words"})
        about = self.answers.filter(["listener", "system", "stimulus"])
        return pd.concat([about, self.texts, counts], axis=1).reset_index(drop=True)

    def findings(self) -> Iterator[str]:
        standings = Standings(self.model, self.contenders, "lowest", self.options.looks)
        scale = scoring.rate_scale(self.word_errors)
        yield standings.extremes(WORDS.lower(), scale, lambda rate: f"{abs(rate):.1%}")
        if not self.options.planned:
            yield from standings.differences(self._compared, self.comparisons, self.gap)
        yield from cautions(self.model)

    def methods(self) -> Iterator[str]:
        yield NORMALIZATION
        if spellings := self.options.spellings:
            same = (" = ".join([word, *others]) for word, others in spellings.items())
            yield f"These spellings counted as the same: {joined(same, 20)}."
        yield (
            "A system's error rate is its substitutions, deletions and insertions, aligned by "
            "jiwer, over all its true words, or characters and spaces."
        )
        yield from model_methods(self.model, self.comparisons)
        yield from self.standing_methods()
        if self.model.has_uncertainty:
            yield "Near a rate of 0, intervals were extended upward by Wilson's method."

    def sections(self) -> Iterator[Section]:
        scores, kinds = self.scores, list(scoring.KINDS.values())
        draw = partial(draw_scores, scores=scores.set_index("system"), label=WORDS)
        caption = f"{WORDS} by system, with 95% intervals."
        if ((scores["mean"] - scores["adjusted_mean"]).abs() > 0.0005).any():
            kinds.insert(0, "adjusted_mean")
            caption += " The order allows for who heard each system, and on what, as the tests do."
        yield Section(
            "Error rates",
            [
                *map(Note, cautions(self.model)),
                Figure("scores", caption, draw, height_for(len(scores))),
                TableBlock(
                    self.with_ranks(scores[[*SHOWN, *kinds]]),
                    f"{WORDS}, and the errors' counts.",
                    "scores",
                ),
                TableBlock(self.character_scores[SHOWN], f"{CHARACTERS}.", "character_scores"),
            ],
        )
        if len(self.comparisons):
            caption = (
                "The first system's word error rate minus the second's. Each interval is for its "
                "pair alone; p is corrected for the number of pairs."
            )
            pairs = TableBlock(self.comparisons[PAIR_COLUMNS], caption, "comparisons", MOST_ROWS)
            yield Section("Differences between systems", [pairs])
        if len(self.substitutions):
            caption = (
                "The commonest substitutions. Where one is only another spelling, add it to the "
                "option spellings."
            )
            yield Section(
                "Misheard words", [TableBlock(self.substitutions, caption, "substitutions", 20)]
            )

    def headlines(self) -> Iterator[Headline]:
        rows = headline_rows(self.scores, "system", "mean", times=100)
        merit = self.contending_merits()
        yield Headline(f"{WORDS} (%)", rows, merit=merit, pairs=self.comparisons)

    def measures(self) -> dict[str, pd.DataFrame]:
        names = {"system": "name", "mean": "estimate"}
        return {
            label: rows.rename(columns=names)[["name", "n", "estimate", "se", "df"]]
            for label, rows in [(WORDS, self.scores), (CHARACTERS, self.character_scores)]
        }

    def describe(self, measure: str) -> Measure:
        return Measure(f"the {measure.lower()}", "system", "of {}", averaged=True, whole=1)

    def observations(self) -> dict[str, pd.DataFrame]:
        """The values whose means are the measures, so that `compare` can pair them."""
        names = {"system": "name", "answer": "value"}
        return {
            label: self._shares(counts).rename(columns=names)
            for label, counts in [(WORDS, self.word_errors), (CHARACTERS, self.character_errors)]
        }

    def two_way(self, values: "pd.Series[str]") -> TwoWay:
        rows, errors = self._design.assign(value=values), self.word_errors
        rows["answer"] = scoring.shares(cell_numbers(rows), errors)
        scale = scoring.rate_scale(errors)
        return ModeledTwoWay.of(rows, self.speakers, WORDS, self.gap, scale)

    def estimates(self) -> "pd.Series[float]":
        totals = self.word_errors.groupby(self.answers["system"]).sum()
        return (totals["errors"] / totals["length"]).rename(WORDS)

    def on(self, answers: pd.DataFrame) -> "Transcription":
        """Its answers are among these, so they need not be aligned again."""
        other = super().on(answers)
        other.texts = self.texts.loc[answers.index]
        other.word_errors = self.word_errors.loc[answers.index]
        return other
