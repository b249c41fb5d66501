"""Adding listeners after a look at the results is counted, and allowed for."""

import pytest

from earmark_analysis import analyze_study
from earmark_experiments.apps.results.looks import looks_at
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.exports.files import export_file, view_clips
from earmark_experiments.services.reports.context import describe
from earmark_experiments.services.studies.lifecycle import add_listeners, close_study, reopen_study
from tests.support.datasets import responses_frame
from tests.support.experimenters import work
from tests.support.listeners import ApiListener
from tests.support.studies import RATING


@pytest.fixture
def play(load, http):
    study = load(screening=False)
    steps = {
        "listen": lambda: ApiListener(http).finish(lambda step: 1 + step["position"] % 5),
        "close": lambda: (close_study(study), work()),
        "add": lambda: add_listeners(study, 1),
        "reopen": lambda: reopen_study(study),
        "clips": lambda: view_clips(study, "", "", ""),
    }

    def play(story):
        for word in story.split():
            steps.get(word, lambda name=word: export_file(study, name))()
            study.refresh_from_db()
        return study

    return play


@pytest.mark.parametrize(
    ("story", "looks"),
    [
        ("listen close report.html", 1),
        ("listen close add listen", 1),
        ("listen payments.csv study.zip add listen", 1),
        ("responses.csv listen add listen", 1),
        ("listen close report.html add", 1),
        ("listen close report.html report.pdf add add listen", 2),
        ("listen close clips reopen listen", 2),
        ("listen responses.csv add listen responses.csv add listen", 3),
    ],
)
@pytest.mark.slow
def test_only_a_top_up_that_follows_a_look_counts(play, story, looks):
    assert looks_at(play(story)).number == looks


def test_the_report_corrects_for_it_and_says_so(play):
    dataset = stored_dataset(play("listen listen responses.csv add listen listen"))
    report = analyze_study(responses_frame(dataset), describe(dataset))
    assert "added once after results had been seen" in report.document().methods[1]
    assert describe(dataset).parts[0].options == {"scale": [1, 5], "looks": 2}
    pairs = report.tables[f"{RATING['name']}/comparisons"]
    assert pairs["p_adjusted"].min() == pytest.approx(min(1, 4 * len(pairs) * pairs["p"].min()))
