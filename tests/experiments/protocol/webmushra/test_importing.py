from collections import Counter

import pytest
from click.testing import CliRunner

from earmark.cli import main
from earmark_experiments.protocol.checked_study import check_study_file
from tests.support.webmushra import config_of, files_of, likert, mushra


class Moved:
    """A test after `earmark import`, as `earmark plan` reads it."""

    def __init__(self, folder, config, *options, lacking=()):
        for name, data in files_of(config).items():
            if name not in lacking:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
        words = ["import", folder / "configs/test.yaml", "--out", folder / "out", *options]
        done = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        self.status, self.said = done.exit_code, done.output
        if not self.status:
            checked = check_study_file(folder / "out/study.yaml")
            self.protocol, self.parts = checked.protocol, checked.protocol.parts
            self.lists = [
                [s.trial for s in one.steps if s.trial.stimuli] for one in checked.plan.lists(20)
            ]

    def orders(self, attribute="sentence"):
        return {tuple(trial.stimuli[0][attribute] for trial in trials) for trials in self.lists}


@pytest.fixture
def moved(tmp_path):
    return lambda *pages, **keys: Moved(tmp_path, config_of(*pages, **keys))


def systems(trial):
    """Each slot's system, with the anchors by their names."""
    kinds = trial.slots or [""] * len(trial.stimuli)
    pairs = zip(trial.stimuli, kinds, strict=True)
    return tuple(kind if "anchor" in kind else clip["system"] for clip, kind in pairs)


def test_a_random_group_of_mushra_pages_is_one_balanced_part(moved):
    test = moved(["random", *([mushra(name, createAnchor35=True)] for name in "xyz")])
    (part,) = test.parts
    assert (part.design.type, part.question, part.switching) == (
        "side-by-side",
        "How close?",
        "keep",
    )
    assert (test.protocol.loudness, test.protocol.screening.checks) == ("keep", "flag")
    assert len(test.orders()) > 3
    for trial in test.lists[0]:
        page = trial.stimuli[0]["sentence"]
        assert trial.slots[0] == "open"
        assert sorted(systems(trial)[1:]) == ["a", "anchor35", "b", "reference"]
        assert {c.file for c in trial.stimuli} == {
            f"../audio/{s}/{page}.wav" for s in ("a", "b", "ref")
        }


def test_pages_keep_their_order_and_their_own_conditions(moved):
    test = moved(mushra("z", "abc"), mushra("y", "ba", randomize=False), mushra("x", "a"))
    assert (len(test.parts), test.orders()) == (1, {("z", "y", "x")})
    first, second, third = ({systems(trials[n]) for trials in test.lists} for n in range(3))
    assert len(first) > 5
    assert {tuple(sorted(one[1:])) for one in first} == {("a", "b", "c", "reference")}
    assert second == {("reference", "b", "a", "reference")}
    assert third == {("reference", "a", "reference"), ("reference", "reference", "a")}


def test_nested_groups_stay_together(moved):
    test = moved(["random", [mushra("p"), mushra("q")], ["random", mushra("x"), mushra("y")]])
    assert set(map("".join, test.orders())) == {"pqxy", "pqyx", "xypq", "yxpq"}


def test_pages_that_ask_different_things_are_never_pooled(moved):
    test = moved(
        mushra("x", id="training"),
        mushra("x", content="Trial 1 of 2. Natural?"),
        mushra("y", content="Trial 2 of 2. Natural?"),
        mushra("p", name="Clarity"),
        mushra("p", name="Warmth"),
        mushra("z", createAnchor70="no", switchBack=True),
    )
    assert [p.name for p in test.parts] == ["training", "mushra", "p", "p-2", "z"]
    assert test.parts[1].question == "Natural?"
    assert not test.parts[0].screens_by_reference
    assert (test.parts[4].anchors, test.parts[4].switching) == ((7,), "restart")
    assert "`createAnchor70: no` counts as true" in test.said
    assert "There are 4 mushra parts" in test.said


def test_random_blocks_of_different_tasks_are_counterbalanced_with_their_texts(moved):
    intro = {"type": "generic", "name": "Part B", "content": "Now <i>rate</i>."}
    test = moved(["random", mushra("x"), [intro, likert("y", "a")]])
    assert test.orders() == {("x", "y"), ("y", "x")}
    assert test.parts[1].instructions.startswith("## Part B\n\nNow *rate*.")


def test_an_order_that_cannot_stay_random_is_named_first(moved):
    test = moved(mushra("training"), ["random", mushra("x"), likert("y", "a")])
    assert test.orders() == {("training", "x", "y")}
    assert "webMUSHRA:\n- Pages x and y: The order is no longer random" in test.said


def test_a_paired_comparison_sets_each_condition_against_the_reference(moved):
    test = moved(mushra("x", type="paired_comparison", unforced="No idea"))
    assert test.parts[0].paradigm == "abx"
    assert Counter(systems(trial) for trials in test.lists for trial in trials) == {
        (*pair, "reference"): 10 for s in "ab" for pair in (("reference", s), (s, "reference"))
    }
    assert "“No idea” is not offered" in test.said


def test_a_likert_scale_keeps_its_values_and_a_page_its_clips(moved):
    test = moved(likert("x", kind="multi"), likert("y", "abc", maxStimuli=1))
    assert [(p.value, p.label) for p in test.parts[0].scale] == [
        (-1, "Worse"),
        (0, ""),
        (1, "Better"),
    ]
    assert test.orders() == {("x", "x", "y")}
    assert sorted(Counter(systems(trials[2]) for trials in test.lists).values()) == [6, 7, 7]
    assert "Page x: The clips of a page are rated one after another" in test.said


def test_several_scales_of_words_are_numbered_in_order(moved):
    words = [{"value": "low", "label": "Low", "img": "star.png"}, {"value": "high"}]
    test = moved(likert("x", "abc", response=[words, words], maxStimuli=2))
    (part,) = test.parts
    assert [[(p.value, p.label) for p in s.scale] for s in part.scales] == [
        [(1, "Low"), (2, "high")]
    ] * 2
    assert (len(part.variants()), len(test.lists[0])) == (1, 2)
    assert "1 for 'low', 2 for 'high'" in test.said


def test_a_text_for_each_clip_is_shown_with_it(moved):
    test = moved(["random", *(likert(name, "a", content=f"It says {name}.") for name in "xyz")])
    (part,) = test.parts
    assert {part.display_trial(t)["text"] for t in test.lists[0]} == {
        f"It says {n}." for n in "xyz"
    }


def test_a_file_that_serves_twice_is_played_twice(moved, tmp_path):
    stimuli = {"Reference": "audio/ref/x.wav", "anchor35": "audio/a/x.wav"}
    for _ in range(2):
        test = moved(mushra("x", stimuli=stimuli, createAnchor35=True))
    rated = sorted(systems(test.lists[0][0])[1:])
    assert rated == ["Reference-2", "anchor35", "anchor35-2", "reference"]
    assert len(list(tmp_path.glob("out/copies/*/*"))) == 1


def test_the_pages_around_the_trials(moved):
    choice = [{"value": "f", "label": "Female"}, {"value": "m", "label": "Male"}]
    questions = [
        {"type": "number", "name": "your age", "label": "Age", "min": 18, "default": 30},
        {"type": "likert", "name": "sex", "label": "Sex", "response": choice},
        {"type": "long_text", "name": "more", "label": "More?", "optional": True},
    ]
    test = moved(
        {"type": "generic", "name": "Hello", "content": "<b>Read</b> this"},
        {"type": "consent", "content": "I agree", "mustConsent": True},
        {"type": "volume", "name": "Volume", "content": "Not too loud", "defaultVolume": 0.5},
        mushra("x", colour="red"),
        {"type": "generic", "id": "rest", "name": "Rest", "content": "Breathe"},
        {"type": "finish", "popupContent": "Bye", "questionnaire": questions},
        testname="Codecs",
        language="de",
    )
    study = test.protocol
    assert (study.slug, study.title, study.language) == ("moved", "Codecs", "de")
    assert (study.welcome, study.consent) == ("## Hello\n\n**Read** this", "I agree")
    assert study.words == {"sound": "Volume", "sound_text": "Not too loud", "finished_text": "Bye"}
    assert [part.paradigm for part in test.parts] == ["mushra", "text", "questionnaire"]
    age, sex, more = test.parts[2].questions
    assert (age.name, age.min, sex.choices, more.optional) == (
        "your-age",
        18,
        ("Female", "Male"),
        True,
    )
    for named in (
        "stores each answer at once",
        "`colour`",
        "`defaultVolume`",
        "`default` of",
        "'Female' for 'f'",
    ):
        assert named in test.said


@pytest.mark.parametrize(
    ("page", "message"),
    [
        (mushra("x", type="bs1116"), "no page of the type `bs1116` (x)"),
        (mushra("x", reference=None), "page x: `reference` names no audio file"),
        (mushra("x", reference="configs/test.yaml"), "configs/test.yaml: "),
        (mushra("x", reference="https://example.org/a.wav"), "is on the web"),
        (mushra("x", reference="x" * 300), "cannot be a file's path"),
        (mushra("x", [f"s{n}" for n in range(30)]), "31 sliders"),
        (likert("x", response="five"), "must list the points"),
        ([mushra("x"), "random"], "'random' stands among the pages"),
        ({"type": "generic"}, "none of its pages plays"),
    ],
)
def test_what_cannot_run_is_refused_and_nothing_is_written(moved, tmp_path, page, message):
    test = moved(page)
    assert test.status == 2
    assert message in test.said
    assert not (tmp_path / "out").exists()


def test_audio_that_lies_elsewhere_is_asked_for(tmp_path):
    config = config_of(mushra("x"))
    Moved(tmp_path / "disk", config)
    refused = Moved(
        tmp_path / "here", config, lacking=files_of(config).keys() - {"configs/test.yaml"}
    )
    assert "'audio/b/x.wav' does not exist" in refused.said
    assert "--audio" in refused.said
    found = Moved(tmp_path / "here", config, "--audio", tmp_path / "disk")
    assert found.lists[0][0].stimuli[0].file == "../../disk/audio/ref/x.wav"


def test_another_study_is_not_overwritten(moved, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/study.yaml").write_text("slug: mine")
    assert "exists already" in moved(mushra("x")).said
    assert (tmp_path / "out/study.yaml").read_text() == "slug: mine"


def test_the_way_back_to_a_recruiter_is_kept(moved):
    popup = "Go <a href='https://example.org/done?cc=1'>back</a>."
    test = moved(mushra("one"), {"type": "finish", "popupContent": popup})
    assert test.protocol.words["finished_text"] == "Go back. https://example.org/done?cc=1"
    assert "are written out" in test.said


def test_what_can_change_the_results_is_listed_first(moved):
    words = [{"value": "good"}, {"value": "poor"}]
    said = moved(*(likert(name, ["a"], response=words) for name in ("one", "two"))).said
    assert max(said.index("as one system"), said.index("as the best")) < said.index("cannot skip")
