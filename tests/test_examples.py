"""Each example plans, simulates and reports through the real commands, at its paper's size."""

import re
from collections import Counter
from itertools import permutations

import pandas as pd
import pytest

from earmark_experiments.protocol.checked_study import check_study_file
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.review.remarks import remarks
from earmark_experiments.protocol.study.study_file import read_protocol
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.services.datasets.dataset import Dataset
from earmark_experiments.services.reports.rehearsal import rehearse_rounds
from earmark_experiments.services.reports.writing import analyzed
from tests.support.papers import EXAMPLES, FILES, make_example

pytestmark = pytest.mark.slow


class Rehearsal:
    def __init__(self, name, installation):
        folder = installation.folder
        study = make_example(name, folder / "study")
        self.out = folder / "report"
        self.printed = installation.run("plan", study, "--out", folder / "plan.csv").stdout
        installation.run("load", study)
        installation.run("simulate", name, "--out", self.out)
        self.plan = pd.read_csv(folder / "plan.csv")
        for file in ("report.html", "report.pdf", "results.xlsx"):
            assert (self.out / file).stat().st_size > 1_000

    def table(self, part, name):
        return pd.read_csv(self.out / "tables" / part / f"{name}.csv")

    def figure(self, part, name):
        return (self.out / "figures" / part / f"{name}.svg").read_text("utf-8")

    def lists(self, part):
        """Each list's group and trials. A clip is the names in its path."""
        rows = self.plan[self.plan["part"] == part]
        for (_, group), own in rows.groupby(["list", "group"]):
            trials = {}
            for position, file in zip(own["position"], own["file"], strict=True):
                trials.setdefault(position, []).append(file.removesuffix(".wav").split("/"))
            yield group, list(trials.values())


@pytest.fixture
def rehearse(installation):
    return lambda name: Rehearsal(name, installation)


def cells(trials, level, speaker):
    return Counter((a[level], b[level], a[speaker] == b[speaker]) for a, b in trials)


def test_every_example_is_rehearsed():
    assert {path.stem for path in EXAMPLES.glob("*.yaml")} == set(FILES)


def test_p808(tmp_path):
    """In memory, since its report is that of any rating."""
    checked = check_study_file(make_example("p808", tmp_path))
    assert (checked.warnings(), checked.remarks()) == ([], [])
    for planned in checked.plan.lists(3):
        roles = Counter(trial.role for trial in planned.trials_of("quality"))
        assert roles == {"practice": 1, "test": 12, "check": 2}
    tests = [clip for clip in checked.sources.paths if clip.role == "test"]
    (remark,) = remarks(checked.protocol, tests, Plan(checked.protocol, tests))
    assert remark.kind == "no-checks"


def test_bilingual_speakers(rehearse):
    run = rehearse("bilingual-speakers")
    lists = list(run.lists("discrimination"))
    assert Counter(group for group, _ in lists) == {"female": 10, "male": 10}
    for group, trials in lists:
        assert list(cells(trials, 2, 1).values()) == [20] * 8
        assert {clip[0] for trial in trials for clip in trial} == {group}
        pairs = Counter((a[2], b[2], a[1], b[1]) for a, b in trials)
        assert Counter((a == b, n) for (_, _, a, b), n in pairs.items()) == {
            (True, 4): 4 * 5,
            (False, 1): 4 * 20,
        }
        sentences = Counter((a[1] == b[1], clip[3]) for a, b in trials for clip in (a, b))
        assert list(sentences.values()) == [2] * 160
        assert all(a[3] != b[3] for a, b in trials)
    assert "within" not in run.printed
    table = run.table("discrimination", "discrimination")
    table = table[table["group"].isin(["female", "male"]) & (table["condition"] != "overall")]
    assert list(table["n"]) == [400] * 8
    assert "English/German" in run.figure("discrimination", "percent-correct-pooled-all-groups")


def test_bilingual_synthesis():
    """In memory and with two listeners a group, since its 2,000 clips and 8 groups take long."""
    protocol = read_protocol(EXAMPLES / "bilingual-synthesis.yaml", Folder(EXAMPLES))
    names = re.findall(r"{(\w+)}", protocol.stimuli.pattern)
    stimuli = [
        Stimulus(file, dict(zip(names, file.removesuffix(".wav").split("/")[1:], strict=True)))
        for file in FILES["bilingual-synthesis"](None)
    ]
    dataset = rehearse_rounds(Dataset(protocol, stimuli, [], 8_000, simulated=True), 2)
    speech = {
        "I": {"English": "natural", "Mandarin": "natural"},
        "II": {"English": "within", "Mandarin": "within"},
        "III": {"English": "within", "Mandarin": "natural"},
        "IV": {"English": "across", "Mandarin": "natural"},
    }
    assert len({record.group for record in dataset.records}) == 8
    for record in dataset.records:
        experiment, sex = record.group.split("-")
        trials = [response.step.trial.stimuli for response in record.responses()]
        assert list(cells(trials, "language", "speaker").values()) == [20] * 8
        heard = {(c["sex"], c["language"], c["speech"]) for trial in trials for c in trial}
        assert heard == {(sex, *own) for own in speech[experiment].items()}
    table = analyzed(dataset)[0].tables["discrimination/discrimination"]
    assert list(table[table["condition"] == "English/Mandarin"]["n"]) == [160] * 8


def test_adapted_voices(rehearse):
    run = rehearse("adapted-voices")
    types = {"test-1": {"N", "SF"}, "test-2": {"N", "SA"}, "test-3": {"SF", "SA"}}
    lists = list(run.lists("discrimination"))
    assert Counter(group for group, _ in lists) == dict.fromkeys(types, 10)
    for group, trials in lists:
        assert list(cells(trials, 0, 1).values()) == [20] * 8
        assert {clip[0] for trial in trials for clip in trial} == types[group]
        assert all(a[2] != b[2] for a, b in trials)
    for _, trials in run.lists("similarity"):
        assert Counter(clip[0] for _, clip in trials) == {"SF": 10, "SA": 10}
        assert list(Counter(clip[1] for _, clip in trials).values()) == [4] * 5
        for reference, clip in trials:
            assert reference[:2] == ["N", clip[1]]
            assert reference[2] != clip[2]
    scores = run.table("similarity", "scores")
    assert list(scores[scores["group"].isin(types)]["n"]) == [100] * 6


def test_rapid_adaptation(rehearse):
    run = rehearse("rapid-adaptation")
    synthetic = ["SA5", "SA15", "SF5", "SF15"]
    pairs = [("N", "N"), *((s, s) for s in synthetic), *(("N", s) for s in synthetic)]
    for _, trials in run.lists("discrimination"):
        assert cells(trials, 1, 2) == {(*pair, same): 10 for pair in pairs for same in (0, 1)}
    for _, trials in run.lists("accent"):
        assert len({(clip[1], clip[2]) for (clip,) in trials}) == len(trials) == 50
    anova = run.table("discrimination", "anova")
    assert (8, 72) in set(zip(anova["df1"], anova["df2"], strict=True))
    assert run.table("accent", "consensus")["stimulus"].nunique() == 50
    mixed = [*((s, s) for s in synthetic), ("SA5", "SF5"), ("SA15", "SF15")]
    for _, trials in run.lists("across-accents"):
        assert cells(trials, 1, 2) == {(*pair, same): 10 for pair in mixed for same in (0, 1)}
    assert "SA5/SF5" in run.figure("across-accents", "percent-correct-group-Finnish")
    assert run.figure("accent", "shares-talkers-and-speech").count("Finnish · ") == 5


def test_voice_conversion_map(rehearse):
    run = rehearse("voice-conversion-map")
    orders = Counter()
    for group, trials in run.lists("map"):
        assert len({frozenset((a[1], b[1])) for a, b in trials}) == len(trials) == 210
        assert all(a[0] == b[0] == group and a[2] != b[2] for a, b in trials)
        orders.update((group, a[1], b[1]) for a, b in trials if a[1] != b[1])
    assert list(orders.values()) == [10] * 4 * len(list(permutations(range(20), 2)))
    assert list(run.table("map", "map").groupby("group").size()) == [20] * 4
    assert list(run.table("map", "similarity")["n"]) == [20] * 4 * 210
    assert list(run.table("map", "similarity_to_target")["target"]) == ["T"] * 4 * 20
    assert "as T" in run.figure("map", "similarity-to-T-group-SF1-TF1")
    assert "as T" in run.figure("map", "map-by-score-T-group-SF1-TF1")
    drawn = run.figure("map", "map-group-SF1-TF1")
    assert all(mark in drawn for mark in ("Ahocoder", "STRAIGHT", "stroke-dasharray"))


def test_communicative_functions(rehearse):
    run = rehearse("communicative-functions")
    assert list(run.plan.groupby("list")["file"].nunique()) == [7_287] * 12
    assert len(run.plan) == len(pd.read_csv(run.out / "responses.csv")) == 7_287 * 12
    assert len(run.table("functions", "consensus")) == 7_287
    labels = set(run.table("functions", "agreement")["label"])
    assert len(labels - {"overall"}) >= 16
    assert "follow-up: one after another" in labels
    consensus = run.table("functions", "consensus")
    aside = set(consensus["stimulus"][consensus["follow_up"] == "one after another"])
    assert aside
    assert not aside & set(run.table("functions", "corpus")["stimulus"])
