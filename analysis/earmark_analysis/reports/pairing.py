"""Two analyses set side by side, with what they share: people, sentences and speakers."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from earmark_analysis.paradigms.base import Analysis
from earmark_analysis.paradigms.measure import OVERALL
from earmark_analysis.paradigms.speakers import Speakers, are_random
from earmark_analysis.reports.gaps import Gap, VoiceCounts
from earmark_analysis.reports.observations import Observations, Pairable
from earmark_analysis.reports.same_people import followed_up, shared_people
from earmark_analysis.statistics.looks import strictest

Sides = tuple[Analysis[Any], Analysis[Any]]
#: An analysis knows what its design holds fixed, such as four speakers of each accent. Where that
#: makes its own errors this many times smaller, it is worth more than pairing.
MOST_LOST = 1.5
#: Where a few voices happen to agree, Satterthwaite's rule gives a test the listeners' degrees of
#: freedom. Unchecked, that doubles the false alarms with two voices a side.
MOST_DF_A_VOICE = 2
FIGURES = ["name", "n", "estimate", "se", "df"]


def measure_rows(analysis: Analysis[Any]) -> pd.DataFrame:
    """A row for each measure and name."""
    frames = [rows[FIGURES].assign(measure=label) for label, rows in analysis.measures().items()]
    rows = pd.concat(frames) if frames else pd.DataFrame(columns=[*FIGURES, "measure"])
    return rows.dropna(subset="estimate")


def without_overall(rows: pd.DataFrame) -> pd.DataFrame:
    """A total is made of the other rows, and would count them twice."""
    return rows[rows["name"] != OVERALL] if len(rows) > 1 else rows


class Pairing:
    def __init__(self, sides: Sides, paired: bool | None) -> None:
        self.given, self.paired = sides, paired
        kept = followed_up(sides[0].answers, sides[1].answers, paired)
        one, other = (
            side if len(rows) == len(side.answers) else side.on(rows)
            for side, rows in zip(sides, kept, strict=True)
        )
        self.sides = (one, other)
        self.chosen = sides[0].options.speakers or sides[1].options.speakers
        self.looks = strictest(*(side.options.looks for side in sides))
        self.people = shared_people(sides[0].answers, sides[1].answers, paired)

    def taking(self, speakers: Speakers) -> "Pairing":
        """The same, whatever the options and the default say of speakers."""
        other = Pairing(self.given, self.paired)
        other.chosen, other.observed, other.voices = speakers, self.observed, self.voices
        return other

    @property
    def left_out(self) -> list[set[str]]:
        """For each side, the listeners who are not compared, since they missed the other."""
        return [
            set() if side is given else {*given.answers["listener"]} - {*side.answers["listener"]}
            for given, side in zip(self.given, self.sides, strict=True)
        ]

    @property
    def shares_numbers(self) -> bool:
        """Whether nobody was paired only because running numbers are not trusted."""
        if self.paired is not None or any(self.people):
            return False
        return any(shared_people(self.sides[0].answers, self.sides[1].answers, paired=True))

    @cached_property
    def observed(self) -> dict[str, Observations]:
        """By measure."""
        one, other = (s.observations() if isinstance(s, Pairable) else {} for s in self.sides)
        return {
            label: Observations.of([one[label], other[label]], self.people)
            for label in one
            if label in other
        }

    @cached_property
    def voices(self) -> VoiceCounts:
        """A system that is not compared brings none."""
        observed = [list(own.speakers()) for own in self.observed.values()]
        cells = (
            [cell for sides in observed for cell in sides[side]]
            or map(str, analysis.answers.get("speaker", pd.Series()).dropna().unique())
            for side, analysis in enumerate(self.sides)
        )
        return VoiceCounts.of(*cells)

    @property
    def random_speakers(self) -> bool:
        """Other voices are a source of differences, however few they are."""
        default: Speakers | None = "random" if self.voices.differ else None
        return are_random(self.chosen or default, self.voices.together)

    def holds_for_new_voices(self, measure: str) -> bool:
        """Rows that are each about one voice, or one pair of voices, say nothing of others."""
        if not self.random_speakers or measure not in self.observed:
            return self.random_speakers
        rows = self.observed[measure].by_name.values()
        return any("speaker" in own.sampled(random_speakers=True) for own in rows)

    @cached_property
    def measures(self) -> list[pd.DataFrame]:
        """Each side's own, with speakers taken alike on both."""
        speakers = self.chosen
        if self.voices.together:
            speakers = "random" if self.random_speakers else "fixed"
        return [measure_rows(_taking(speakers, side)) for side in self.sides]

    @cached_property
    def shared(self) -> pd.DataFrame:
        """A `Gap` for each measure and name."""
        one, other = self.measures
        rows = one.merge(other, on=["measure", "name"], suffixes=("_first", "_second"))
        errors, dfs = (rows[[f"{c}_first", f"{c}_second"]].to_numpy(float).T for c in ("se", "df"))
        variance = (errors**2).sum(axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):  # Both df may be infinite.
            df = variance**2 / (errors**4 / dfs).sum(axis=0)
        se = np.sqrt(np.where(variance > 0, variance, np.nan))
        own = ["measure", "name", "n_first", "n_second", "estimate_first", "estimate_second"]
        welch = rows[own].assign(se=se, df=df).itertuples(index=False)
        gaps = (self._allowing_for_both(Gap(*row)) for row in welch)
        return pd.DataFrame([gap for gap in gaps if gap], columns=Gap._fields)

    def _allowing_for_both(self, gap: Gap) -> Gap | None:
        """Welch's test, bettered by what the sides share. None if their trials are all unlike."""
        rows = self.observed.get(gap.measure)
        rows = rows.by_name.get(str(gap.name)) if rows else None
        new_voices = self.voices.differ and self.random_speakers
        voices = VoiceCounts.of(*rows.speakers()) if rows and new_voices else self.voices
        own_errors_fit = rows is None or rows.has_one_mix
        if rows and "stratum" in rows.codes:
            if not (rows := rows.matched).sizes.all():
                return None
            gap = Gap.of(gap.measure, gap.name, rows)._replace(se=gap.se, df=gap.df)
        if new_voices and voices.differ:
            if min(voices.first, voices.second) == 1:
                return gap._replace(se=np.nan, lone_voice=True)
            most = MOST_DF_A_VOICE * (voices.first + voices.second - 2)
            gap = gap._replace(df=np.minimum(gap.df, most))
        if rows is None or (new_voices and not voices.together):
            return gap
        roles = rows.sampled(self.random_speakers)
        if min(map(rows.fewest, roles), default=0) < 2:
            return gap
        if rows.common(roles) or not own_errors_fit:
            se, df, common = rows.error(roles)
            if se <= (MOST_LOST * gap.se if own_errors_fit else np.inf):
                return gap._replace(se=se, df=df, common=common)
        return gap

    @property
    def unlike(self) -> list[str]:
        """Names that both sides have, with no kind of trial in common."""
        mixed = (own for own in self.observed.values() if "stratum" in own.codes)
        named = (item for own in mixed for item in own.by_name.items())
        return [name for name, rows in named if not rows.matched.sizes.all()]

    @cached_property
    def overall(self) -> pd.DataFrame:
        """A `Gap` for each measure that has an average over its rows, or one row for them all."""
        groups = self.shared.groupby("measure", sort=False)
        gaps = (self._average(str(measure), rows) for measure, rows in groups)
        return pd.DataFrame([gap for gap in gaps if gap], columns=Gap._fields)

    def _average(self, measure: str, rows: pd.DataFrame) -> Gap | None:
        observed, parts = self.observed.get(measure), without_overall(rows)
        if len(rows) == 1 or observed is None or not self.sides[0].describe(measure).averaged:
            whole = rows if len(rows) == 1 else rows[rows["name"] == OVERALL]
            return Gap(*whole.iloc[0]) if len(whole) else None
        names = parts["name"].astype(str)
        heard = [observed.by_name[name].matched.fewest("listener") > 1 for name in names]
        testable = ~parts["lone_voice"] & np.array(heard)
        if len(parts) == 1 or testable.sum() == 1:
            return Gap(*parts.iloc[int(testable.argmax())])
        names = names[testable] if testable.any() else names
        own = observed.among(names.tolist()).matched
        gap = Gap.of(measure, OVERALL, own)._replace(averaged=len(names))
        if not testable.any():
            return gap
        se, df, common = own.error(own.sampled(self.random_speakers))
        return gap._replace(se=se, df=df, common=common)


def _taking(speakers: Speakers | None, analysis: Analysis[Any]) -> Analysis[Any]:
    if speakers == analysis.options.speakers:
        return analysis
    options = analysis.options.model_copy(update={"speakers": speakers})
    return type(analysis)(analysis.answers, options, analysis.part, analysis.origin)
