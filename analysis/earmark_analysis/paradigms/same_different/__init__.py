"""Two clips in turn: the same, or different? Discrimination needs a truth; similarity does not."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from typing import Annotated, Self

import pandas as pd
from pydantic import BeforeValidator

from earmark_analysis.answers.codings import Choices
from earmark_analysis.answers.roles import Role
from earmark_analysis.document.blocks import Note, Section
from earmark_analysis.document.wording import joined
from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.paradigms.base import Analysis, Topic
from earmark_analysis.paradigms.comparing import Compares, ComparingOptions, Gap, accuracy_gap
from earmark_analysis.paradigms.headline import Headline
from earmark_analysis.paradigms.measure import Measure, percent_correct
from earmark_analysis.paradigms.options import Names
from earmark_analysis.paradigms.plannable import Plannable
from earmark_analysis.paradigms.same_different.discrimination import MEASURE, Discrimination
from earmark_analysis.paradigms.same_different.groups import Groups
from earmark_analysis.paradigms.same_different.power import TYPICAL, discrimination_forecast
from earmark_analysis.paradigms.same_different.sample import OVERALL, Sample
from earmark_analysis.paradigms.same_different.similarity import Similarity
from earmark_analysis.paradigms.same_different.similarity_map import SimilarityMap, read_kinds
from earmark_analysis.paradigms.same_different.speakers import Speakers
from earmark_analysis.paradigms.same_different.two_way import RatesTwoWay
from earmark_analysis.paradigms.speakers import count_voices
from earmark_analysis.paradigms.two_way import Crosses, TwoWay
from earmark_analysis.scoring.planned_pairs import read_pair
from earmark_analysis.statistics.pair_rates import SENTENCES, SPEAKERS
from earmark_analysis.statistics.power.forecast import Forecast

ANSWERS = ("same", "different")


class SameDifferentOptions(ComparingOptions):
    #: Should the conditions A/B and B/A count as one?
    merge_mirrors: bool = False
    #: To which voices is every other compared? By default, to one that is in every pair.
    target: Names = ()
    #: Which attribute colors the map? A file of answers needs a column of it for each of the two
    #: clips.
    color: str = ""
    #: Which names share a color on the map? Give each kind, and then its names. The option color
    #: is then only the legend's title.
    kinds: Annotated[dict[str, tuple[str, ...]], BeforeValidator(read_kinds)] = {}
    #: Which points of the map should be joined with dotted lines?
    join: Names = ()


class SameDifferent(Analysis[SameDifferentOptions], Plannable, Compares, Crosses):
    roles = (
        Role("listener"),
        Role("first"),
        Role("second"),
        Role("answer", choices=ANSWERS),
        Role("truth", optional=True, blank=True, choices=ANSWERS),
        Role("condition", optional=True, blank=True),
        Role("confidence", optional=True, blank=True, number=True),
        *(Role(name, optional=True, blank=True) for name in (*SPEAKERS, *SENTENCES)),
    )
    coding = Choices(words={"same": (), "different": ("diff",)})
    options_type = SameDifferentOptions
    typical = TYPICAL

    def check(self) -> None:
        # A study from a paper's template may lack the paper's names, and keeps its results.
        for option, name in () if self.part.question else self._unknown_names():
            known = self.similarity.compared[0].tolist()
            raise InputError(
                f"Option '{option}': no pair holds '{name}'. {suggestion(name, known)}"
            )
        self._shades()
        if self.has("condition") and (taken := self.answers["condition"].isin([OVERALL])).any():
            cause = "{} is the name of the row for all conditions together. Rename it."
            raise self.origin.error(self.answers["condition"][taken], cause)

    def _unknown_names(self) -> Iterator[tuple[str, str]]:
        names = {*self.answers["first"].unique(), *self.answers["second"].unique()}
        for option, chosen in {"target": self.options.target, "join": self.options.join}.items():
            yield from ((option, name) for name in chosen if name not in names)

    @cached_property
    def trials(self) -> pd.DataFrame:
        trials = self.answers.assign(said_same=self.answers["answer"].isin(["same"]))
        if self.has("condition") and self.options.merge_mirrors:
            conditions = trials["condition"]
            trials["condition"] = conditions.map({c: _unordered(c) for c in conditions.unique()})
        return trials

    @cached_property
    def discrimination(self) -> Discrimination | None:
        if not self.has("truth") or not (known := self.trials["truth"].isin(ANSWERS)).any():
            return None
        trials = self.trials[known]
        trials = trials.assign(is_same=trials["truth"].isin(["same"]))
        # Names that decide the truth of every trial are voices. Other names are systems.
        decide = known.all() and trials["first"].eq(trials["second"]).eq(trials["is_same"]).all()
        sample = Sample.of(trials, self.options, names_are_voices=bool(decide))
        merged, planned = self.options.merge_mirrors, bool(self.options.planned)
        return Discrimination(sample, int((~known).sum()), merged, planned=planned)

    def percent_right(self) -> "pd.Series[float] | None":
        if not self.has("truth"):
            return None
        known = self.answers[self.answers["truth"].isin(ANSWERS)]
        return 100.0 * (known["answer"] == known["truth"])

    @cached_property
    def similarity(self) -> Similarity:
        return Similarity(Sample.of(self.trials, self.options), self.options.target)

    @cached_property
    def _topics(self) -> list[Topic]:
        mapped = SimilarityMap(self.similarity, self._shades(), self.options.join)
        if self.discrimination is None:
            return [self.similarity, mapped]
        speakers = Speakers(self.discrimination.sample, self.other_parts)
        return [self.discrimination, speakers, self.similarity, mapped]

    @cached_property
    def _compared(self) -> Discrimination | Similarity:
        """Conditions by their accuracy, unless the plan names voices that met one target."""
        known = self.discrimination
        conditions = {*known.compared_values().index.unique()} if known else set()
        partners = {*self.similarity.compared_values().index.unique()}
        named = {name for text in self.options.planned for name in read_pair(text, conditions)}
        by_target = partners and (not conditions or len(named & partners) > len(named & conditions))
        return self.similarity if by_target or known is None else known

    @property
    def gap(self) -> Gap:
        if self._compared is self.discrimination or not (target := self.similarity.target):
            return accuracy_gap("condition")
        target = target.replace("{", "{{").replace("}", "}}")
        clause = f"{{first}} was called the same as {target} {{size}} {{way}} often than {{second}}"
        return Gap(clause, "percent “same”", "voice or system", ways=("more", "less"))

    def compared_values(self) -> "pd.Series[float]":
        return self._compared.compared_values()

    def tested_pairs(self, names: Collection[str]) -> pd.DataFrame:
        return self._compared.tested_pairs(names)

    @property
    def holds_for_new_voices(self) -> bool:
        return self._compared.sample.random

    def voices_of(self, names: Collection[str]) -> int:
        compared = self._compared
        if not names:
            return 0
        named = next(compared.values())[1]["name"]
        return count_voices(compared.sample.trials.loc[named.index[named.isin(names)]], SPEAKERS)

    def _shades(self) -> "pd.Series[str] | None":
        """Each name's value of the attribute that colors the map."""
        if kinds := self.options.kinds:
            named = {name: kind for kind, names in kinds.items() for name in names}
            return pd.Series(named, name=self.options.color, dtype=str)
        if not (attribute := self.options.color):
            return None
        sides = [
            self.column(f"{side}_{attribute}").set_axis(self.answers[side])
            for side in ("first", "second")
        ]
        values = pd.concat(sides).groupby(level=0)
        shades: pd.Series[str] = values.first().where(values.nunique() == 1, "several")
        return shades.rename(attribute)

    def tables(self) -> dict[str, Callable[[], pd.DataFrame | None]]:
        return {name: make for topic in self._topics for name, make in topic.tables().items()}

    def findings(self) -> Iterator[str]:
        return (sentence for topic in self._topics for sentence in topic.findings())

    def methods(self) -> Iterator[str]:
        return (sentence for topic in self._topics for sentence in topic.methods())

    def sections(self) -> Iterator[Section]:
        if unknown := [f"“{name}” in {option}" for option, name in self._unknown_names()]:
            told = f"The options name what no pair here holds: {joined(unknown)}."
            yield Section("Options without effect", [Note(told)])
        yield from (section for topic in self._topics for section in topic.sections())

    def _measured(self) -> list[Discrimination | Similarity]:
        """Percent correct leads, unless only a few anchor pairs have a truth."""
        if (known := self.discrimination) is None:
            return [self.similarity]
        leads = len(known.sample.trials) >= known.without_truth
        return [known, self.similarity] if leads else [self.similarity, known]

    def headlines(self) -> Iterator[Headline]:
        return self._measured()[0].headlines()

    def measures(self) -> dict[str, pd.DataFrame]:
        return dict(measure for topic in self._measured() for measure in topic.measures())

    def describe(self, measure: str) -> Measure:
        if measure == MEASURE:
            return percent_correct(of="in the condition {}")
        target = measure.partition(" as ")[2]
        subject = "the share of “same” answers" + f" beside {target}" * bool(target)
        return Measure(subject, "partner" if target else "pair", averaged=True, whole=100)

    def observations(self) -> dict[str, pd.DataFrame]:
        """The values whose means are the measures, so that `compare` can pair them."""
        return {
            label: topic.sample.observations(values)
            for topic in self._measured()
            for label, values in topic.values()
        }

    def two_way(self, values: "pd.Series[str]") -> TwoWay:
        measured, gap = self._compared, self.gap
        label, rows = next(measured.values())
        if (named := rows["name"] != OVERALL).any():
            rows = rows[named]
        if measured is self.similarity and not self.similarity.target:
            clause = "{first} was called the same {size} {way} often than {second}"
            gap = Gap(clause, label[0].lower() + label[1:], "pair", ways=("more", "less"))
        rows = pd.DataFrame({"system": rows["name"], "answer": rows["value"]}).assign(value=values)
        return RatesTwoWay.of(rows, measured.sample, label, gap)

    def estimates(self) -> "pd.Series[float]":
        label, values = next(self._measured()[0].values())
        return values.groupby("name")["value"].mean().rename(label)

    def forecast(self, difference: float) -> Forecast:
        if self.discrimination is None:
            raise InputError(
                "no trial has a `truth`, and without one the report tests nothing. Add that column."
            )
        if self.options.planned and self._compared is not self.discrimination:
            raise InputError(
                "power is planned for comparisons of conditions, and not yet for those of "
                "similarity to a target. Leave the option 'planned' out."
            )
        return discrimination_forecast(self.discrimination.sample, difference)

    @classmethod
    def across_groups(cls, groups: Mapping[str, Self]) -> Topic | None:
        known = {name: one.discrimination for name, one in groups.items() if one.discrimination}
        return Groups(known) if len(known) > 1 else None


def _unordered(condition: str) -> str:
    """
    >>> _unordered("Man/Eng"), _unordered("Eng/Man"), _unordered("quiet")
    ('Eng/Man', 'Eng/Man', 'quiet')
    """
    sides = condition.split("/")
    return "/".join(sorted(sides)) if len(sides) == 2 else condition


ANALYSIS = SameDifferent
