"""The rows of codebook.csv, which says what each column of the published answers holds."""

from collections.abc import Iterator, Mapping

from earmark_experiments.protocol.paradigms.capabilities import DescribesListener, TakesText
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.services.datasets.dataset import Dataset
from earmark_experiments.services.datasets.rows import Rows

#: A column with more different values than this gets their number, and no list.
MOST_VALUES = 30
_EMPTY = "Left empty, so that no listener can be recognized."
_MASKED = (
    "Each typed word that the clip does not hold is replaced by ×. Word errors can be counted "
    "from this, and character errors cannot."
)
MEANINGS = {
    **dict.fromkeys(("participant", "answered_at", "joined_at", "finished_at", "minutes"), _EMPTY),
    "comment": _EMPTY,
    "listener": "The listener's number in this study.",
    "group": "The listener's group, if the study has groups.",
    "list": "The number of the listener's list of trials.",
    "round": "The round in which the listener took part.",
    "part": "The part of the study, as named in study.yaml.",
    "position": "The trial's place in the listener's list, from 1.",
    "role": "The kind of trial. Only test trials are analyzed.",
    "rt_ms": "Milliseconds from when an answer became possible until it was given.",
    "plays": "How often each of the trial's clips was started, joined by |.",
    "excluded": "Whether the listener is excluded from the analysis.",
    "analyzed": "Whether the answer counts. The option exclude in study.yaml can leave out more.",
    "excluded_by": "The rules that excluded the listener, joined by |, or hand for a researcher.",
    "state": "How far the listener got. Those who did not finish are still listening.",
    "reason": "Why the listener is excluded.",
    "flags": "What the screening rules noticed, whether or not they excluded the listener.",
    "outcome": "What became of the listener.",
    "stimulus": "The judged clip, as in the column file of the table of stimuli.",
    "reference": "The clip that was played to judge against.",
    "system": "The system, or condition, of the judged clip.",
    "sentence": "The sentence of the judged clip, or those of a pair.",
    "speaker": "The speaker of the judged clip, or those of a pair.",
    "condition": "The condition of the trial.",
    "first": "What the first clip of the pair stands for.",
    "second": "What the second clip of the pair stands for.",
    "first_stimulus": "The first clip of the pair.",
    "second_stimulus": "The second clip of the pair.",
    "x_stimulus": "The third clip, X, which was to be matched with one of the pair.",
    "truth": "The right answer, where there is one.",
    "offered": "The clip's own labels, in the order shown, joined by |.",
    "with_feedback": "Whether the listener was then told the right answer.",
    "confidence": "How sure the listener was. Higher is surer.",
    "follow_up": "The answer to the follow-up question, where it was asked.",
    "missed": "Whether the deadline passed without an answer.",
    "scale": "Which of the part's scales the row is about.",
    "scale_position": "The place of that scale on the screen, from 1.",
    "slot": "The place of the clip on the screen, from 1.",
    "trial": "The same number for all the rows of one of a listener's trials.",
    "hidden_reference": "Whether the clip was the hidden reference.",
    "question": "The name of the questionnaire's question that the row answers.",
    "line": "The line that the speaker was asked to say.",
    "sample_rate": "The recording's sample rate, in Hz.",
    "peak_db": "The recording's peak, in dB below full scale.",
    "clipped": "Whether the recording is clipped.",
    "silent": "Whether the recording is nearly silent.",
    "retakes": "How often the line was recorded again.",
}


def codebook(dataset: Dataset, tables: Mapping[str, Rows], *, masked: bool) -> Rows:
    """`answer` has a row for each part. The tables' rows must be lists."""
    meanings, rows = _of_attributes(dataset) | MEANINGS, []
    for file, table in tables.items():
        for index, column in enumerate(table.columns):
            if column == "answer":
                rows += [[file, column, *row] for row in _answers(dataset, table, masked)]
            else:
                values = _values({row[index] for row in table.rows})
                rows.append([file, column, "", meanings.get(column, ""), values])
    return Rows(["file", "column", "part", "description", "values"], rows)


def _of_attributes(dataset: Dataset) -> dict[str, str]:
    clips = {"": "judged", "stimulus_": "judged", "first_": "first", "second_": "second"}
    meanings = {
        f"{prefix}{name}": f"The attribute “{name}” of the {clip} clip."
        for name in [*dataset.stimuli[0].attributes, "speaker", "sentence"]
        for prefix, clip in clips.items()
    }
    for one in dataset.protocol.parts:
        for column, source in one.columns(list(dataset.stimuli[0].attributes)).items():
            if source:
                meanings.setdefault(column, f"The attribute “{source}” of the judged clip.")
    for part in dataset.protocol.parts_with(DescribesListener):
        meanings |= {f"listener_{name}": text for name, text in part.meanings().items()}
    return meanings


def _answers(dataset: Dataset, table: Rows, masked: bool) -> Iterator[list[str]]:
    parts, answers = table.columns.index("part"), table.columns.index("answer")
    for part in dataset.protocol.parts:
        if not (given := {row[answers] for row in table.rows if row[parts] == part.name}):
            continue
        sentences, values = [f"The answer in this {part.paradigm} part."], _values(given)
        if isinstance(part, ListeningPart):
            sentences.append(f"Listeners were asked: “{part.question}”")
            labeled = (f"{k} = {label}" if label else k for k, label in part.choices().items())
            values = "; ".join(labeled) or values
        if isinstance(part, TakesText):
            sentences, values = sentences + [_MASKED] * masked, "text"
        yield [part.name, " ".join([*sentences, part.answer_note]).strip(), values]


def _values(cells: set[object]) -> str:
    """
    >>> _values({True, False}), _values({3, 1.5, None}), _values({"b", "a", ""})
    ('false; true', 'numbers from 1.5 to 3', 'a; b')
    """
    cells = cells - {None, ""}
    numbers = [one for one in cells if isinstance(one, int | float) and type(one) is not bool]
    if len(numbers) == len(cells) > 1:
        return f"numbers from {min(numbers):g} to {max(numbers):g}"
    if len(cells) > MOST_VALUES:
        return f"{len(cells):,} different values"
    return "; ".join(sorted(str(c).lower() if isinstance(c, bool) else str(c) for c in cells))
