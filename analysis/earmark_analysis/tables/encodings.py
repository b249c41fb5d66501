"""Turn the bytes of a text file into UTF-8."""

from collections.abc import Iterable

from charset_normalizer import from_bytes

from earmark_analysis.errors import InputError

UTF_8, WINDOWS_1252 = "UTF-8", "Windows-1252"
_NAMES = {"utf_8": UTF_8, "utf_16": "UTF-16", "cp1252": WINDOWS_1252}


def as_utf8(content: bytes, name: str, cure: str) -> tuple[bytes, str]:
    """The text, and the name of the encoding that it had."""
    # With no sample to judge, the first encoding that fits the whole file wins. Judging samples
    # takes a short UTF-8 table of Finnish or IPA for something else.
    match = from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=list(_NAMES), preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. {cure}")
    encoding = _NAMES[match.encoding]
    return content if encoding == UTF_8 else match.output(), encoding


def encoding_warnings(name: str, encoding: str, texts: Iterable[str]) -> list[str]:
    """Most files of other code pages fit Windows-1252 too, and only a person sees the garble."""
    if encoding != WINDOWS_1252:
        return []
    example = next((word for text in texts for word in text.split(" ") if not word.isascii()), "")
    return [
        f"{name} was read as {encoding}, as in '{example[:40]}'. "
        "If that looks garbled, save it as UTF-8."
    ]
