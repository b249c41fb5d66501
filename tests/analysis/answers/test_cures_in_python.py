import pandas as pd
import pytest

from earmark_analysis import analyze
from earmark_analysis.errors import InputError


def test_a_refusal_names_the_argument_that_cures_it():
    answers = pd.DataFrame({"rater": [1, 1], "system": "a", "answer": [3, 4], "part": ["x", "y"]})
    with pytest.raises(InputError, match="`part=`"):
        analyze(answers, "rating")
    with pytest.raises(InputError, match="`columns=`"):
        analyze(answers, "rating", part="y")
    report = analyze(answers, "rating", part="y", columns={"listener": "rater"})
    assert report.tables["scores"]["mean"].tolist() == [4]
