import json
import os
import re
import subprocess
import zipfile
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure as Canvas
from pypdf import PdfReader

from earmark_analysis import analyze, analyze_study, check_options, compare
from earmark_analysis.context import PartContext, StudyContext
from earmark_analysis.document import charts
from earmark_analysis.document.blocks import Figure, MainTable, Place, TableBlock
from earmark_analysis.errors import InputError
from earmark_analysis.renderers import files
from earmark_analysis.renderers.formatting import for_a_page
from earmark_analysis.renderers.latex import render_latex, render_main_table
from earmark_analysis.reports.settling import Settling
from tests.support.needs import program
from tests.support.pair_trials import balanced_pairs

pytestmark = pytest.mark.slow

ODD = r"R&D_50% \x{#} β≥"
MEANS = {"ckpt_40k": 4.0, "close": 3.95, "old": 2.5}


def ratings(means=MEANS, groups=("",), listeners=8, seed=0):
    rows = pd.DataFrame(
        product(groups, range(listeners), range(6), means),
        columns=["group", "listener", "sentence", "system"],
    ).astype(str)
    noise = np.random.default_rng(seed).normal(0, 0.5, len(rows))
    answer = (rows["system"].map(means) + noise).round().clip(1, 5)
    return rows.assign(listener=rows["group"] + "L" + rows["listener"], answer=answer)


def blocks(report, kind, place=None):
    sections = (one for chapter in report.document().chapters for one in chapter.sections)
    chosen = (one for one in sections if place in (None, one.place))
    return [block for one in chosen for block in one.blocks if isinstance(block, kind)]


def cells(report):
    table = blocks(report, MainTable)[0]
    return {name.text: own for name, *own in table.rows}


def said(report):
    return " ".join(text for one in report.document().findings for text in one.sentences)


def drawn(figure):
    figure.draw(canvas := Canvas())
    return canvas.axes[0]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Two parts on the same systems. On the second's scale the lowest is best."""
    effort = ratings({"ckpt_40k": 3.5, "close": 3.4, "old": 1.5}, seed=1).assign(part="effort")
    rows = pd.concat([ratings().assign(part="mos"), effort]).astype(str)
    parts = [
        PartContext("mos", "rating", options={"names": [f"old={ODD}", "ckpt_40k=Proposed"]}),
        PartContext(
            "effort", "rating", options={"best": "lowest", "planned": "close vs old", "margin": 0.3}
        ),
    ]
    report = analyze_study(rows.reset_index(drop=True), StudyContext("Voices", parts))
    report.write(folder := tmp_path_factory.mktemp("report"))
    return report, folder


def test_a_parts_scales_share_one_table_in_the_studys_order():
    scales = dict.fromkeys(["signal", "background", "overall"], (1, 5))
    before = [ratings(listeners=4).assign(part=name, scale="") for name in "abcd"]
    noise = [ratings(listeners=4).assign(part="noise", scale=name) for name in scales]
    parts = [PartContext(name, "rating") for name in "abcd"]
    parts.append(PartContext("noise", "rating", options={"scale": scales}))
    rows = pd.concat([*before, *noise], ignore_index=True).astype(str)
    last = blocks(analyze_study(rows, StudyContext("Noise", parts)), MainTable)[-1]
    assert last.headers[-3:] == [f"noise, {name}: Mean rating" for name in scales]


def test_one_table_has_every_part_with_its_own_best_and_marks(study):
    table = cells(study[0])
    assert list(table) == [ODD, "Proposed", "close"]
    assert [(cell.bold, cell.marks) for cell in table[ODD]] == [(False, "*"), (True, "")]
    assert [cell.marks for cell in table["close"]] == ["", "*"]
    scores = study[0].tables["mos/scores"].set_index("system").loc["old"]
    margin = max(scores["ci_high"] - scores["mean"], scores["mean"] - scores["ci_low"])
    assert table[ODD][0].text == f"{scores['mean']:.2f} ± {margin:.2f}"
    assert table[ODD][1].result == ("effort", "old", {})


def test_page_one_holds_the_answer_and_every_pair_comes_last(study):
    first, *rest = (page.extract_text() for page in PdfReader(study[1] / "report.pdf").pages)
    marks = ["Earmark read", "Findings", "Figure 1.", "Table 1.", cells(study[0])[ODD][0].text]
    assert [first.index(mark) for mark in marks] == sorted(first.index(mark) for mark in marks)
    page = (study[1] / "report.html").read_text(encoding="utf-8")
    assert re.findall("<h2[^>]*>(.*)</h2>", page) == [
        *("Findings", "Methods", "mos", "effort", "Appendix")
    ]
    assert page.index(">Appendix</h2>") < page.index("first system minus the second")
    assert "ckpt_40k" not in page + first + "".join(rest)


def test_scripts_keep_the_given_names_and_latex_gets_the_printed_ones(study):
    tables = study[1] / "tables/effort"
    assert set(pd.read_csv(tables / "scores.csv")["system"]) == set(MEANS)
    rows = (tables / "scores.tex").read_text(encoding="utf-8").splitlines()[5:8]
    assert [row[:3] for row in rows] == [r"R\&", "Pro", "clo"]


def test_the_latex_compiles_into_a_paper_s_columns(study, tmp_path):
    def written(table, name):
        (tmp_path / f"{name}.tex").write_text(render_main_table(table), encoding="utf-8")
        return name

    grouped = analyze(balanced_pairs(3, ["f", "m"]).drop(columns="condition"), "same-different")
    others = [
        written(blocks(grouped, MainTable)[0], "grouped"),
        written(blocks(analyze(ratings(), "rating"), MainTable)[0], "narrow"),
    ]
    planned = (study[1] / "tables/effort/planned.tex").read_text(encoding="utf-8")
    (tmp_path / "planned.tex").write_text(
        rf"\begin{{table*}}\small{planned}\end{{table*}}", "utf-8"
    )
    others.append("planned")
    main, *plain = sorted((study[1] / "tables").rglob("*.tex"), key=lambda one: one.stem != "main")
    paper = [
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,longtable,graphicx}",
        r"\begin{document}\hfuzz=0pt",
        *(rf"\input{{{name}}}" for name in [main, *others]),
        rf"\noindent\includegraphics{{{study[1]}/figures/main-column.pdf}}\clearpage",
        r"\typeout{The plain tables}\onecolumn",
        *(rf"\input{{{name}}}\par" for name in plain),
        r"\end{document}",
    ]
    (tmp_path / "paper.tex").write_text("\n".join(paper), encoding="utf-8")
    command = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    # Fonts that TeX has to make go there too.
    own = os.environ | {"TEXMFVAR": str(tmp_path)}
    run = subprocess.run(command, cwd=tmp_path, env=own, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    assert "Overfull" not in run.stdout.partition("The plain tables")[0]
    text = "".join(page.extract_text() for page in PdfReader(tmp_path / "paper.pdf").pages)
    assert cells(study[0])["Proposed"][0].text.replace(" ", "") in text.replace(" ", "")


def test_the_word_table_has_real_bold_and_superscripts(study):
    with zipfile.ZipFile(study[1] / "tables/main.docx") as package:
        parts = {name: ElementTree.fromstring(package.read(name)) for name in package.namelist()}
    rows = parts["word/document.xml"].findall(".//{*}tr")
    runs = [
        (run.findtext("{*}t"), [one.tag.partition("}")[2] for one in run.find("{*}rPr")])
        for run in rows[1].findall(".//{*}r")
    ]
    mos, effort = cells(study[0])[ODD]
    assert runs == [
        (ODD, ["sz"]),
        (mos.text, ["sz"]),
        ("*", ["sz", "vertAlign"]),
        (effort.text, ["b", "sz"]),
    ]


@pytest.mark.parametrize("stem", ["main", "mos/scores"])
def test_figures_come_at_two_widths_with_real_text(study, stem):
    for ending, centimeters in (("", 17), ("-column", 8)):
        (page,) = PdfReader(study[1] / f"figures/{stem}{ending}.pdf").pages
        assert page.mediabox.width / 72 * 2.54 == pytest.approx(centimeters, abs=0.05)
        assert "Proposed" in page.extract_text()


def test_the_outline_names_files_that_exist(study):
    pages = json.loads((study[1] / "report.json").read_text(encoding="utf-8"))
    files = re.findall(r"'file': '(figures/[^']*)'", str(pages))
    assert files
    assert all((study[1] / file).is_file() for file in files)


def test_lines_and_bars_differ_by_more_than_color():
    axes = Canvas().subplots()
    lines = axes.plot(np.eye(4))
    charts.legend(axes, lines, "abcd")
    assert len({str(line._unscaled_dash_pattern) for line in lines}) == 4
    charts.stacked_bars(axes, pd.DataFrame(np.ones((1, 8))))
    assert len({bars.get_hatch() for bars in axes.collections[1:]}) == 7


def test_groups_share_tables_and_keep_only_their_cautions_on_page_one():
    rows = pd.concat([ratings(groups=["f"]), ratings(groups=["m"], listeners=3)])
    report = analyze(rows, "rating")
    assert blocks(report, MainTable)[0].headers == ["System", "f", "m"]
    (scores,) = (table for table in blocks(report, TableBlock) if table.name == "scores")
    assert scores.rows["group"].tolist() == list("fffmmm")
    leading = [
        s for one in report.document().findings if one.place == Place.ANSWER for s in one.sentences
    ]
    assert re.match("Mean rating: the best was (ckpt_40k|close) in ", leading[0])
    assert not any("pairs of" in sentence for sentence in leading)
    assert any("only 3 listeners" in text and "Group m" in text for text in leading)
    assert {"scores group f", "scores group m"} <= {one.name for one in blocks(report, Figure)}


def test_an_interval_is_one_column_and_none_is_empty():
    rows = pd.DataFrame({"when": ["2026-03-09T14:05:59+00:00"], "mean": 2.5, "ci_low": 2.0})
    columns = for_a_page(rows.assign(ci_high=3.0, sd=np.nan, reason=""))
    assert {column.header: column.cells[0] for column in columns} == {
        "When": "9 Mar 2026, 14:05 UTC",
        "Mean": "2.50",
        "95% interval": "2.00 to 3.00",
    }


def test_a_figure_s_names_move_with_their_values():
    report = analyze(ratings(), "rating", names="old=Old, close")
    axes = drawn(blocks(report, Figure, Place.OPENING)[0])
    names = [label.get_text() for label in axes.get_yticklabels()]
    assert names == ["Old", "close", "ckpt_40k"]
    means = report.tables["scores"].set_index("system")["mean"]
    assert {names[int(y)].lower(): x for x, y in axes.lines[0].get_xydata()} == dict(means)


def test_names_that_are_words_or_numbers_leave_the_sentences_alone():
    rows = ratings({"3": 4.0, "A": 3.0, "the": 2.0})
    told = said(analyze(rows, "rating", names={"3": "Ours", "A": "Theirs", "the": "Old"}))
    plain = rows.replace({"system": {"3": "Ours", "A": "Theirs", "the": "Old"}})
    assert told == said(analyze(plain, "rating"))


def test_a_printed_name_changes_no_result():
    rows = ratings({"reference": 5.0, "new": 3.0, "old": 2.0})
    rows["answer"] *= 20
    rows.loc[rows["system"] == "reference", "answer"] = 100
    rows.loc[(rows["listener"] == "L0") & (rows["system"] == "reference"), "answer"] = 50
    plain = cells(analyze(rows, "mushra"))
    named = cells(analyze(rows, "mushra", names="reference=Studio, old=Reference"))
    assert [named[name] for name in ("Studio", "new", "Reference")] == list(plain.values())


def answers_of(paradigm):
    rows = ratings().drop(columns="group")
    good = rows["answer"] > 3
    pairs = rows[rows["system"] != "old"].rename(columns={"system": "second"}).assign(first="old")
    swapped = pairs.assign(first=pairs["second"], second="old", answer=3 - pairs["answer"])
    truth = np.where(rows["sentence"] < "3", "a", "b")
    return {
        "transcription": rows.assign(truth="a b c", answer=np.where(good, "a b c", "a x c")),
        "preference": pd.concat([pairs.assign(answer=pairs["answer"] - 3), swapped]),
        "classification": rows.assign(
            stimulus=rows["system"] + rows["sentence"],
            truth=truth,
            answer=np.where(good, truth, "a"),
        ),
        "detection": rows.assign(score=rows["answer"] + (truth == "a")).assign(
            truth=np.where(truth == "a", "target", "nontarget")
        ),
        "abx": rows.rename(columns={"system": "condition"}).assign(
            truth="first", answer=np.where(good, "first", "second")
        ),
    }[paradigm].reset_index(drop=True)


@pytest.mark.parametrize(
    "paradigm", ["transcription", "preference", "classification", "detection", "abx"]
)
def test_every_paradigm_has_a_main_table_that_names_leave_as_it_is(paradigm):
    rows, planned = answers_of(paradigm), {"planned": "ckpt_40k vs old"}
    options = {} if paradigm == "detection" else planned
    plain = cells(analyze(rows, paradigm, **options))
    named = analyze(rows, paradigm, names="close=Z, ckpt_40k=Proposed", **options)
    assert [name for name in cells(named) if name != "overall"][:2] == ["Z", "Proposed"]
    assert cells(named)["Proposed"] == plain["ckpt_40k"]
    assert "ckpt_40k" not in said(named) + " ".join(named.document().methods)


def test_options_and_conditions_follow_their_names():
    names = "Eng=English, A=Anna"
    report = analyze(balanced_pairs(3), "same-different", names=names, target="A")
    assert "English/Man" in cells(report)
    assert "Against Anna" in said(report)
    assert cells(report)["English/Man"][0].result.name == "Eng/Man"


def test_labels_can_be_renamed_inside_sets_of_tags():
    rows = ratings().assign(stimulus=lambda r: r["system"] + r["sentence"])
    rows = rows.assign(answer=np.where(rows["answer"] > 3, "q|bc", "bc")).drop(columns="system")
    assert list(cells(analyze(rows, "tagging", names="q=Question"))) == ["Question", "bc"]


def test_a_comparison_matches_systems_by_their_given_names():
    one, other = ratings(), ratings(seed=1)
    report = compare(one, other, "rating", first_options={"names": "ckpt_40k=Proposed"})
    assert set(report.tables["differences"]["name"]) == {"ckpt_40k", "close", "old"}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("old=", "should be a name and what to print"),
        ("old=A, old=B", "'old' is named twice"),
        ("old=A, close=A", "two things would be printed as 'A'"),
    ],
)
def test_badly_written_names_are_refused_without_any_answers(names, cause):
    with pytest.raises(InputError, match=cause):
        check_options("abx", {"names": names})


@pytest.mark.parametrize(
    ("names", "cause"),
    [("ckpt_4k=A", "named 'ckpt_4k'.*ckpt_40k"), ("old=close", "so would another")],
)
def test_names_that_do_not_fit_the_answers_are_refused(names, cause):
    with pytest.raises(InputError, match=cause):
        analyze(ratings(), "rating", names=names)


def test_findings_give_way_to_the_planned_figure_and_the_main_table(tmp_path, monkeypatch):
    real = files.draw_svg
    blank = '<svg xmlns="http://www.w3.org/2000/svg" width="480pt" height="200pt"/>'
    monkeypatch.setattr(
        files, "draw_svg", lambda one, *a, **k: real(one, *a, **k) if "plan" in one.name else blank
    )
    monkeypatch.setattr(Settling, "findings", lambda _: [f"Remark {n}." for n in range(50)])
    report = analyze(ratings(listeners=3), "rating", planned="ckpt_40k vs old, close vs old")
    report.write(tmp_path)
    first, second, *_ = (
        " ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "report.pdf").pages
    )
    for mark in ["close was rated", "only 3 listeners", "The planned differences", "Results by"]:
        assert mark in first
    assert cells(report)["old"][0].text in first
    assert re.findall(r"Remark (\d+)", first + second) == list(map(str, range(50)))
    assert "Remark 49" in second.partition("More findings")[2]
    top, _, rest = (tmp_path / "report.html").read_text("utf-8").partition("Results by")
    assert "close was rated" in top
    assert "Remark 49" not in top
    assert re.findall(r"Remark (\d+)", top + rest) == list(map(str, range(50)))


def test_where_no_system_is_best_page_one_has_each_group_s_answer_and_maps_fit_a_column():
    rows = pd.DataFrame(product("fm", range(4), "ABCDEFGHIJKLMNOPQRS"))
    rows = rows.set_axis(["group", "listener", "first"], axis=1).assign(second="T")
    rows["answer"] = np.where(rows["first"] == "B", "same", "different")
    report = analyze(rows, "same-different", target="T")
    leading = (one for one in report.document().findings if one.place == Place.ANSWER)
    assert "Group m: Against T, listeners said “same” most often to B" in str(list(leading))
    tall = [one for one in blocks(report, Figure) if one.name.startswith("similarity-to")]
    assert [(one.narrow, one.both_widths) for one in tall] == [(False, True)] * 2


def test_a_lopsided_interval_is_given_by_its_limits():
    report = analyze(answers_of("abx"), "abx")
    row = report.tables["discrimination"].set_index("condition").loc["old"]
    limits = f"{row['percent_correct']:.1f} [{row['ci_low']:.1f}, {row['ci_high']:.1f}]"
    assert cells(report)["old"][0].text == limits


@pytest.mark.parametrize("systems", [3, 9])
def test_an_interaction_plot_goes_from_the_best_down_and_keeps_its_colors(systems):
    rows = ratings({f"system {n}": 1 + 0.5 * n for n in range(systems)}, listeners=4)
    rows["sex"] = np.where(rows["sentence"] < "3", "F", "M")
    best = rows["system"] == f"system {systems - 1}"
    rows["source"] = rows["sex"].mask(best, "")
    report = analyze(rows, "rating", by="sex, source" if systems == 3 else "sex")
    plots = [drawn(one) for one in blocks(report, Figure) if one.name.startswith("cells")]
    if systems == 3:
        every, fewer = ([line.get_color() for line in axes.lines] for axes in plots)
        assert every[1:] == fewer
    else:
        names = [label.get_text() for label in plots[0].get_yticklabels()]
        assert names == list(report.tables["ranks"]["system"])


def test_latex_spells_out_greek_symbols_and_names_the_engine_for_other_letters():
    symbol, word = (render_latex(pd.DataFrame({"system": [one]})) for one in ("β-VAE", "Ελλάδα"))
    assert r"\ensuremath{\beta}-VAE" in symbol
    assert "Ελλάδα" in word
    assert ["LuaLaTeX" in text for text in (symbol, word)] == [False, True]
