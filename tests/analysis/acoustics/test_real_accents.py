"""On 66 people reading one sentence. The rate of false alarms is a benchmark's to measure."""

import numpy as np
import pandas as pd
import pytest

from earmark_analysis import compare_groups
from earmark_analysis.tables.stimuli import read_stimuli
from tests.support.changed_speech import CHANGES, changed, grouped, onset_errors, rewritten
from tests.support.needs import reference_data

pytestmark = pytest.mark.slow


@pytest.fixture
def clips():
    return read_stimuli(reference_data() / "audio/accents/stimuli.csv").clips


@pytest.fixture
def words():
    return pd.read_csv(reference_data() / "audio/accents/words.csv")


def test_word_onsets_align_within_30_ms(clips, words):
    errors = onset_errors(clips, words)
    assert len(errors) >= 60 * 14
    assert np.median(errors) <= 0.03


@pytest.mark.parametrize("parameter", CHANGES)
def test_a_changed_word_is_found_at_that_word(clips, words, parameter, tmp_path):
    spans = words.query("word == 'bring'").set_index("file")
    half, rest = np.split(np.random.default_rng(0).permutation(clips), 2)
    half = [changed(clip, parameter, spans.loc[clip.file], tmp_path) for clip in half]
    labels = reference_data() / "audio/accents/words.csv"
    report = compare_groups(
        grouped(half, rest), "group", ("a", "b"), reference=rest[0].file, labels=labels
    )
    regions = report.tables["regions"].query("parameter == @parameter")
    assert len(regions)
    assert regions["label"].str.contains("bring").all()
    assert (np.sign(regions["d"]) == CHANGES[parameter][2]).all()


@pytest.mark.parametrize("rate", [8000, 44100])
def test_silence_level_and_sample_rate_are_no_difference(clips, rate, tmp_path):
    def edit(signal):
        hiss = np.random.default_rng(0).normal(0, 1e-5, 20_000)
        return np.concatenate([hiss, signal / 10, np.zeros(8000)])

    # The same speakers on both sides make the test as keen as it can be.
    copies = [rewritten(clip, tmp_path, edit, rate) for clip in clips[:22]]
    tables = compare_groups(grouped(copies, clips[:22]), "group", ("a", "b")).tables
    assert tables["regions"].empty
    assert tables["effects"]["d"].abs().quantile(0.95) < 0.2
