"""What a part may do beyond the usual. A paradigm lists those that it has among its bases."""

from collections.abc import Mapping, Sequence
from typing import Any

from earmark_experiments.protocol.types.answers import Answer, ListenerFacts
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial

AnsweredTrials = Sequence[tuple[Trial, Answer]]


class DescribesListener:
    """Its answers are about the listener, and become their attributes."""

    def listener_attributes(self) -> list[str]:
        raise NotImplementedError

    def meanings(self) -> dict[str, str]:
        """What each of its attributes holds, for a codebook."""
        raise NotImplementedError

    def free_text(self) -> set[str]:
        """Those of its attributes that a listener typed, and that could tell who they are."""
        return set()

    def decides(self) -> bool:
        """Whether what follows depends on the answer, and so is not handed out before it."""
        raise NotImplementedError

    def facts(self, answer: Answer, secret: str) -> ListenerFacts:
        raise NotImplementedError

    def summary(self, listeners: Sequence[Mapping[str, str]]) -> list[dict[str, Any]]:
        """A table for the report, from listeners' attributes."""
        raise NotImplementedError


class MakesClips:
    """It makes sounds of its own for each step, which follow those of the trial's stimuli."""

    def made_clips(self) -> int:
        raise NotImplementedError

    def make_clip(self, slot: int, secret: str, rate: int, loudness: float) -> bytes:
        """FLAC. `secret` differs for each listener and step, and only the server knows it."""
        raise NotImplementedError


class MakesVersions:
    """It plays altered versions of stimuli. They are made once, as the study opens."""

    def versions(self, stimuli: Sequence[Stimulus]) -> list[tuple[Stimulus, str]]:
        """Each stimulus that it alters, with the version's name."""
        raise NotImplementedError

    def make_version(self, version: str, flac: bytes) -> bytes:
        raise NotImplementedError

    def played_versions(self, trial: Trial) -> list[str]:
        """Which version of each of the trial's stimuli is played: "" for the stimulus itself."""
        raise NotImplementedError


class DisguisesRepeat(MakesVersions):
    """A trial's last clip may repeat an earlier one, and its file must not tell which."""

    def could_repeat(self, trial: Trial) -> Sequence[Stimulus]:
        """The clips of which the last could be a version, or none if it is played as it is."""
        raise NotImplementedError


class RecordsTakes:
    """Its answers are sound."""

    def take_seconds(self) -> float:
        """The longest that a take may last."""
        raise NotImplementedError


class TakesText:
    """Its answers are typed, and so could tell who the listener is."""

    def masked(self, trial: Trial, answer: Answer) -> Answer:
        """With nothing left of the listener's own words."""
        raise NotImplementedError


class HasVariants:
    def variants(self) -> list[dict[str, Any]]:
        """Additions to `display`, of which each list gets one, and all equally often."""
        raise NotImplementedError


class HasExamples:
    def examples(self, stimuli: Sequence[Stimulus]) -> list[Stimulus]:
        """The clips on view at every trial, each under its `expected` label."""
        raise NotImplementedError


class HasOwnRules:
    """It has reasons of its own to exclude a listener, which are treated like failed checks."""

    def broken_rules(self, answered: AnsweredTrials) -> dict[str, str]:
        """What a listener who has just finished did wrong, by each rule's name."""
        raise NotImplementedError

    def broken_among(self, panel: Mapping[int, AnsweredTrials]) -> dict[int, dict[str, str]]:
        """The same by listener, for rules that need everyone's answers."""
        return {}


class DescribesTrials:
    def describe_trials(self, trials: Sequence[Trial], *, rules_exclude: bool) -> list[str]:
        """Methods sentences on the trials analyzed. `rules_exclude` is about `broken_rules`."""
        raise NotImplementedError


class ScoresClips:
    """The usual measures of how well one clip did do not fit it."""

    def clip_score(self, rows: Sequence[Mapping[str, Any]]) -> tuple[str, float]:
        """A measure's name, and the clip's score, of which higher is better."""
        raise NotImplementedError


class ScoresPairs:
    """Its answers favor one of two clips, so what they mean depends on which was played first."""

    def pair_score(
        self, names: tuple[str, str], answers: Sequence[tuple[Any, bool]]
    ) -> tuple[str, float]:
        """A measure's name, and how well the first of `names` did against the second.

        Each answer comes with whether the two were played the other way around.
        """
        raise NotImplementedError


class RanksConditions:
    """Its analysis gives each condition a score, so it can run in rounds."""

    def check_ranking(self) -> None:
        """Raise InputError if its settings give no one ranking."""

    def fixed_conditions(self, stimuli: Sequence[Stimulus]) -> set[str]:
        """Those that the analysis measures the others against. Every round plays them."""
        return set()

    def best_end(self, scale: str = "") -> str:
        """Whether the `highest` or the `lowest` score is best, on the scale of that name."""
        return "highest"
