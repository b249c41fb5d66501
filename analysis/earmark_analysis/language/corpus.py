"""Labeled recordings, and the checks that keep a test from rewarding memory for voices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from earmark_analysis.errors import InputError, listing
from earmark_analysis.language.decodings import Segment, Survey
from earmark_analysis.language.speech import TELEPHONE, WIDEBAND
from earmark_analysis.tables.stimuli import Clip, Stimuli

AVERAGE = "average"
JOINER = "+"
ONLY_TYPE = "speech"
#: Every combination of types is trained, which makes 31 at this limit.
MOST_TYPES = 5
MOST_LANGUAGES = 150
_VOICE = "the machine could learn the voice instead"


@dataclass(frozen=True)
class Corpus:
    source: str
    #: The attribute that holds the classes. Whatever it is, the code calls them languages.
    label: str
    clips: Sequence[Clip]
    #: For each clip: file, language, speaker, speech_type, split. What the table lacks is empty.
    rows: pd.DataFrame

    @property
    def has_split(self) -> bool:
        return bool(self.rows["split"].ne("").any())

    @property
    def is_labeled(self) -> bool:
        return bool(self.rows["language"].ne("").any())

    @property
    def training(self) -> Self:
        kept = self.rows[self.rows["split"] != "test"]
        clips = [self.clips[row] for row in kept.index]
        return replace(self, clips=clips, rows=kept.reset_index(drop=True))

    def describe(self, segments: Sequence[Segment]) -> pd.DataFrame:
        """For each segment: its recording's row, which `piece` of it this is, and the `segment`."""
        rows = self.rows.iloc[[segment.recording for segment in segments]].reset_index(drop=True)
        return rows.assign(
            piece=rows.groupby("file").cumcount() + 1,
            seconds=[segment.seconds for segment in segments],
            is_remainder=[segment.is_remainder for segment in segments],
            segment=pd.Series(segments, dtype=object),
        )

    def common_bandwidth(self, surveys: Sequence[Survey]) -> int:
        """Telephone bandwidth if most clips of any language and type have no more.

        Without labels, any one clip may be all there is of its language.
        """
        is_narrow = pd.Series([survey.bandwidth == TELEPHONE for survey in surveys])
        kinds = ("language", "speech_type", "split") if self.is_labeled else ("file",)
        shares = is_narrow.groupby([self.rows[kind] for kind in kinds])
        return TELEPHONE if shares.mean().max() >= 0.5 else WIDEBAND

    def refuse_copies(self, surveys: Sequence[Survey]) -> None:
        firsts: dict[str, Clip] = {}
        for clip, survey in zip(self.clips, surveys, strict=True):
            first = firsts.setdefault(survey.digest, clip)
            if first.get("speaker") != clip.get("speaker"):
                raise InputError(
                    f"{clip.place}: '{clip.file}' is the same sound as '{first.file}', under "
                    "another speaker, so it could be both trained on and tested. Leave one out."
                )


def read_corpus(stimuli: Stimuli, label: str) -> Corpus:
    """Speakers are needed wherever there are labels. A column that is used has no empty cell."""
    attributes = {"language": label} | {n: n for n in ("speaker", "speech_type", "split")}
    rows = pd.DataFrame({"file": [clip.file for clip in stimuli.clips]})
    for name, attribute in attributes.items():
        rows[name] = [clip.get(attribute) for clip in stimuli.clips]
    if rows["language"].ne("").any():
        stimuli.require("speaker")
        for name, attribute in attributes.items():
            if name == "speaker" or rows[name].ne("").any():
                _refuse(stimuli, rows[name] == "", f"'{attribute}' is empty. Fill it in.")
    rows["split"] = rows["split"].str.lower()
    rows["speech_type"] = rows["speech_type"].replace("", ONLY_TYPE)
    _refuse(stimuli, rows["language"] == AVERAGE, f"'{AVERAGE}' names a result row. Rename it.")
    return Corpus(stimuli.source, label, stimuli.clips, rows)


def read_training_corpus(stimuli: Stimuli, label: str) -> Corpus:
    stimuli.require(label)
    corpus = read_corpus(stimuli, label)
    rows, trained = corpus.rows, corpus.training.rows
    joins = rows["speech_type"].str.contains(JOINER, regex=False)
    _refuse(stimuli, joins, f"'{JOINER}' joins speech types in the results. Rename this one.")
    if corpus.has_split:
        _check_split(stimuli, rows)
    if (types := rows["speech_type"].nunique()) > MOST_TYPES:
        raise InputError(
            f"{corpus.source}: there are {types} speech types, and every combination of them is "
            f"trained. Merge them into at most {MOST_TYPES}."
        )
    if not 2 <= (known := trained["language"].nunique()) <= MOST_LANGUAGES:
        raise InputError(
            f"{corpus.source}: training needs 2 to {MOST_LANGUAGES} values of '{label}', "
            f"and has {known}. Change the recordings, or name another attribute."
        )
    voices = rows.groupby("language")["speaker"].nunique()[trained["language"].unique()]
    if len(alone := voices.index[voices < 2]):
        raise InputError(
            f"{corpus.source}: under '{label}', these have a single speaker: {listing(alone)}. "
            f"Training and test would share that speaker, and {_VOICE}. "
            "Add speakers, or leave these out."
        )
    return corpus


def _check_split(stimuli: Stimuli, rows: pd.DataFrame) -> None:
    _refuse(stimuli, ~rows["split"].isin(["train", "test"]), "'split' must be train or test.")
    if rows["split"].nunique() < 2:
        raise InputError(
            f"{stimuli.source}: every row's split is {rows['split'][0]}. Mark some speakers train "
            "and others test, or delete the column to cross-validate by speaker."
        )
    sides = rows.groupby("speaker")["split"]
    shared = sides.transform("first") != rows["split"]
    _refuse(
        stimuli,
        shared,
        f"train and test share speakers ({listing(rows['speaker'][shared].unique())}), so "
        f"{_VOICE}. Put each speaker on one side, or delete 'split' to cross-validate by speaker.",
    )


def _refuse(stimuli: Stimuli, faulty: "pd.Series[bool]", fault: str) -> None:
    if faulty.any():
        raise InputError(f"{stimuli.clips[int(faulty.argmax())].place}: {fault}")
