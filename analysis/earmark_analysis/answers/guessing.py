"""Guess which column fills a role, from the names that people usually give it.

A guess is always shown: in a menu, in a message, or in what a report says was read.
"""

import re
from collections.abc import Iterable

#: For each role, the likeliest name first. Each is written as `_plain` leaves a header.
USUAL_NAMES = {
    "listener": "listener participant subject rater worker annotator judge evaluator assessor "
    "respondent labeler coder user subj pid prolificpid participantprivate person email "
    "session",
    "system": "system model method vocoder codec algorithm engine sys condition version",
    "answer": "answer rating score response mos grade judgment judgement vote choice preference "
    "label labels tags tag transcript transcription typed resp value",
    "stimulus": "stimulus file filepath clip audio audiofile audiourl wav wavfile sound soundfile "
    "stim recording sample url path",
    "sentence": "sentence utterance utt item sent prompt phrase excerpt signal",
    "speaker": "speaker talker spk voice",
    "truth": "truth groundtruth correctanswer correctresponse corrans gold goldlabel truelabel "
    "rightanswer expected",
    "first": "first systema system1 modela model1 left a",
    "second": "second systemb system2 modelb model2 right b",
    "condition": "condition contrast cond",
    "confidence": "confidence certainty sureness conf",
    "score": "score llr similarity logit",
}
#: MTurk puts one of these before every header that the researcher chose.
_PREFIX = re.compile(r"^(input|answer)\.")
_SUFFIX = re.compile(r"(?<=...)(uuid|id|name|number|code|nr|no)$")


def guess_columns(headers: Iterable[str], roles: Iterable[str]) -> dict[str, str]:
    """A header for each of the `roles` that has a likely one. No header is given twice.

    >>> guess_columns(["WorkerId", "Input.model_name", "MOS", "age"], ["listener", "system"])
    {'listener': 'WorkerId', 'system': 'Input.model_name'}
    """
    roles, free = list(roles), {header: _plain(header) for header in headers}
    usual = {role: USUAL_NAMES.get(role, _plain(role)).split() for role in roles}
    # The closest matches choose first, so that `condition` goes to that role and not to `system`.
    matches = sorted(
        (names.index(plain), roles.index(role), place, role, header)
        for role, names in usual.items()
        for place, (header, plain) in enumerate(free.items())
        if plain in names
    )
    guesses: dict[str, str] = {}
    for *_, role, header in matches:
        if role not in guesses and header not in guesses.values():
            guesses[role] = header
    return {role: guesses[role] for role in roles if role in guesses}


def usual_headers(headers: Iterable[str], role: str) -> list[str]:
    """All those that could fill the role."""
    return [header for header in headers if _plain(header) in USUAL_NAMES[role].split()]


def _plain(header: str) -> str:
    return _SUFFIX.sub("", re.sub(r"[\W_]", "", _PREFIX.sub("", header.casefold())))
