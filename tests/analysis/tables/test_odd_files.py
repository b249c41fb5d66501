"""Small files that stand for huge tables, and files that are damaged."""

import gzip
import io
import json
import random
import subprocess
import sys
import zipfile

import pytest

from earmark_analysis.errors import InputError
from earmark_analysis.tables import stray_cells
from earmark_analysis.tables.reading import read_table

TABLE = {"A1": "id", "B1": "answer", "A2": "x", "B2": "4"}
READ = [["id", "answer"], [["x", "4"]], [2]]
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
CAPPED = """
import json, pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
from earmark_analysis.errors import InputError
from earmark_analysis.tables.reading import read_table
def outcome(path):
    try:
        table = read_table(path, required=["id"])
    except InputError as error:
        return str(error)
    return table.columns, table.rows, table.row_numbers
print(json.dumps({path.name: outcome(path) for path in pathlib.Path(sys.argv[1]).iterdir()}))
"""


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def sheet_xml(cells):
    rows = {}
    for place, text in cells.items():
        cell = f'<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>'
        rows.setdefault(int("".join(filter(str.isdigit, place))), []).append(cell)
    body = "".join(f'<row r="{row}">{"".join(rows[row])}</row>' for row in sorted(rows))
    return f"<worksheet><sheetData>{body}</sheetData></worksheet>"


def xlsx(sheet):
    def link(kind, target):
        one = f'<Relationship Id="a" Type="{OFFICE}/{kind}" Target="{target}"/>'
        return f"<Relationships>{one}</Relationships>"

    sheets = '<sheets><sheet name="one" sheetId="1" r:id="a"/></sheets>'
    return zipped(
        {
            "_rels/.rels": link("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{OFFICE}">{sheets}</workbook>',
            "xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/sheet1.xml"),
            "xl/worksheets/sheet1.xml": sheet_xml(sheet) if isinstance(sheet, dict) else sheet,
        }
    )


def ods(last_cell):
    """With `last_cell` at XFD5000, after the empty runs that LibreOffice writes."""

    def row(*texts, before=""):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{before}{''.join(map(cell.format, texts))}</table:table-row>"

    gap = '<table:table-cell table:number-columns-repeated="16383"/>'
    empty = f'<table:table-row table:number-rows-repeated="4997">{gap}</table:table-row>'
    rows = row("id", "answer") + row("x", "4") + empty + row(*last_cell, before=gap)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<table:table table:name="one">{rows}</table:table>',
        }
    )


def read_under_a_cap(folder, files):
    """In a process with 400 MB, which these files would otherwise pass many times over."""
    if sys.platform != "linux":
        pytest.skip("Only Linux enforces a cap on memory.")
    for name, content in files.items():
        (folder / name).write_bytes(content)
    done = subprocess.run([sys.executable, "-c", CAPPED, folder], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)


@pytest.mark.slow
def test_a_workbook_with_a_stray_cell_is_read(tmp_path):
    far = sheet_xml(TABLE | {"XFD5000": "oops"})
    unplaced = "<c/>" * 16383 + "<c><v>1</v></c></row></sheetData>"
    same = {
        "far.xlsx": xlsx(far),
        "corner.xlsx": xlsx(TABLE | {"XFD1048576": " "}),
        "beside.xlsx": xlsx(TABLE | {"D2": "a note"}),
        "quotes.xlsx": xlsx(far.replace('"', "'")),
        "prefix.xlsx": xlsx(far.replace("<c ", "<x:c ").replace("</c>", "</x:c>")),
        "unplaced.xlsx": xlsx(
            sheet_xml(TABLE).replace("</sheetData>", f'<row r="5000">{unplaced}')
        ),
        "clean.ods": ods([]),
    }
    read = read_under_a_cap(tmp_path, same | {"low.xlsx": xlsx(TABLE | {"A999999": "y", "ZZ2": 1})})
    assert read.pop("low.xlsx") == [READ[0], [["x", "4"], ["y", ""]], [2, 999999]]
    assert read == dict.fromkeys(same, READ)


@pytest.mark.slow
def test_a_table_past_a_limit_is_refused_by_that_limit(tmp_path):
    letters = stray_cells._column_letters
    wide = ",".join(["id", *map(str, range(10_000))]).encode()
    files = {
        "blank.csv.gz": (gzip.compress(b"\n" * 10**6) * 400, "over 5,000,000 rows"),
        "returns.csv.gz": (gzip.compress(b"\r" * 10**6) * 400, "over 5,000,000 rows"),
        "commas.csv.gz": (gzip.compress(b"," * 10**6) * 400, "row 1: it is over 1 MB long"),
        "columns.csv": (b"id,b\nx,4\n" + b"," * 30_000, "row 3: has over 20,000 columns"),
        "padded.csv": (wide + b"\nx" * 100_000, "more than the 100,000,000 cells"),
        "diagonal.xlsx": (
            xlsx({f"{letters(n)}{n}": n for n in range(1, 6000)}),
            "most of it is empty",
        ),
        "packed.xlsx": (xlsx(TABLE | {"A3": "a" * 51 * 10**6}), "unpacks to 51 MB"),
        "far.ods": (ods(["oops"]), "row 5,000 and column XFD"),
    }
    read = read_under_a_cap(tmp_path, {name: content for name, (content, _) in files.items()})
    for name, (_, message) in files.items():
        assert message in read[name], name


@pytest.mark.slow
def test_a_damaged_file_is_read_or_refused_and_nothing_else(tmp_path):
    rng = random.Random(1)

    def damaged(content, alphabet=range(256)):
        content = bytearray(content)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(content))
            content[at : at + rng.randint(0, 2)] = rng.choices(alphabet, k=rng.randint(0, 3))
        return bytes(content)

    text, marks = b'id,answer\nx,"4"\ny,5\n', b'<>/"rcXZ09 ,;\t\r\n\0\xff'
    files = {}
    for n in range(60):
        files[f"{n}.csv"] = damaged(text, marks)
        files[f"{n}.csv.gz"] = damaged(gzip.compress(text, mtime=0))
        files[f"{n}.ods"] = damaged(ods([]))
        files[f"{n}.xlsx"] = damaged(xlsx(TABLE))
        files[f"{n}-xml.xlsx"] = xlsx(damaged(sheet_xml(TABLE | {"XF500": 1}).encode(), marks))
        files[f"{n}-far.xlsx"] = xlsx(damaged(sheet_xml(TABLE | {"XFD5000": 1}).encode(), marks))
    outcomes = read_under_a_cap(tmp_path, files)
    tables = [one for one in outcomes.values() if not isinstance(one, str)]
    assert 50 < len(tables) < len(files) - 50
    assert all(len(row) == len(columns) for columns, rows, _ in tables for row in rows)
    assert all(name in one for name, one in outcomes.items() if isinstance(one, str))


def test_closing_gaps_changes_no_table(tmp_path, monkeypatch):
    rng, path = random.Random(2), tmp_path / "t.xlsx"
    for _ in range(20):
        cells = {f"{rng.choice('ABEH')}{rng.randint(2, 60)}": rng.randint(1, 9) for _ in range(30)}
        path.write_bytes(xlsx(TABLE | cells))
        with monkeypatch.context() as patch:
            patch.setattr(stray_cells, "_shape", lambda book, name: stray_cells.Shape.GAPS)
            closed = read_table(path, required=["id"])
        assert closed == read_table(path, required=["id"])


@pytest.mark.parametrize("width", [1, 25, 26, 27, 52, 53, 702, 703, 16384])
def test_the_quick_look_finds_exactly_the_columns_outside(width):
    outside = stray_cells._cell_outside(1, width)
    for column in {1, 26, 27, 702, 703, 18278, max(1, width - 1), width, width + 1, width + 26}:
        tag = f'<c r="{stray_cells._column_letters(column)}1">'
        assert bool(outside.search(tag.encode())) == (column > width)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "id,b\nx," + "a" * 200_000, "row 2: a cell is too long"),
        ("t.csv", 'id;b\n1;2\nx;"' + 'a""\n' * 70_000 + '"\n', "row 3: a cell is too long"),
        ("t.csv", 'id,b\nx,"a\n' + "y,b\n" * 70_000 + 'z,"c"\n', "row 2: a quotation mark"),
        ("t.xlsx", TABLE | {"C2": "5"}, "row 2, column 3: '5' has no column name"),
        ("t.xlsx", TABLE | {"B2": "a_x0000_b"}, "row 2: a cell holds a NUL"),
    ],
    ids=["long", "long and quoted", "unclosed", "unnamed", "nul"],
)
def test_a_bad_cell_is_refused_with_its_true_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content.encode() if name == "t.csv" else xlsx(content))
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name, required=["id"])
