import csv
import gzip
import io
import subprocess
import sys

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark_analysis.errors import InputError
from earmark_analysis.tables.reading import read_table
from earmark_analysis.tables.writing import csv_chunks, defuse, write_csv

ROWS = [["007", "NA", "-2"], ["Žofie", "普通话", "4"]]
PLAIN = "listener,system,answer\n007,NA,-2\nŽofie,普通话,4\n"


def read(tmp_path, content, name="t.csv", required=("listener",)):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, required=required)


@pytest.mark.parametrize("required", [(), ("listener",)])
@pytest.mark.parametrize(
    ("content", "numbers"),
    [
        (PLAIN, [2, 3]),
        ("\ufeff" + PLAIN.replace("\n", "\r\n"), [2, 3]),
        (PLAIN.replace(",", ";"), [2, 3]),
        (PLAIN.replace(",", "\t"), [2, 3]),
        (PLAIN.replace(",", " , ").replace("listener", "LISTENER"), [2, 3]),
        (PLAIN.replace("\n", ",\n") + ",,,\n", [2, 3]),
        (PLAIN.replace("\n", "\n\n"), [3, 5]),
        ("Pilot, May\n\n" + PLAIN, [4, 5]),
        ("Pilot, in May, again, really;;\n" + PLAIN.replace(",", ";"), [3, 4]),
    ],
)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, content, numbers, required):
    table = read(tmp_path, content, required=required)
    assert [name.lower() for name in table.columns] == ["listener", "system", "answer"]
    assert (table.rows, table.row_numbers) == (ROWS, numbers)


def test_gzip_is_read(tmp_path):
    assert read(tmp_path, gzip.compress(PLAIN.encode()), "t.csv.gz").rows == ROWS


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", "on", "the", "pilot"])
    sheet = book.create_sheet("answers")
    for row in [["Pilot"], [], ["Listener", "system", "answer"], ["007", "NA", -2.0]]:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx", required=["listener"])
    assert (table.rows, table.row_numbers) == (ROWS[:1], [4])

    book.copy_worksheet(sheet)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="several sheets"):
        read_table(tmp_path / "t.xlsx", required=["listener"])


def test_one_column_may_hold_commas_and_have_a_title(tmp_path):
    table = read(tmp_path, "My clips\nFile\na,b.wav\nc.wav\n", required=["file"])
    assert (table.columns, table.rows) == (["File"], [["a,b.wav"], ["c.wav"]])


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "is empty"),
        (PLAIN.encode("utf-16-le"), "t.csv", "CSV UTF-8"),
        (PLAIN.encode("utf-16")[:-1], "t.csv", "CSV UTF-8"),
        (PLAIN.encode("utf-32"), "t.csv", "CSV UTF-8"),
        ("listener\n良い。".encode("cp932"), "t.csv", "not text in UTF-8, UTF-16 or Windows-1252"),
        (PLAIN + "a,b,4,5\n", "t.csv", "row 4, column 4: '5' has no column name"),
        (PLAIN + 'a,"b,4\nc,d,5\n', "t.csv", "row 4: a quotation mark"),
        ("listener,Listener\na,b\n", "t.csv", "two columns"),
        ("listner,b\na,b\n", "t.csv", "Did you mean 'listner'"),
        (PLAIN, "t.csv.gz", "cannot be read"),
        (PLAIN, "t.xlsx", "cannot be read as a workbook"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, name, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, name)


def test_formulas_are_defused_and_numbers_are_not(tmp_path):
    row = ["=1+1", "-2", -2.5, "-2+3", "@a", None, True, float("nan")]
    write_csv(tmp_path / "t.csv", list("abcdefgh"), [row])
    assert (tmp_path / "t.csv").read_text().splitlines()[1] == "'=1+1,-2,-2.5,'-2+3,'@a,,true,"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text("'=+-@1a ,;\"\n\t").map(str.strip), min_size=1, max_size=4))
def test_written_text_reads_back_unchanged(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    rows = [["x", text] for text in texts]
    write_csv(path, ["id", "text"], rows)
    assert read_table(path, required=["id"]).rows == rows


def test_tables_load_no_heavy_library():
    code = "import sys, earmark_analysis.tables.reading; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


CELLS = st.text("'=+-@1a ,\"\r\n\t") | st.integers() | st.floats(allow_nan=False) | st.none()


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(1, 3).flatmap(lambda n: st.lists(st.tuples(*[CELLS] * n), min_size=1)))
def test_a_table_is_written_as_the_csv_module_would(rows):
    expected = io.StringIO()
    defused = [[defuse(c) if isinstance(c, str) else c for c in row] for row in rows]
    csv.writer(expected).writerows(defused)
    assert "".join(csv_chunks(rows[0], rows[1:])) == expected.getvalue()
