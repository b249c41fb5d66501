import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark_analysis.errors import InputError
from earmark_analysis.tables import text_files
from earmark_analysis.tables.encodings import as_utf8
from earmark_analysis.tables.grids import grids
from earmark_analysis.tables.reading import read_table

WESTERN = ["Größe", "ä", "Hyvää päivää", "ÄÄNI", "ação", "“5 €” – µs"]
OTHERS = ["ˈθɪŋk", "普通话 不上", "a\x1b[0mb", "~{ab~}", "<meta charset=latin1>ä", "Ã¤"]
SAVED = [
    *(("UTF-8", "utf-8", mark, WESTERN + OTHERS) for mark in ("", "\ufeff")),
    *(("UTF-16", order, "\ufeff", WESTERN + OTHERS) for order in ("utf-16-le", "utf-16-be")),
    ("Windows-1252", "cp1252", "", WESTERN),
]


@pytest.mark.parametrize("before", [0, 1000])
@pytest.mark.parametrize(("name", "codec", "mark", "words"), SAVED)
def test_a_word_is_read_as_it_was_saved(tmp_path, name, codec, mark, words, before):
    for word in words:
        rows = [["listener", "system"], *[["L1", "a"]] * before, ["L2", word]]
        text = mark + "".join(f"{','.join(row)}\r\n" for row in rows)
        (tmp_path / "t.csv").write_bytes(text.encode(codec))
        table = read_table(tmp_path / "t.csv")
        assert ([table.columns, *table.rows], table.encoding) == (rows, name)
        assert grids(tmp_path / "t.csv")[0].height == len(rows)


@pytest.mark.parametrize(("name", "codec"), [("UTF-8", "utf-8"), ("Windows-1252", "cp1252")])
def test_one_letter_at_the_end_of_a_big_file_counts(name, codec):
    text = "L1,a,4\n" * 1_500_000 + "L2,ä,3\n"
    assert as_utf8(text.encode(codec), "t.csv", "") == (text.encode(), name)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text())
def test_utf8_is_never_taken_for_anything_else(text):
    assert as_utf8(text.encode(), "t.csv", "") == (text.encode(), "UTF-8")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (("a\n" * 5001).encode("utf-16"), "over 5,000 rows"),
        (("€" * 999 + "\n").encode("cp1252") * 500, "over 1 MB of text"),
    ],
    ids=["rows", "size"],
)
def test_limits_hold_in_every_encoding(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(text_files, "MOST_ROWS", 5000)
    monkeypatch.setattr(text_files, "LARGEST_MEGABYTES", 1)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(content))
    with pytest.raises(InputError, match=message):
        grids(tmp_path / "t.csv.gz")
