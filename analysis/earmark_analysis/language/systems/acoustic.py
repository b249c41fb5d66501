"""Whisper's own language scores, fused with a classifier trained on its embeddings."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import logsumexp

from earmark_analysis.errors import InputError
from earmark_analysis.language.calibration import detection_ratios, fit_fusion, fused
from earmark_analysis.language.decodings import Segment
from earmark_analysis.language.folds import held_out_scores
from earmark_analysis.language.recognizers.base import Recognizer
from earmark_analysis.language.recognizers.whisper import Whisper
from earmark_analysis.language.systems.base import Learned
from earmark_analysis.statistics.arrays import BoolArray, FloatArray

#: The classifier gains weight only where Whisper's own scores fail on the training speakers.
PRIOR_WEIGHTS = (1.0, 0.0)


class Acoustic:
    """A class's name is only a hint: "dutch" may well be English with a Dutch accent."""

    name = "acoustic"
    default_recognizers = ("openai/whisper-base",)

    def __init__(self, recognizers: Sequence[str]) -> None:
        if len(recognizers) > 1:
            raise InputError("The acoustic system takes one recognizer. Name one Whisper model.")
        self.recognizers: Sequence[Recognizer] = [Whisper(recognizers[0])]

    def method(self) -> str:
        return (
            f"The system fused the language scores of {self.recognizers[0].name} with those of a "
            "logistic regression on the time averages of its encoder's upper layers. The fusion's "
            "weights were fitted by cross-validation among the training speakers."
        )

    def learn_encoding(self, segments: Sequence[Segment]) -> Learned:
        return {}

    def encode(self, encoding: Learned, segment: Segment) -> Learned:
        with segment.decoding() as decoding:
            features = dict(decoding)
        layers = features.pop("layers")
        return {**features, "embedding": layers[len(layers) // 2 :].ravel()}

    def fit(self, items: pd.DataFrame) -> Learned:
        truth, languages = pd.factorize(items["language"], sort=True)
        embeddings = _stacked(items, "embedding")

        def train_and_score(train: BoolArray, test: BoolArray) -> FloatArray:
            return _classify(_classifier(embeddings[train], truth[train]), embeddings[test])

        classifier = _classifier(embeddings, truth)
        learned = held_out_scores(items, np.ones(len(items), bool), train_and_score)
        # A class's only training voice cannot be held out, yet must have a say in the weights.
        learned = np.where(np.isnan(learned), _classify(classifier, embeddings), learned)
        members = _members(list(languages), items["features"].iloc[0]["codes"].tolist())
        streams = np.stack([_own_scores(members, items), learned])
        fusion = fit_fusion(streams, truth, PRIOR_WEIGHTS)
        return {"members": members, "classifier": classifier, "fusion": fusion}

    def score(self, fitted: Learned, items: pd.DataFrame) -> FloatArray:
        learned = _classify(fitted["classifier"], _stacked(items, "embedding"))
        streams = np.stack([_own_scores(fitted["members"], items), learned])
        return detection_ratios(fused(streams, fitted["fusion"]))


def _members(languages: list[str], codes: list[str]) -> BoolArray:
    """Classes × Whisper's languages: the one that a class names, or else all that none names."""
    from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

    names = [re.split(r"[-_]", language.lower())[0] for language in languages]
    members = np.array([[TO_LANGUAGE_CODE.get(n, n) == code for code in codes] for n in names])
    unnamed = ~members.any(axis=0)
    members[~members.any(axis=1)] = unnamed if unnamed.any() else True
    return members


def _own_scores(members: BoolArray, items: pd.DataFrame) -> FloatArray:
    logs = _stacked(items, "log_probabilities")
    return np.column_stack([logsumexp(logs[:, own], axis=1) for own in members])


def _classifier(embeddings: FloatArray, truth: NDArray[np.intp]) -> FloatArray:
    """A column for each class: its weights, then its intercept."""
    from sklearn.linear_model import LogisticRegression

    mean, spread = embeddings.mean(axis=0), embeddings.std(axis=0).clip(min=1e-6)
    model = LogisticRegression(class_weight="balanced", max_iter=1000)
    model.fit((embeddings - mean) / spread, truth)
    weights = model.coef_ / spread
    columns = np.vstack([weights.T, model.intercept_ - weights @ mean])
    return columns if columns.shape[1] > 1 else columns * [-0.5, 0.5]


def _classify(classifier: FloatArray, embeddings: FloatArray) -> FloatArray:
    return np.asarray(embeddings @ classifier[:-1] + classifier[-1])


def _stacked(items: pd.DataFrame, feature: str) -> FloatArray:
    return np.array([features[feature] for features in items["features"]], float)
