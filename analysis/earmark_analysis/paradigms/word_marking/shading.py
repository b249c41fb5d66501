"""Each sentence's versions, with their words shaded by how many listeners marked them."""

from collections.abc import Iterator

import pandas as pd

from earmark_analysis.document.blocks import Block, Paragraph, Shaded, ShadedLine, ShadedWord
from earmark_analysis.paradigms.word_marking.tables import ALL, WordMarkingTables
from earmark_analysis.scoring.words import runs_right_to_left, words_of
from earmark_analysis.tables.ordering import natural_order

MOST_CLIPS = 200


def shaded_sentences(test: WordMarkingTables) -> Iterator[Block]:
    rows = test.by_word
    rates = rows.groupby("sentence")["percent_marked"].transform("mean")
    rows = rows.assign(rate=rates).sort_values(["rate", "sentence"], ascending=[False, True])
    clips = rows["clip"].unique()
    cut = f" These are the first {MOST_CLIPS} of {len(clips):,} clips; the table words has all."
    yield Paragraph(
        "The darker a word, the more of its clip's answers marked it. From 25% up, the percentage "
        "follows the word. The sentences with the most marks come first."
        + cut
        * (len(clips) > MOST_CLIPS)
    )
    order = [*test.part.given_names, *test.scores["system"]]
    for name, own in rows[rows["clip"].isin(clips[:MOST_CLIPS])].groupby("sentence", sort=False):
        versions = sorted(
            (words.sort_values("number") for _, words in own.groupby("clip")),
            key=lambda w: (order.index(w["system"].iloc[0]), natural_order(w["stimulus"].iloc[0])),
        )
        by_file = own["system"].nunique() < len(versions)
        title = f"Sentence {name}" if test.has("sentence") else ""
        yield Shaded(title, [_line(words, by_file) for words in versions])


def _line(words: pd.DataFrame, by_file: bool) -> ShadedLine:
    """`by_file` where a system has several clips of the sentence."""
    system, file, text, n = words[["system", "stimulus", "text", "n"]].iloc[0]
    names = [system] * (system != ALL) + [file] * (by_file or system == ALL)
    shares = zip(words_of(text), words["percent_marked"], strict=True)
    shaded = [ShadedWord(word.before, word.text, word.after, share) for word, share in shares]
    return ShadedLine(", ".join(names), file, int(n), shaded, runs_right_to_left(text))
