"""`analysis.R` runs, and finds what the report found."""

import io
import os
import subprocess

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_ratings import complete, ragged, rate, within_speakers
from earmark_analysis import analyze
from earmark_analysis.statistics.holm import holm
from earmark_analysis.tables.writing import mark_for_excel, restore
from tests.support.needs import program

NAMES = ['"); stop("x', "NA", "=Žofie:1\\"]


def named(trials, seed):
    ratings = rate(trials, np.random.default_rng(seed))
    ratings["answer"] += ratings["system"] / 2
    return ratings.assign(system=ratings["system"].map(dict(enumerate(NAMES))))


@pytest.mark.slow
def test_lme4_finds_the_report_s_differences(tmp_path):
    groups = {
        "complete": named(complete(12, 3, 8), 1).assign(speaker="v", stimulus=""),
        "two voices": named(within_speakers(18, 3, 24, 2), 2).assign(stimulus=""),
        "ragged": named(ragged(24, 3), 3).assign(speaker="v"),
    }
    answers = pd.concat(rows.assign(group=name) for name, rows in groups.items())
    report, folder = analyze(answers, "rating", exclude="3", looks=2), tmp_path / "my report"
    folder.mkdir()
    for name, text in report.attachments().items():
        (folder / name).write_bytes(text.encode())
    mark_for_excel(folder / "analysis-answers.csv")
    assert not any(name in (folder / "analysis.R").read_text() for name in (NAMES[0], "Žofie"))
    command = [program("Rscript"), folder / "analysis.R"]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"LC_ALL": "C"})

    theirs = pd.read_csv(folder / "analysis-results.csv", keep_default_na=False)
    theirs[["first", "second"]] = theirs[["first", "second"]].map(restore)
    theirs["group"] = theirs["about"].str.extract("group (.*),")
    both = report.tables["comparisons"].merge(theirs, on=["group", "first", "second"])
    assert len(both) == 9
    assert ((both["difference_x"] - both["difference_y"]).abs() < both["se_x"] / 4).all()
    errors = both.groupby("group")[["se_x", "se_y"]].mean()
    assert errors["se_x"].tolist() == pytest.approx(errors["se_y"].tolist(), rel=0.1)
    balanced = both[both["group"] == "complete"]
    assert balanced["difference_x"].tolist() == pytest.approx(balanced["difference_y"].tolist())
    # The report gives each pair a variance of its own.
    assert ((balanced["ci_low_x"] - balanced["ci_low_y"]).abs() < balanced["se_x"] / 4).all()
    adjusted = holm(balanced["p_y"].to_numpy(), looks=2)
    assert balanced["p_adjusted_y"].tolist() == pytest.approx(adjusted.tolist())


def test_the_answers_beside_it_are_just_those_analyzed():
    files = analyze(named(complete(4, 3, 3), 1), "rating", exclude="3").attachments()
    answers = pd.read_csv(io.StringIO(files["analysis-answers.csv"]))
    assert answers["listener"].value_counts().to_dict() == {0: 9, 1: 9, 2: 9}
    assert "(1 | listener:system)" in files["analysis.R"]


def test_there_is_no_script_without_a_model():
    assert not analyze(named(complete(1, 3, 3), 1), "rating").attachments()
