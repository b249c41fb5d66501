import numpy as np
import pandas as pd
import pytest

from earmark_analysis import analyze
from earmark_analysis.errors import InputError


def tables(*pairs, **options):
    rows = [
        {"listener": "a", "system": "x", "truth": said, "answer": typed} for said, typed in pairs
    ]
    return analyze(pd.DataFrame(rows), "transcription", **options).tables


def test_a_rate_is_all_errors_over_all_words():
    found = tables(
        ("the birch canoe slid on the planks", "a birch canoe slid on planks there"),
        ("go home", ""),
        ("yes", "yes"),
    )
    (score,) = found["scores"].to_dict("records")
    assert (score["words"], score["errors"], score["n"]) == (10, 5, 3)
    assert score["mean"] == 0.5
    assert score["percent_perfect"] == pytest.approx(100 / 3)
    assert found["transcripts"]["errors"].tolist() == [3, 2, 0]


def test_errors_are_told_apart_by_kind_and_counted_by_character():
    found = tables(("kitten", "sitting"), ("a b", "a"), ("c", "c d"))
    kinds = found["scores"][["substitutions", "deletions", "insertions"]]
    assert kinds.to_numpy().tolist() == [[1, 1, 1]]
    assert found["character_scores"]["mean"].item() == pytest.approx((3 + 2 + 2) / (6 + 3 + 1))
    assert found["substitutions"].to_numpy().tolist() == [["kitten", "sitting", 1]]


@pytest.mark.parametrize(
    ("said", "typed", "rate"),
    [
        ("It’s a well-known café.", "its a WELL known cafe\u0301", 0),
        ("Straße", "strasse", 0),
        ("café", "cafe", 1),
        ("今天天气，很好", "今天天汽很好", 1 / 6),
        ("null", "null", 0),
        ("नमस्ते दुनिया", "नमस्ते", 0.5),
    ],
)
def test_normalization_forgives_case_and_punctuation_only(said, typed, rate):
    assert tables((said, typed))["scores"]["mean"].item() == pytest.approx(rate)


@pytest.mark.parametrize(
    "spellings", [{"all right": ["alright"], "two": ["2", "too"]}, "all right=alright, two=2|too"]
)
def test_accepted_spellings_apply_to_both_sides_and_to_whole_words(spellings):
    found = tables(("Alright, two", "all right 2"), ("twoth", "tooth"), spellings=spellings)
    assert found["transcripts"]["errors"].tolist() == [0, 1]


def test_ambiguous_spellings_and_wordless_truths_are_refused():
    with pytest.raises(InputError, match="'2' stands for two spellings"):
        tables(("a", "a"), spellings="two=2, to=2")
    with pytest.raises(InputError, match=r"row 1, column 'truth': '\.\.\.' has no words"):
        tables(("a", "a"), ("...", "a"))


@pytest.mark.slow
def test_intervals_cover_the_true_rate_when_listeners_and_sentences_differ():
    rng, covered, alarms = np.random.default_rng(1), [], []
    listener, sentence = np.indices((12, 18)).reshape(2, -1)
    system = (listener + sentence) % 2
    for _ in range(60):
        length = rng.integers(3, 13, 18)[sentence]
        chance = 0.3 + rng.uniform(-0.08, 0.08, 12)[listener]
        chance += rng.uniform(-0.2, 0.2, (18, 2))[sentence, system]
        said = [" ".join([f"w{s}"] * n) for s, n in zip(sentence, length, strict=True)]
        kept = length - rng.binomial(length, chance)
        typed = [" ".join([f"w{s}"] * n) for s, n in zip(sentence, kept, strict=True)]
        answers = {"listener": listener, "system": system, "truth": said, "answer": typed}
        found = analyze(pd.DataFrame(answers), "transcription").tables
        covered += [*((found["scores"].ci_low < 0.3) & (found["scores"].ci_high > 0.3))]
        alarms.append(found["comparisons"]["p_adjusted"].item() < 0.05)
    assert 0.89 <= np.mean(covered) < 1
    assert np.mean(alarms) <= 0.12
