"""A rating report's tables and figures, as an experimenter would script them with the peers.

python report_script.py RESPONSES.csv OUT FORMULA

In the peers' favor, it skips Satterthwaite's degrees of freedom, the prose, and typeset tables in
the PDF.
"""

import io
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from scipy import stats
from statsmodels.stats.multitest import multipletests
from sureal.dataset_reader import RawDatasetReader
from sureal.subjective_model import SubjectMLEModelProjectionSolver

LME4 = """
suppressMessages(library(lme4))
given <- commandArgs(trailingOnly = TRUE)
ratings <- read.csv(given[1], stringsAsFactors = TRUE)
fit <- lmer(as.formula(given[3]), ratings, control = lmerControl(calc.derivs = FALSE))
fixed <- cbind(mean = fixef(fit), as.matrix(vcov(fit)))
rownames(fixed) <- levels(ratings$system)
write.csv(fixed, file.path(given[2], "fixed.csv"))
write.csv(as.data.frame(VarCorr(fit)), file.path(given[2], "random.csv"))
"""


def pairs(ratings, means, covariance):
    first, second = np.triu_indices(len(means), 1)
    names = pd.DataFrame({"first": means.index[first], "second": means.index[second]})
    difference = means.to_numpy()[first] - means.to_numpy()[second]
    se = np.sqrt(
        covariance[first, first] + covariance[second, second] - 2 * covariance[first, second]
    )
    p = multipletests(2 * stats.norm.sf(abs(difference) / se), method="holm")[1]
    low, high = stats.norm.interval(0.95, difference, se)
    tests = names.assign(difference=difference, se=se, ci_low=low, ci_high=high, p_adjusted=p)
    matrix = np.zeros((len(means), len(means)))
    matrix[first, second] = np.sign(difference) * (p < 0.05)
    against_best = tests[(names == means.idxmax()).any(axis=1)]

    own = ratings.pivot_table(index="listener", columns="system", values="answer")
    ranks = [stats.wilcoxon((own[a] - own[b]).dropna()) for a, b in combinations(means.index, 2)]
    ranks = pd.DataFrame(map(tuple, ranks), columns=["statistic", "p"])
    return {
        "comparisons": tests,
        "significance": pd.DataFrame(matrix - matrix.T, means.index, means.index),
        "equivalence": against_best.assign(margin=lambda t: t.difference.abs() + 1.645 * t.se),
        "wilcoxon": names.join(ranks).assign(p_adjusted=multipletests(ranks.p, method="holm")[1]),
    }


def listener_bias(ratings):
    clips = [
        {"content_id": 0, "asset_id": index, "path": "", "os": clip.to_dict()}
        for index, (_, clip) in enumerate(ratings.set_index("listener").groupby("stimulus").answer)
    ]
    source = {"content_id": 0, "content_name": "", "path": "source"}
    reader = RawDatasetReader(SimpleNamespace(ref_videos=[source], dis_videos=clips))
    found = SubjectMLEModelProjectionSolver(reader).run_modeling()
    return pd.DataFrame({name: found[f"observer_{name}"] for name in ("bias", "inconsistency")})


def make_tables(ratings, out):
    fixed = pd.read_csv(out / "fixed.csv", index_col=0)
    means, covariance = fixed.pop("mean"), fixed.to_numpy()
    scores = ratings.groupby("system").answer.agg(["size", "mean", "median", "std"])
    scores["reach"] = pd.Series(1.96 * np.sqrt(np.diag(covariance)), means.index)
    arrival = pd.factorize(ratings.listener)[0]
    sizes = np.linspace(1, arrival.max() + 1, 16).astype(int)
    settling = {n: ratings[arrival < n].groupby("system").answer.mean() for n in sizes}
    return {
        "scores": scores.sort_values("mean"),
        "distribution": 100 * pd.crosstab(ratings.system, ratings.answer, normalize="index"),
        "variances": pd.read_csv(out / "random.csv"),
        "listeners": ratings.groupby("listener").size().to_frame("answers"),
        "listener_bias": listener_bias(ratings),
        "settling": pd.DataFrame(settling).T,
        **pairs(ratings, means, covariance),
    }


def make_figures(tables):
    names = ("scores", "distribution", "significance", "listener_bias", "settling")
    axes = {name: Figure((6.7, 9), layout="constrained").subplots() for name in names}
    scores, matrix = tables["scores"], tables["significance"]
    axes["scores"].errorbar(scores["mean"], scores.index, xerr=scores["reach"], fmt="o")
    tables["distribution"].plot.barh(stacked=True, ax=axes["distribution"])
    axes["significance"].imshow(matrix)
    axes["significance"].set_xticks(range(len(matrix)), matrix.index, rotation=90)
    axes["significance"].set_yticks(range(len(matrix)), matrix.index)
    axes["listener_bias"].plot("bias", "inconsistency", "o", data=tables["listener_bias"])
    axes["settling"].plot(tables["settling"])
    return {name: one.figure for name, one in axes.items()}


def main(responses, out, formula):
    out.mkdir(parents=True)
    subprocess.run(["Rscript", "-e", LME4, responses, out, formula], check=True)
    tables, html = make_tables(pd.read_csv(responses), out), []
    with pd.ExcelWriter(out / "results.xlsx", engine="xlsxwriter") as book:
        for name, rows in tables.items():
            rows.to_csv(out / f"{name}.csv")
            rows.to_latex(out / f"{name}.tex")
            rows.to_excel(book, sheet_name=name)
            html.append(rows.head(62).to_html())
    with PdfPages(out / "report.pdf") as pdf:
        for name, figure in make_figures(tables).items():
            figure.savefig(svg := io.StringIO(), format="svg")
            figure.set_layout_engine("none")
            figure.savefig(out / f"{name}.pdf")
            pdf.savefig(figure)
            (out / f"{name}.svg").write_text(svg.getvalue())
            html.append(svg.getvalue())
    (out / "report.html").write_text("\n".join(html))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
