"""What a trial shows of its clip, how its own labels are placed, and feedback after each."""

from collections import Counter
from random import Random

import pytest

from earmark_analysis.errors import InputError
from earmark_analysis.reports.analysis import load_part
from earmark_experiments.protocol.paradigms import PARADIGMS
from earmark_experiments.protocol.planning.attributes import with_attributes_renamed
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.review.remarks import remarks
from earmark_experiments.protocol.rounds.cascade import checked_plan
from earmark_experiments.protocol.screening.agreement import disagreeing
from earmark_experiments.services.datasets.dataset import Dataset
from earmark_experiments.services.reports.rehearsal import rehearse_rounds
from tests.support.datasets import responses_frame
from tests.support.rhymes import RHYMES, as_stimuli, rhyme_rows
from tests.support.studies_in_memory import crossed, gap, study

CHECK = {"file": "check.wav", "role": "check", "expected": "Zib", "pair": "zib|sib", "word": "zib"}
SIDES = {"condition": "system", "item": "sentence"}


def dealt(part, rows, lists=1):
    protocol = study(part)
    trials = [one.trials_of(part["name"]) for one in Plan(protocol, as_stimuli(rows)).lists(lists)]
    return protocol.parts[0], trials


def remarked(part, stimuli):
    protocol = study({"name": "part"} | part)
    found = remarks(protocol, stimuli, Plan(protocol, stimuli))
    return {one.kind for one in found if one.text.startswith("Part ")}


@pytest.mark.parametrize(
    ("size", "sets", "design"),
    [(2, 4, "every"), (2, 5, "latin-square"), (6, 2, "every"), (3, 3, "latin-square")],
)
def test_the_right_label_is_balanced_in_each_list_for_each_system_and_clip(size, sets, design):
    pairs = {"|".join(f"w{n}{place}" for place in range(size)): "" for n in range(sets)}
    keys = {"type": design} | ({"condition": "system", "item": "word"} if design != "every" else {})
    _, lists = dealt(RHYMES | {"design": keys}, rhyme_rows(pairs, "abc"), 36)
    by_clip = {}
    for trials in lists:
        placed = [(t.stimuli[0], t.labels.index(t.stimuli[0]["word"])) for t in trials]
        assert all(sorted(t.labels) == t.stimuli[0]["pair"].split("|") for t in trials)
        for systems in ("abc", "a", "b", "c"):
            assert gap((n for clip, n in placed if clip["system"] in systems), range(size)) <= 1
        for clip, place in placed:
            by_clip.setdefault(clip, []).append(place)
    assert max(gap(places, range(size)) for places in by_clip.values()) <= 2


def test_a_check_in_training_looks_like_any_other_trial():
    keys = RHYMES | {"feedback": "always", "question": "{pair}?", "show_text": "pair"}
    part, (trials,) = dealt(keys, [*rhyme_rows(), CHECK])
    shown = {trial.stimuli[0].file: part.display_trial(trial) for trial in trials}
    assert Counter(map(frozenset, shown.values())) == {
        frozenset(["question", "text", "labels", "expected"]): 17
    }
    assert shown["check.wav"]["expected"] == "zib"


def test_without_training_no_step_tells_its_answer():
    part, (trials,) = dealt(RHYMES | {"feedback": True}, [*rhyme_rows(), CHECK])
    assert {tuple(part.display_trial(trial)) for trial in trials} == {("labels",)}


@pytest.mark.parametrize(
    ("keys", "row", "message"),
    [
        ({}, {"pair": ""}, "the pair of x.wav holds 0 labels"),
        ({}, {"pair": "gip"}, "holds 1 label, and needs 2"),
        ({}, {"pair": "gip|gip"}, "'gip' twice"),
        ({}, {"word": "bap"}, "'bap', which listeners cannot choose"),
        ({}, {"word": "gip|kip"}, "holds several labels"),
        ({}, {"role": "check", "expected": "gip", "pair": ""}, "the pair of x.wav holds 0"),
        ({}, {"role": "practice", "pair": ""}, "the pair of x.wav holds 0"),
        ({}, {"role": "check", "expected": "bap"}, "expected answer of x.wav is 'bap'"),
        ({"question": "{feature}?"}, {}, "feature is empty for x.wav"),
        ({"show_text": "feature"}, {"role": "check", "expected": "gip"}, "feature is empty"),
        ({"response_keys": ["f", "j"]}, {"pair": "gip|kip|tip"}, "2 `response_keys`"),
        ({"feedback": "always"}, {"word": ""}, "word is empty for x.wav"),
        ({"feedback": "always", "truth": None}, {}, "needs a right answer"),
        ({"labels": ["a", "b"]}, {}, "Keep one of the two"),
        ({"comment": True, "timing": {"deadline_ms": 900}}, {}, "no time to type"),
    ],
)
def test_what_a_trial_could_not_show_is_refused_before_opening(keys, row, message):
    odd = {"file": "x.wav", "system": "new", "word": "gip", "pair": "gip|kip"} | row
    with pytest.raises(ValueError, match=message):
        dealt(RHYMES | keys, [*rhyme_rows(), odd])


def test_a_check_that_another_part_can_answer_is_left_to_it():
    rating = {"name": "mos", "paradigm": "rating"}
    stimuli = as_stimuli(
        [*rhyme_rows(), CHECK, {"file": "5.wav", "role": "check", "expected": "5"}]
    )
    (planned,) = Plan(study(RHYMES, rating), stimuli).lists(1)
    checks = [(s.part, s.trial.expected) for s in planned.steps if s.trial.role == "check"]
    assert checks == [("drt", "Zib"), ("mos", "5")]


def test_labels_may_differ_by_their_capitals_alone():
    part, (trials,) = dealt(RHYMES, rhyme_rows({"REcord|reCORD": ""}))
    assert all(part.known_answer(trial) == trial.stimuli[0]["word"] for trial in trials)
    with pytest.raises(InputError, match="must be one of"):
        part.fit({"answer": "record"}, trials[0])


@pytest.mark.parametrize(
    ("paradigm", "keys"),
    [
        ("preference", {"graded": True, "design": {"type": "all-pairs", **SIDES}}),
        ("abx", {"design": {"type": "all-pairs", **SIDES}}),
        ("mushra", {"design": {"type": "side-by-side", **SIDES}}),
        ("transcription", {"truth": "system"}),
    ],
)
def test_a_text_is_shown_once_however_many_clips_say_it(paradigm, keys):
    keys = keys | {"name": "p", "paradigm": paradigm, "show_text": "sentence"}
    protocol = study(keys | {"question": "{sentence}?"})
    (planned,) = Plan(protocol, crossed(system=3, sentence=2)).lists(1)
    for _, _, trial in planned.steps:
        shown, sentence = protocol.parts[0].display_trial(trial), trial.stimuli[0]["sentence"]
        assert (shown["text"], shown["question"]) == (sentence, f"{sentence}?")


@pytest.mark.parametrize(
    ("keys", "kinds"),
    [
        ({"question": "Which of {pair}?", "show_text": "feature"}, set()),
        ({"question": "Did you hear {word}?"}, {"shown-attribute-gives-answer"}),
        ({"show_text": "file"}, {"shown-attribute-unblinds"}),
        ({"question": "What does {system} say?"}, {"shown-attribute-unblinds"}),
        ({"question": "Did you hear {wrod}?"}, {"braces-as-typed"}),
        ({"instructions": "Listen for {word}."}, {"braces-as-typed"}),
        ({"truth": None}, {"unused-truth"}),
    ],
)
def test_the_review_remarks_on_what_is_given_away(keys, kinds):
    assert remarked(RHYMES | keys, as_stimuli(rhyme_rows())) == kinds


def test_the_review_remarks_on_a_check_with_more_labels_and_on_telltale_pairs():
    stimuli = as_stimuli([*rhyme_rows(), CHECK | {"pair": "zib|sib|fib"}])
    assert remarked(RHYMES, stimuli) == {"check-stands-out"}
    design = {"type": "all-pairs", "condition": "speaker", "item": "sentence"}
    keys = {"paradigm": "same-different", "design": design, "show_text": "speaker"}
    assert "shown-attribute-gives-answer" in remarked(keys, crossed(speaker=3, sentence=4))


def test_a_new_part_finds_each_clips_labels():
    keys = PARADIGMS.kinds["classification"].suggest(as_stimuli(rhyme_rows()))
    assert keys == {"labels_from": "pair", "truth": "word"}


def test_a_question_follows_an_attribute_that_is_renamed():
    protocol = study(RHYMES | {"question": "{Pair} or {so}?"})
    (part,) = with_attributes_renamed(protocol, {"pair": "words"}).parts
    assert (part.question, part.labels_from) == ("{words} or {so}?", "words")


def test_screening_finds_a_listener_who_always_takes_the_first_label():
    part, lists = dealt(RHYMES, rhyme_rows(systems="abcdefgh"), 6)
    rng = Random(0)

    def judged(trial, lazy):
        label = trial.labels[0] if lazy or rng.random() < 0.1 else part.known_answer(trial)
        return next(part.judgments(trial, {"answer": label}))

    judgments = {n: [judged(trial, n == 2) for trial in own] for n, own in enumerate(lists)}
    assert [*disagreeing(judgments)] == [2]


def test_a_rhyme_without_its_right_word_is_remarked_on():
    rows = [*rhyme_rows(), {"file": "x.wav", "system": "new", "pair": "gip|kip"}]
    assert remarked(RHYMES, as_stimuli(rows)) == {"blank-attribute"}


PAIRED = {"design": {"type": "all-pairs", "condition": "system", "item": "word"}, "repeats": 8}


@pytest.mark.parametrize(
    "keys",
    [
        RHYMES | {"timing": {"deadline_ms": 800}, "response_keys": ["f", "j"]},
        RHYMES | {"paradigm": "tagging"},
        {"paradigm": "abx", **PAIRED},
        {"paradigm": "same-different", **PAIRED},
        {"paradigm": "transcription", "truth": "word"},
    ],
    ids=lambda keys: keys["paradigm"],
)
def test_whatever_has_right_answers_can_be_trained_and_gets_a_learning_curve(keys):
    protocol = study(keys | {"name": "part", "feedback": "always"})
    (part,), stimuli = protocol.parts, as_stimuli(rhyme_rows())
    dataset = rehearse_rounds(Dataset(protocol, stimuli, [], 16_000, simulated=True), 4)
    assert all(part.display_trial(r.step.trial)["expected"] for r in dataset.records[0].responses())
    analysis = load_part(responses_frame(dataset), part.paradigm, None, part.analysis_options())
    curve = analysis.tables()["learning"]()
    assert curve["n"].sum() == len(analysis.whole.answers)
    assert curve["mean"].between(20, 100).all()


def test_a_feature_in_two_spellings_is_refused_and_an_empty_one_remarked_on():
    part, (first, *others) = RHYMES | {"analysis": {"by": "Feature"}}, rhyme_rows()
    with pytest.raises(InputError, match="spelt both 'Voicing' and 'voicing'"):
        checked_plan(study(part), as_stimuli([first | {"feature": "Voicing"}, *others]))
    assert remarked(part, as_stimuli([first | {"feature": ""}, *others])) == {"blank-attribute"}
    homographs = as_stimuli(rhyme_rows({"REcord|reCORD": "stress"}))
    assert checked_plan(study(RHYMES | {"analysis": {"by": "word"}}), homographs).groups
