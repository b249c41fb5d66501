import pandas as pd
import pytest

from earmark_analysis.errors import InputError
from earmark_analysis.language.corpus import read_corpus, read_training_corpus
from earmark_analysis.language.decodings import Survey
from earmark_analysis.language.folds import speaker_folds
from tests.support.speech import stimuli, voices

TRAIN = voices("ab", 2, 1, split="train")


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (TRAIN + voices("a", 1, 1, split="Test"), r"row 6: train and test share speakers \(a0\)"),
        (voices("ab") + voices("c", speakers=1), "a single speaker: c. .* learn the voice"),
        (TRAIN, "every row's split is train"),
        (TRAIN + voices("c", split="dev"), "row 6: 'split' must be train or test"),
        (TRAIN + voices("c", split=""), "row 6: 'split' is empty"),
        (voices("a"), "needs 2 to 150 values of 'language', and has 1"),
        ([*voices(), {"language": "a", "speaker": ""}], "row 26: 'speaker' is empty"),
        ([*voices(), {"language": "", "speaker": "x"}], "row 26: 'language' is empty"),
        ([{"language": "a"}], "no column is named 'speaker'"),
        ([{"langage": "a"}], "Did you mean 'langage'"),
        (voices(["a", "average"]), "'average' names a result row"),
        (voices(speech_type="a+b"), "joins speech types"),
        ([row for t in "uvwxyz" for row in voices(speech_type=t)], "6 speech types"),
    ],
)
def test_a_table_that_would_mislead_is_refused_with_the_reason(rows, reason):
    with pytest.raises(InputError, match=reason):
        read_training_corpus(stimuli(rows), "language")


def test_one_recording_under_two_speakers_is_refused():
    corpus = read_training_corpus(stimuli(voices("ab", 2, 1)), "language")
    with pytest.raises(InputError, match=r"row 5: '5.wav' is the same sound as '3.wav'"):
        corpus.refuse_copies([Survey(8000, digest) for digest in "wxyx"])


@pytest.mark.parametrize(("narrow", "common"), [([], 8000), ([0], 8000), ([0, 1, 2], 4000)])
def test_a_narrow_language_narrows_all_and_a_single_dull_clip_does_not(narrow, common):
    corpus = read_training_corpus(stimuli(voices("ab", 2, 2)), "language")
    surveys = [Survey(4000 if clip in narrow else 8000, "") for clip in range(8)]
    assert corpus.common_bandwidth(surveys) == common


def test_one_narrow_clip_among_unlabeled_ones_calls_for_the_telephone_model():
    corpus = read_corpus(stimuli([{"note": ""}] * 3), "language")
    assert corpus.common_bandwidth([Survey(hz, "") for hz in (8000, 4000, 8000)]) == 4000


def test_a_bilingual_speaker_stays_in_one_fold_and_row_order_does_not_matter():
    pairs = [("ann", "fr"), ("ann", "it"), ("bo", "fr"), ("cy", "it"), ("di", "it"), ("di", "de")]
    items = pd.DataFrame(pairs, columns=["speaker", "language"]).assign(speech_type="book")
    folds = speaker_folds(items)
    assert folds[0] == folds[1] != folds[2]
    assert len({folds[1], folds[3], folds[4]}) == 3
    assert speaker_folds(items[::-1]).tolist() == folds[::-1].tolist()


def test_the_few_speakers_of_a_rare_type_are_not_held_out_together():
    items = pd.DataFrame(voices("a", 10, 1))
    folds = speaker_folds(items.assign(speech_type=["phone", *["book"] * 4] * 2))
    assert folds[0] != folds[5]
