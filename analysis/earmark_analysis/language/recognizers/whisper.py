"""Whisper: its own belief about the language, and an embedding of the speech."""

from functools import cache

import numpy as np
from scipy.special import log_softmax

from earmark_analysis.audio.decoding import Samples
from earmark_analysis.errors import InputError
from earmark_analysis.language.recognizers import hub
from earmark_analysis.language.recognizers.base import Arrays
from earmark_analysis.language.speech import RATE, cut

SAMPLES_PER_FRAME = 320
_load = cache(hub.load)


class Whisper:
    def __init__(self, name: str) -> None:
        self.name = name
        self.fingerprint = f"whisper 1 {hub.revision(name)}"

    def decode(self, speech: Samples) -> Arrays:
        """`codes` and `log_probabilities` of its languages, and each encoder layer's mean."""
        import torch

        extractor, model = _load(self.name, "AutoModelForSpeechSeq2Seq")
        languages = getattr(model.generation_config, "lang_to_id", None)
        if not languages:
            raise InputError(f"{self.name}: it names no languages. Use a multilingual Whisper.")
        start = torch.tensor([[model.config.decoder_start_token_id]])
        windows = cut(speech, hub.WINDOW_SECONDS)
        logits, layers = [], []
        for window in windows:
            inputs = extractor(window, sampling_rate=RATE, return_tensors="pt")
            heard = model(**inputs, decoder_input_ids=start, output_hidden_states=True)
            logits.append(heard.logits[0, 0, list(languages.values())].numpy())
            spoken = len(window) // SAMPLES_PER_FRAME  # The rest of the window is padding.
            layers.append([h[0, :spoken].mean(0).numpy() for h in heard.encoder_hidden_states])
        lengths = [len(window) for window in windows]
        return {
            "codes": np.array([token.strip("<|>") for token in languages]),
            "log_probabilities": log_softmax(np.average(logits, axis=0, weights=lengths)),
            "layers": np.average(layers, axis=0, weights=lengths).astype(np.float32),
        }
