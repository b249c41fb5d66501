"""PocketSphinx's bundled American English model, as a free loop of phones."""

from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np

from earmark_analysis.audio.decoding import Samples
from earmark_analysis.language.recognizers.base import Arrays
from earmark_analysis.language.speech import as_pcm

_PHONES = (
    "SIL AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW "
    "V W Y Z ZH"
)
_NUMBERS = {phone: number for number, phone in enumerate(_PHONES.split())}


class Sphinx:
    name = "pocketsphinx"

    def __init__(self) -> None:
        self.fingerprint = f"phones 1 {version('pocketsphinx')}"

    def decode(self, speech: Samples) -> Arrays:
        decoder = _decoder()
        decoder.reinit_feat()  # Otherwise its noise estimate carries over from the last segment.
        decoder.start_utt()
        decoder.process_raw(as_pcm(speech).tobytes(), full_utt=True)
        decoder.end_utt()
        # Noises count as silence.
        tokens = [_NUMBERS.get(segment.word, 0) for segment in decoder.seg() or ()]
        return {"tokens": np.array(tokens, np.int64), "inventory": np.array(len(_NUMBERS))}


@cache
def _decoder() -> Any:
    from pocketsphinx import Decoder, get_model_path

    # A low language weight, so that English phonotactics do not overwrite the language's own.
    phone_model = get_model_path("en-us/en-us-phone.lm.bin")
    return Decoder(allphone=phone_model, lm=None, dict=None, lw=2.0, loglevel="FATAL")
