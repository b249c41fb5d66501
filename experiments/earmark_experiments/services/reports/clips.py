"""Ranks the clips behind each result, so that an experimenter can hear why it came out so."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from earmark_analysis.tables.writing import restore, write_csv
from earmark_experiments.apps.results.archives import open_archive
from earmark_experiments.protocol.paradigms.capabilities import (
    RanksConditions,
    ScoresClips,
    ScoresPairs,
)
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.services.datasets.dataset import Dataset
from earmark_experiments.services.datasets.rows import Rows
from earmark_experiments.services.datasets.stored_part import read_part

NAME = "clips.csv"


class RankedClip(NamedTuple):
    part: str
    #: A system, a pair of them, a condition or a label, with its group and round if any.
    result: str
    file: str
    second_file: str
    answers: int
    measure: str
    score: float
    #: The result and the measure, with the names that the report prints.
    printed_result: str
    printed_measure: str


def write_ranking(dataset: Dataset, responses: Rows, folder: Path) -> None:
    """Within each result, the worst come first."""
    ranked = [
        clip
        for name, part in sorted(dataset.protocol.listening_parts.items())
        for clip in _ranked(part, read_part(dataset, name, responses).counted(), dataset)
    ]
    write_csv(folder / NAME, RankedClip._fields, ranked)


def _ranked(
    part: ListeningPart, rows: Iterable[dict[str, Any]], dataset: Dataset
) -> list[RankedClip]:
    printed = partial(_printed, dataset.protocol.printed_names(part))
    ranked = []
    for files, answers in _by_clip(part, rows, dataset.stimuli):
        row, sign, printed_measure = answers[0], 1, ""
        measure, score, commonest = _score([(one["answer"], one.get("truth")) for one in answers])
        if isinstance(part, ScoresPairs):
            verdicts, (one, other) = [(a["answer"], a["swapped"]) for a in answers], row["names"]
            measure, score = part.pair_score((one, other), verdicts)
            printed_measure, _ = part.pair_score((printed(one), printed(other)), verdicts)
        elif isinstance(part, ScoresClips):
            (measure, score), commonest = part.clip_score(answers), "all"
        elif isinstance(part, RanksConditions):
            sign = -1 if part.best_end(row.get("scale") or "") == "lowest" else 1
        name, title = (_result(part, row, commonest or "none", say) for say in (str, printed))
        shown = title, printed_measure or measure
        clip = RankedClip(part.name, name, files[0], files[1], len(answers), measure, score, *shown)
        ranked.append(((name, sign * score, clip.file), clip))
    return [clip for _, clip in sorted(ranked, key=itemgetter(0))]


def _by_clip(
    part: ListeningPart, rows: Iterable[dict[str, Any]], stimuli: Sequence[Stimulus]
) -> Iterator[tuple[tuple[str, str], list[dict[str, Any]]]]:
    """The answers to each clip or pair, within each result."""
    baselines = part.fixed_conditions(stimuli) if isinstance(part, RanksConditions) else set()
    judged: dict[tuple[str, tuple[str, str]], list[dict[str, Any]]] = defaultdict(list)
    for row in rows:
        first = row.get("stimulus") or row.get("first_stimulus") or ""
        files = first, row.get("second_stimulus") or ""
        if isinstance(part, ScoresPairs):
            # One order for a pair however it was played, with a baseline last.
            clips = zip((row["first"], row["second"]), files, strict=True)
            one, other = sorted(clips, key=lambda clip: (clip[0] in baselines, clip))
            files = one[1], other[1]
            row["names"] = (one[0], other[0]) if one[0] != other[0] else files
            row["swapped"] = files[0] != row["first_stimulus"]
        if files[0]:
            own = judged[_result(part, row, "", str), files]
            # The first row speaks for the clip. Keeping all of them whole would fill the memory.
            own.append(
                {key: row.get(key) for key in ("answer", "truth", "swapped")} if own else row
            )
    return ((files, answers) for (_, files), answers in judged.items())


def _result(
    part: ListeningPart, row: dict[str, Any], otherwise: str, say: Callable[[str], str]
) -> str:
    """What the row counts toward, with its scale, group and round. `say` spells each name."""
    pair = " / ".join(map(say, sorted(filter(None, (row.get("first"), row.get("second"))))))
    condition = row.get("condition") if pair and not isinstance(part, ScoresPairs) else None
    is_label = isinstance(row["answer"], str) and part.choices()
    single = row.get("truth" if is_label else "system") or otherwise
    within = row.get("scale"), say(row["group"]), f"round {row['round']}" * (row["round"] > 1)
    name = say(condition) if condition else pair or say(single)
    return name + "".join(f" ({text})" for text in within if text)


def _printed(names: Mapping[str, str], name: str) -> str:
    """A name, a condition such as N/SF, or several tags."""
    return names.get(name) or "".join(names.get(one, one) for one in re.split("([/|])", name))


def _score(answers: list[tuple[Any, Any]]) -> tuple[str, float, str]:
    given = [answer for answer, _ in answers]
    ((commonest, count),) = Counter(given).most_common(1)
    if all(isinstance(answer, int | float) for answer in given):
        return "mean answer", fmean(given), "all"
    if all(truth for _, truth in answers):
        right = [set(str(a).split("|")) == set(truth.split("|")) for a, truth in answers]
        return "percent right", 100 * fmean(right), commonest
    return "percent agreeing", 100 * count / len(given), commonest


def clips_behind(archive: str, part: str, result: str) -> list[RankedClip]:
    """An empty part or result stands for any."""
    ranked = read_ranking(archive)
    return [one for one in ranked if part in ("", one.part) and result in ("", one.result)]


def read_ranking(archive: str) -> Iterator[RankedClip]:
    with open_archive(archive) as files, files.open(NAME) as file:
        rows = csv.reader(io.TextIOWrapper(file, "utf-8", newline=""))
        next(rows)
        for part, result, first, second, answers, measure, score, *printed in rows:
            names = map(restore, (part, result, first, second))
            shown = map(restore, printed or (result, measure))
            yield RankedClip._make((*names, int(answers), measure, float(score), *shown))
