"""Adds attributes to the clips of a study that has opened, such as scores computed afterwards.

The attributes that it opened with never change, so neither do its lists or its answers' meaning.
"""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from django.core.files.uploadedfile import UploadedFile

from earmark_analysis.document.wording import count, joined
from earmark_analysis.errors import InputError, listing
from earmark_analysis.paradigms import find_analysis
from earmark_experiments.apps.stimuli.layout import relative
from earmark_experiments.apps.stimuli.models import StoredStimulus
from earmark_experiments.apps.studies.locking import locked, require_unchanged
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.apps.studies.storage import copy_upload, scratch_folder
from earmark_experiments.protocol.paradigms.listening_keys import ROLES
from earmark_experiments.protocol.study.file_table import FileTable, is_audio, path_of
from earmark_experiments.protocol.study.stimuli_table import refuse_too_many
from earmark_experiments.protocol.types.stimulus import NOT_ATTRIBUTES
from earmark_experiments.services.datasets.rows import LEADING, RESERVED
from earmark_experiments.services.reports.status import request_report
from earmark_experiments.services.stimuli.tables import rows_by_file

MOST_ADDED = 100
MOST_NAMED = 30
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
#: What programs write where they could not compute a score.
_NO_SCORE = {"na", "n/a", "#n/a", "nan", "none", "null"}

#: The cells of one column that are not empty, by their clip's file.
Values = dict[str, str]


@dataclass
class Addition:
    """What came of a table."""

    added: list[str] = field(default_factory=list)
    #: Attributes from an earlier table, in which values were filled in or replaced.
    updated: list[str] = field(default_factory=list)
    #: Columns without a name, or without a value for any clip.
    ignored_columns: list[str] = field(default_factory=list)
    #: The `file` cells that name no clip.
    unmatched_rows: list[str] = field(default_factory=list)
    #: For each of the table's attributes, the clips that still have no value, if any.
    clips_without_value: dict[str, list[str]] = field(default_factory=dict)
    #: What may have been misread in the table.
    doubts: list[str] = field(default_factory=list)

    def summary(self) -> str:
        done = {"Added": self.added, "Updated": self.updated}
        sentences = [
            f"{verb} the attribute{'s' * (len(names) > 1)} {joined(names)}."
            for verb, names in done.items()
            if names
        ]
        return " ".join(sentences) or "The table holds nothing new, so nothing was changed."

    def warnings(self) -> Iterator[str]:
        yield from self.doubts
        if rows := self.unmatched_rows:
            named = listing(rows, MOST_NAMED)
            yield f"{count(len(rows), 'row names', 'rows name')} no clip of this study: {named}."
        lacking: dict[tuple[str, ...], list[str]] = {}
        for name, files in self.clips_without_value.items():
            lacking.setdefault(tuple(files), []).append(name)
        for clips, names in lacking.items():
            have = count(len(clips), "clip has", "clips have")
            yield f"{have} no value for {joined(names)}: {listing(clips, MOST_NAMED)}."
        if columns := self.ignored_columns:
            yield f"Columns without a name or without values were left out: {listing(columns)}."


def add_attributes(
    study: Study, upload: UploadedFile, by: str, *, replace: bool = False
) -> Addition:
    """Values from an earlier table give way only with `replace`. An empty cell changes nothing."""
    require_opened(study)
    with scratch_folder() as scratch:
        table = FileTable.read(copy_upload(upload, scratch))
    # Before taking the lock, for which listeners wait.
    clips = {clip.file: clip for clip in study.stimuli.all()}
    columns, unmatched = _columns(table, list(clips))
    addition = Addition(unmatched_rows=unmatched, doubts=table.warnings())
    known = {name.lower(): name for name in (*study.attributes, *NOT_ATTRIBUTES)}
    for column, values in columns.items():
        name = known.get(column, column)
        if column in known and name not in study.added_attributes:
            cure = "What a study opened with cannot change. Delete that column, or rename it."
            _refuse_differences(table, name, values, clips, cure)
        elif not values or (column not in known and re.fullmatch(r"column \d+", column)):
            addition.ignored_columns.append(column)
        else:
            values = _as_scores(values, table.decimal_comma)
            addition.doubts += _spoilt_scores(name, values)
            if column in known and not replace:
                cure = "Choose to replace earlier values, or rename the column to keep both."
                _refuse_differences(table, name, values, clips, cure, may_fill=True)
            _fill(name, values, list(clips.values()), addition)
    if addition.added or addition.updated:
        _check_names(study, table, addition.added)
        _store(study, list(clips.values()), addition, by)
    return addition


def require_opened(study: Study) -> None:
    if study.state == Study.State.DRAFT:
        raise InputError(
            f"'{study.slug}' is still a draft, so any of its attributes can change. "
            "Give it the table where you correct them."
        )


def _columns(table: FileTable, files: Sequence[str]) -> tuple[dict[str, Values], list[str]]:
    """Each column's values, and the rows that name no clip."""
    table.require_column()
    if is_audio(table.column):
        raise InputError(
            f"{table.name} has no header, as its first row names a clip. Put a row above it that "
            "names the columns, as in 'file,utmos'."
        )
    refuse_too_many(len(table.rows))
    rows, absent = rows_by_file(table, files)
    if not rows:
        # Scores are often computed on another machine, where the clips lie under other folders.
        whole = _by_short_name(files)
        rows, absent = rows_by_file(table, list(whole))
        rows = {whole[name]: row for name, row in rows.items()}
    unmatched = [row["file"] for row in absent]
    if not rows:
        raise InputError(
            f"{table.name}: no row names a clip of this study. It names "
            f"{listing(unmatched, 3) or 'nothing'}, and the clips are called "
            f"{listing(map(relative, files), 3)}. Write the names as the study has them."
        )
    columns = {
        name: {f: unicodedata.normalize("NFC", row[name]) for f, row in rows.items() if row[name]}
        for name in table.columns
        if name != table.column
    }
    return columns, unmatched


def _by_short_name(files: Sequence[str]) -> dict[str, str]:
    """Without the folders that all share. A clip's own folder stays, as it may name its system."""
    paths = {file: path_of(file) for file in files}
    shared = len(path_of(posixpath.commonpath(["/".join(path[:-2]) for path in paths.values()])))
    return {"/".join(path[shared:]): file for file, path in paths.items()}


def _as_scores(values: Values, decimal_comma: bool) -> Values:
    """A column of numbers as an export must hold it to be correlated. Any other stays as typed."""
    scores = {file: value for file, value in values.items() if value.lower() not in _NO_SCORE}
    if not scores or not all(map(_NUMBER.fullmatch, scores.values())):
        return values
    return {f: value.replace(",", ".") for f, value in scores.items()} if decimal_comma else scores


def _spoilt_scores(name: str, values: Values) -> list[str]:
    """A warning, if a column of mostly decimals has a cell such as 'error', 'tensor(3.4)' or -1."""
    from earmark_analysis.answers.codes import codes_apart
    from earmark_analysis.answers.numbers import numbers_in

    cells = [value for value in values.values() if value.lower() not in _NO_SCORE]
    if 2 * sum(bool(re.search(r"\d[.,]\d", cell)) for cell in cells) <= len(cells):
        return []
    if not (text := next((cell for cell in cells if not _NUMBER.fullmatch(cell)), None)):
        return [
            f"In {name}, {code:g} is set apart from the other scores, and counts as one. If it "
            "means that there is none, empty those cells and send the column under a new name."
            for code in codes_apart(numbers_in(cells).tolist())
        ]
    return [
        f"{name} cannot be correlated with ratings, as '{text}' is not a number. If it holds "
        "scores, correct the table and send it again, replacing earlier values."
    ]


def _refuse_differences(
    table: FileTable,
    name: str,
    values: Values,
    clips: Mapping[str, StoredStimulus],
    cure: str,
    *,
    may_fill: bool = False,
) -> None:
    differences = []
    for file, value in values.items():
        clip = clips[file]
        old = getattr(clip, name) if name in NOT_ATTRIBUTES else clip.attributes[name]
        if value != old and (old or not may_fill):
            differences.append(f"{file} from '{old}' to '{value}'")
    if differences:
        raise InputError(
            f"{table.name}: the column '{name}' would change {listing(differences, 3)}. {cure}"
        )


def _fill(name: str, values: Values, clips: Sequence[StoredStimulus], addition: Addition) -> None:
    if name not in clips[0].attributes:
        addition.added.append(name)
    elif any(clip.attributes[name] != values[clip.file] for clip in clips if clip.file in values):
        addition.updated.append(name)
    for clip in clips:
        clip.attributes[name] = values.get(clip.file) or clip.attributes.get(name, "")
    if lacking := [clip.file for clip in clips if not clip.attributes[name]]:
        addition.clips_without_value[name] = lacking


def _check_names(study: Study, table: FileTable, names: Sequence[str]) -> None:
    """Dealing and analysis go by some names unasked, as they do by `sentence` and `speaker`."""
    from earmark_analysis.answers.pipeline import role_names

    if len(study.added_attributes) + len(names) > MOST_ADDED:
        raise InputError(
            f"{table.name}: at most {MOST_ADDED} attributes can be added to a study. "
            "Delete the columns that you do not need."
        )
    taken = {*ROLES, *LEADING, *RESERVED}
    taken |= {f"listener_{name}".lower() for name in study.protocol.listener_attributes()}
    for part in study.protocol.parts:
        taken |= {*part.columns(study.attributes)}
        if analysis := find_analysis(part.paradigm):
            taken |= {*role_names(analysis.roles)}
    for name in names:
        if name in taken:
            raise InputError(
                f"{table.name}: '{name}' has a meaning in this study's lists or results, which "
                f"cannot change now. Rename that column, as in 'clip_{name}', or delete it."
            )


def _store(study: Study, clips: Sequence[StoredStimulus], addition: Addition, by: str) -> None:
    with locked(study.pk) as current:
        require_unchanged(current, study)
        # Every row exists, so this only updates, and many times quicker than `bulk_update`.
        StoredStimulus.objects.bulk_create(
            clips, 1000, update_conflicts=True, update_fields=["attributes"], unique_fields=["id"]
        )
        current.attributes += addition.added
        current.added_attributes += addition.added
        current.revision += 1
        current.save()
        text = " ".join([addition.summary(), *addition.warnings()])
        current.log(Event.Kind.STIMULI_CHANGED, text, by, reported=True)
        request_report(current)
