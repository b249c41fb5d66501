import pandas as pd
import pytest

from earmark_analysis import analyze
from earmark_analysis.answers.guessing import guess_columns
from earmark_analysis.errors import InputError

RATING = ["listener", "system", "answer", "stimulus"]


@pytest.mark.parametrize(
    ("headers", "guessed"),
    [
        ("Subject ID,Model,MOS,wav_file", "Subject ID,Model,MOS,wav_file"),
        (
            "Input.audio_url,Answer.score,WorkerId,Input.method",
            "WorkerId,Input.method,Answer.score,Input.audio_url",
        ),
        ("email,rater,value,rating,condition,vocoder", "rater,vocoder,rating"),
        ("user_agent,model_size,score_time,profile", ""),
    ],
)
def test_roles_go_to_the_likeliest_whole_names(headers, guessed):
    expected = dict(zip(RATING, filter(None, guessed.split(",")), strict=False))
    assert guess_columns(headers.split(","), RATING) == expected


def test_a_header_fills_only_the_role_that_it_fits_best():
    assert guess_columns(["Cond"], ["system", "condition"]) == {"condition": "Cond"}
    assert guess_columns(["condition_id"], ["system", "condition"]) == {"condition": "condition_id"}


def test_a_refusal_offers_its_guesses_and_acts_on_none():
    answers = pd.DataFrame({"Worker ID": [1, 2], "system": "a", "score": [3, 4]})
    with pytest.raises(InputError, match='--column "listener=Worker ID" --column answer=score'):
        analyze(answers, "rating")
    with pytest.raises(InputError, match="--column listener=HEADER"):
        analyze(answers.rename(columns={"Worker ID": "x", "score": "y"}), "rating")


def test_sentences_under_a_usual_name_are_allowed_for():
    rows = [
        (f"L{listener}", system, f"u{item}", 3 + (system == "a") * (item - 1) + listener % 2 / 2)
        for listener in range(6)
        for system in "ab"
        for item in range(3)
    ]
    answers = pd.DataFrame(rows, columns=["listener", "system", "Utterance ID", "answer"])

    def error(**options):
        return analyze(answers, paradigm="rating", **options).tables["comparisons"]["se"].item()

    assert error() == error(columns={"sentence": "Utterance ID"})
    assert error() > 2 * error(ignore="Utterance ID")
