import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest
from pypdf import PdfReader

from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from earmark_analysis.renderers.fonts import fonts_for
from earmark_analysis.renderers.latex import render_latex
from earmark_analysis.tables.reading import read_table
from tests.support.needs import missing
from tests.support.pair_trials import balanced_pairs

NAMES = ["=1+1", "<b>x</b>", '#panic("x")', r"$\bad_{$ --", "Žofie\x1b"]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder, shares = tmp_path_factory.mktemp("report"), []
    report = analyze(balanced_pairs(4, speakers=NAMES), "same-different", target=NAMES[:1])
    report.write(folder, lambda share, step: shares.append(share))
    return report, folder, shares


def pdf_text(folder):
    return "".join(page.extract_text() for page in PdfReader(folder / "report.pdf").pages)


def scores(*systems):
    rows = [(name, i, ["nontarget", "target"][i % 2]) for name in systems for i in range(6)]
    return analyze(pd.DataFrame(rows, columns=["system", "score", "truth"]), "detection")


@pytest.mark.slow
def test_progress_rises_to_one(written):
    shares = written[2]
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


def test_the_page_opens_with_findings_stands_alone_and_keeps_text_as_text(written):
    page = (written[1] / "report.html").read_text(encoding="utf-8")
    assert page.index("Listeners were right in") < page.index("<table>")
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "<b>x</b>" not in page
    assert "<script" not in page
    assert set(re.findall(r'(?:src|href)="(#|data:|.)', page)) == {"#", "data:"}


def test_the_pdf_keeps_text_as_text(written):
    text = pdf_text(written[1])
    assert all(name in text for name in [*NAMES[:4], "Žofie"])


def test_the_workbook_has_numbers_and_no_formula(written):
    report, folder, _ = written
    book = openpyxl.load_workbook(folder / "results.xlsx")
    assert book.sheetnames == ["Report", *report.tables]
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells if cell.value == "=1+1"} == {"s"}
    xs = [cell.value for cell in book["map"]["B"][1:]]
    assert xs == pytest.approx(report.tables["map"]["x"].tolist())


def test_csv_tables_hold_every_digit_and_no_formula(written):
    report, folder, _ = written
    rows = read_table(folder / "tables/map.csv").rows
    assert [(row[0], float(row[1])) for row in rows] == list(
        report.tables["map"][["name", "x"]].itertuples(index=False, name=None)
    )
    assert "\n'=1+1," in (folder / "tables/map.csv").read_text(encoding="utf-8")


def test_figures_are_vectors_in_both_formats(written):
    figures = list((written[1] / "figures").glob("*.svg"))
    assert {"map", "percent-correct", "roc", "settling"} <= {figure.stem for figure in figures}
    for figure in figures:
        assert ElementTree.parse(figure).find(".//{*}path") is not None
        assert len(PdfReader(figure.with_suffix(".pdf")).pages) == 1


def test_latex_escapes_text_and_leaves_undefined_figures_empty():
    rows = pd.DataFrame({"system": [r"[a]_&\input{x}%", "b"], "mean": -1.5, "p": [None, 0.5]})
    assert r"{[}a{]}\_\&\textbackslash{}input\{x\}\% & $-$1.50 &  \\" in render_latex(rows)


def test_settling_ends_at_the_final_result(written):
    tables = written[0].tables
    final = tables["settling"].query("listeners == 4").set_index("name")["estimate"]
    expected = tables["discrimination"].set_index("condition")["percent_correct"]
    assert final.to_dict() == pytest.approx(expected.to_dict())


def test_mandarin_reaches_the_pdf_in_a_font_that_has_it(tmp_path):
    if fonts_for("普通话").missing:
        missing("no Chinese font is installed")
    scores("普通话").write(tmp_path)
    used = PdfReader(tmp_path / "report.pdf").pages[0]["/Resources"]["/Font"].values()
    family = list(fonts_for("普通话").families)[-1].split()[0]
    assert any(family in font.get_object()["/BaseFont"] for font in used)
    assert "普通话" in pdf_text(tmp_path)


def test_a_character_that_no_font_has_is_named(tmp_path):
    if not fonts_for("\U00018b00").missing:
        pytest.skip("this machine has a font for Khitan")
    scores("\U00018b00").write(tmp_path)
    assert "U+18B00" in pdf_text(tmp_path)


@pytest.mark.slow
def test_reports_written_at_once_in_threads_are_those_written_alone(tmp_path):
    scores("a", "b").write(tmp_path / "alone")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: scores("a", "b").write(tmp_path / name), "xy"))
    assert len({page.read_bytes() for page in tmp_path.glob("*/report.html")}) == 1


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(InputError, match=r"taken.*cannot be written"):
        scores("a").write(tmp_path / "taken")


def test_a_table_needs_no_plotting_library():
    code = (
        "import sys, pandas, earmark_analysis\n"
        "rows = pandas.DataFrame({'score': [1, 2], 'truth': ['nontarget', 'target']})\n"
        "earmark_analysis.analyze(rows, 'detection').tables['error_rates']\n"
        "sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
