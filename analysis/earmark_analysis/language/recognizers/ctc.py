"""Any Hugging Face CTC model: its phones or letters, and the frames of its middle layer."""

from functools import cache

import numpy as np

from earmark_analysis.audio.decoding import Samples
from earmark_analysis.language.recognizers import hub
from earmark_analysis.language.recognizers.base import Arrays
from earmark_analysis.language.speech import RATE, cut

_load = cache(hub.load)


class Ctc:
    def __init__(self, name: str) -> None:
        self.name = name
        self.fingerprint = f"ctc 1 {hub.revision(name)}"

    def decode(self, speech: Samples) -> Arrays:
        extractor, model = _load(self.name, "AutoModelForCTC")
        best, frames = [], []
        for window in cut(speech, hub.WINDOW_SECONDS):
            inputs = extractor(window, sampling_rate=RATE, return_tensors="pt")
            heard = model(**inputs, output_hidden_states=True)
            best.append(heard.logits[0].argmax(-1).numpy())
            frames.append(heard.hidden_states[len(heard.hidden_states) // 2][0].numpy())
        path = np.concatenate(best)
        emitted = (np.diff(path, prepend=-1) != 0) & (path != model.config.pad_token_id)
        return {
            "tokens": path[emitted],
            "inventory": np.array(model.config.vocab_size),
            "frames": np.concatenate(frames).astype(np.float16),
        }
