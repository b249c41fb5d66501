"""All that is amiss with a draft's clips, each with its cures."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache

from earmark_analysis.document.wording import count
from earmark_analysis.errors import MOST_NAMED, InputError, listing
from earmark_analysis.tables.patterns import in_two_ways, read_names, spelt
from earmark_experiments.apps.stimuli.models import Intake
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.designs.latin_square import LatinSquare
from earmark_experiments.protocol.planning.clip_problems import cell_problems, refuse_left_out
from earmark_experiments.protocol.review.pictures import picture_problem
from earmark_experiments.protocol.study.form_words import in_form_words
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.clip_problem import (
    ClipProblem,
    Cure,
    leave_out,
    unlisted_problems,
)
from earmark_experiments.protocol.types.stimulus import UNUSED, Stimulus
from earmark_experiments.services.stimuli.file_names import pattern_of
from earmark_experiments.services.stimuli.tables import table_of
from earmark_experiments.services.stimuli.uploads import audio_job

#: The kinds that dealing the lists would not bring to light.
_OF_THE_UPLOAD = ("broken", "table", "absent", "ambiguous", "reference")


def clip_problems(study: Study) -> list[ClipProblem]:
    """Those that keep it from opening come first. There are none while audio is being prepared."""
    if study.state != Study.State.DRAFT or ((job := audio_job(study)) and job.is_under_way):
        return []
    return list(_problems(study, (study.key, study.revision, study.protocol_json)))


def require_settled_upload(draft: Study) -> None:
    """Refuse a draft that lacks part of what was uploaded, until someone has said to go on."""
    for problem in _problems(draft, (draft.key, draft.revision, draft.protocol_json)):
        if problem.blocks and problem.kind in _OF_THE_UPLOAD:
            raise InputError(problem.text)


@lru_cache(32)
def _problems(study: Study, version: object) -> tuple[ClipProblem, ...]:
    stimuli, intake, protocol = study.read_stimuli(), Intake.of(study), study.protocol
    gaps = cell_problems(protocol, stimuli)
    pictures = set(study.stimuli.filter(picture=True).values_list("file", flat=True))
    problems = [
        *_broken(intake),
        *_of_the_table(intake, stimuli),
        *_lost_reference(protocol, stimuli, intake),
        *filter(None, [picture_problem(protocol, stimuli, pictures)]),
        *_two_spellings(stimuli, protocol, settled=not study.template),
        *gaps,
        *_without_the_square(protocol, gaps),
        *_bare(stimuli, protocol),
        *_left_out(stimuli, intake),
    ]
    return tuple(sorted(problems, key=lambda problem: not problem.blocks))


def _broken(intake: Intake) -> Iterator[ClipProblem]:
    if files := sorted(intake.broken):
        them = "it" if len(files) == 1 else "them"
        text = (
            f"{count(len(files), 'uploaded file')} cannot be used: {listing(files)}. "
            f"Upload {them} again once mended, or go on without {them}."
        )
        # The decoder's own words, in brackets, mean nothing to most people.
        faults = (re.sub(r"(?<=as audio) \(.*\)", "", intake.broken[file]) for file in files)
        details = tuple(f"{file}: {fault}" for file, fault in zip(files, faults, strict=True))
        cure = Cure("accept", f"Go on without {them}", tuple(files))
        yield ClipProblem("broken", text, (cure,), True, details)


def _of_the_table(intake: Intake, stimuli: Sequence[Stimulus]) -> Iterator[ClipProblem]:
    table = table_of(intake)
    columns = [column for column in table.columns if column != table.column] if table else []
    picks = tuple(Cure("pick-column", f"Files are named in “{c}”", (c,)) for c in columns[:30])
    drop = Cure("accept", "Go on without the table", (table.name if table else "",))
    if intake.table_fault:
        text = f"The table could not be used. {intake.table_fault}"
        yield ClipProblem("table", text, (drop,), True)
    elif table and not table.column:
        text = f"Which column of {table.name} holds the names of the audio files?"
        yield ClipProblem("table", text, (*picks, drop))
    elif table and intake.absent and not stimuli:
        text = f"{table.name} describes {count(len(table.rows), 'clip')}. Upload their audio."
        yield ClipProblem("waiting", text)
    elif table and intake.absent and len(intake.absent) == len(table.rows):
        text = (
            f"No row of {table.name} names a clip of this study. Its column “{table.column}” "
            f"begins with '{intake.absent[0]['file']}', and the clips are named like "
            f"'{stimuli[0].file}'. Upload its audio, or choose another column."
        )
        yield ClipProblem("table", text, (*picks, drop), True)
    elif table and intake.absent:
        yield _absent(table.name, intake, stimuli)


def _absent(table: str, intake: Intake, stimuli: Sequence[Stimulus]) -> ClipProblem:
    files = tuple(row["file"] for row in intake.absent)
    text = f"{table} lists {count(len(files), 'file')} not uploaded: {listing(files)}."
    spare = [clip.file for clip in stimuli if clip.file in intake.unlisted][:200]
    cures = []
    for row in intake.absent[:MOST_NAMED]:
        for near in get_close_matches(row["file"], spare, 1, 0.7):
            cells = {name: value for name, value in row.items() if name in stimuli[0].attributes}
            cells |= {"role": row.get("role", ""), "expected": row.get("expected", "")}
            cures.append(Cure("correct", f"Use {near} as {row['file']}", (near,), cells))
    cures.append(Cure("accept", f"Go on without {'it' if len(files) == 1 else 'them'}", files))
    return ClipProblem("absent", text, tuple(cures), True, files * (len(files) > MOST_NAMED))


def _lost_reference(
    protocol: Protocol, stimuli: Sequence[Stimulus], intake: Intake
) -> Iterator[ClipProblem]:
    try:
        refuse_left_out(protocol, stimuli, sorted(intake.unlisted))
    except InputError as error:
        text = in_form_words(str(error))
        yield ClipProblem("reference", text, blocks=True)


def _two_spellings(
    stimuli: Sequence[Stimulus], protocol: Protocol, *, settled: bool
) -> Iterator[ClipProblem]:
    """Once the test is `settled`, only in the attributes that its results go by."""
    parts = protocol.listening_parts.values()
    compared = {name for part in parts for names in part.compared_attributes() for name in names}
    used = [clip for clip in stimuli if clip.role != UNUSED]
    for name in used[0].attributes if used else ():
        if settled and name not in compared:
            continue
        usual: dict[str, str] = {}
        values = [value for value, _ in Counter(clip[name] for clip in used).most_common()]
        rarer = [value for value in values if usual.setdefault(value.casefold(), value) != value]
        for value in rarer[:MOST_NAMED]:
            other = usual[value.casefold()]
            text = f"The {name} is spelt both '{other}' and '{value}', which would count as two."
            cures = []
            for right, wrong in ((other, value), (value, other)):
                files = tuple(clip.file for clip in used if clip[name] == wrong)
                cures.append(Cure("correct", f"Spell it '{right}'", files, {name: right}))
            yield ClipProblem("spelling", text, tuple(cures))


def _without_the_square(protocol: Protocol, gaps: Sequence[ClipProblem]) -> Iterator[ClipProblem]:
    parts = list(protocol.listening_parts.values())
    if any(gap.blocks for gap in gaps) and len(parts) == 1:
        design = parts[0].design
        if isinstance(design, LatinSquare):
            text = (
                f"Each listener is to hear each {design.item_name} once, which needs every "
                f"{design.condition} to have every {design.item_name}. If the gaps are meant, "
                "everyone can hear all the clips instead. That makes a longer test."
            )
            cure = Cure("play-all", "Let everyone hear every clip", (parts[0].name,))
            yield ClipProblem("design", text, (cure,))


def _bare(stimuli: Sequence[Stimulus], protocol: Protocol) -> Iterator[ClipProblem]:
    bare = [clip for clip in stimuli if clip.role == "test" and clip.attributes and clip.is_bare]
    if not bare:
        return
    pattern = pattern_of(protocol)
    unsettled = read_names([clip.file for clip in stimuli], pattern).unsettled
    for clip in [clip for clip in bare if clip.file in unsettled][:MOST_NAMED]:
        ways = unsettled[clip.file]
        cures = [Cure("correct", f"It is {spelt(way)}", (clip.file,), way) for way in ways]
        cures.append(leave_out("that clip", [clip]))
        yield ClipProblem("ambiguous", in_two_ways(clip.file, ways), tuple(cures), True)
    if bare := [clip for clip in bare if clip.file not in unsettled]:
        files, one = tuple(clip.file for clip in bare), len(bare) == 1
        why = f", as {'its name does' if one else 'their names do'} not fit the pattern" * bool(
            pattern
        )
        text = f"{count(len(bare), 'clip')} {'has' if one else 'have'} no attributes{why}: "
        cure = leave_out("that clip" if one else f"those {len(bare):,} clips", bare)
        blocks = any(part.design.roles() for part in protocol.listening_parts.values())
        details = files * (len(files) > MOST_NAMED)
        yield ClipProblem("bare", f"{text}{listing(files)}.", (cure,), blocks, details)


def _left_out(stimuli: Sequence[Stimulus], intake: Intake) -> Iterator[ClipProblem]:
    unused = [clip.file for clip in stimuli if clip.role == UNUSED]
    for problem in unlisted_problems(dict(sorted(intake.unlisted.items()))):
        if stored := tuple(sorted(set(unused).intersection(problem.cures[0].names))):
            back = Cure("put-back", f"Play {'it' if len(stored) == 1 else 'them'} too", stored)
            yield replace(problem, cures=(*problem.cures, back))
        else:
            yield problem
    if files := tuple(file for file in unused if file not in intake.unlisted):
        one = len(files) == 1
        text = f"{count(len(files), 'clip')} will not be played: {listing(files)}."
        yield ClipProblem(
            "unused", text, (Cure("put-back", f"Put {'it' if one else 'them'} back", files),)
        )
