import pandas as pd
import pytest
from click.testing import CliRunner

from earmark.commands.analyze import analyze
from earmark.commands.compare import compare
from earmark_analysis.errors import InputError
from tests.support.pair_trials import balanced_pairs


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parts = [balanced_pairs(2, seed=seed).assign(part=f"p{seed}") for seed in (1, 2)]
    pd.concat(parts).rename(columns={"listener": "Who"}).to_csv("a.csv", index=False)

    def invoke(command, line):
        shared = " --paradigm same-different --column listener=who --out new/out"
        return CliRunner().invoke(command, line + shared, catch_exceptions=False)

    return invoke


def test_analyze_writes_the_report_and_prints_the_findings(run, tmp_path):
    result = run(analyze, "a.csv --part p1 --option merge-mirrors=true")
    assert "Listeners were right in" in result.stdout
    assert "Computing the tables" in result.stderr
    written = {path.name for path in (tmp_path / "new/out").iterdir()}
    assert written == {
        "report.html",
        "report.pdf",
        "report.json",
        "results.xlsx",
        "figures",
        "tables",
    }
    assert len(pd.read_csv("new/out/tables/discrimination.csv")) == 4


def test_compare_takes_a_part_from_each_file(run):
    assert " in “p1” than in “p2”" in run(compare, "a.csv a.csv --part p1 --part p2").stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("b.csv", "no such file"),
        ("a.csv --part p3", "no part is named 'p3'"),
        ("a.csv --option target", "NAME=VALUE"),
        ("a.csv --option part=p1", "not an option"),
        ("a.csv --column listener=first", "given twice"),
    ],
)
def test_bad_input_writes_nothing(run, tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        run(analyze, line)
    assert not (tmp_path / "new").exists()
