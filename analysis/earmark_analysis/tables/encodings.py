"""Turn the bytes of a text file into UTF-8."""

from collections.abc import Iterable
from itertools import islice

from charset_normalizer import from_bytes
from charset_normalizer.constant import IANA_SUPPORTED
from charset_normalizer.utils import iana_name

from earmark_analysis.errors import InputError

UTF_8 = "UTF-8"
_NAMES = {"utf_8": UTF_8, "utf_16": "UTF-16", "cp1252": "Windows-1252"}
MOST_EXAMPLES = 3


class EncodingError(InputError):
    pass


def known_encoding(name: str) -> str:
    if name and iana_name(name, strict=False) not in IANA_SUPPORTED:
        raise ValueError(f"no encoding is named '{name}'. Give one such as GBK or Windows-1250")
    return name


def as_utf8(content: bytes, name: str, cure: str, named: str = "") -> tuple[bytes, str]:
    """The text, and the name of the encoding that it had, which is the `named` one if any is."""
    tried = {iana_name(named, strict=False): named} if named else _NAMES
    # With no sample to judge, the first encoding that fits the whole file wins. Judging samples
    # takes a short table of Finnish or IPA for something else, and so do more encodings to try.
    match = from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=list(tried), preemptive_behaviour=False
    ).best()
    if match is None:
        known = named or "UTF-8, UTF-16 or Windows-1252"
        raise EncodingError(f"{name} is not text in {known}. {cure}")
    encoding = (tried | _NAMES)[match.encoding]
    return content if encoding == UTF_8 else match.output(), encoding


def encoding_warnings(name: str, encoding: str, texts: Iterable[str], other: str = "") -> list[str]:
    """Most files fit several code pages, and only a person sees the garble. `other` is a cure."""
    if encoding.startswith("UTF"):
        return []
    words = (word for text in texts if not text.isascii() for word in text.split(" "))
    first = islice((word[:40] for word in words if not word.isascii()), 1000)
    examples = ", ".join(f"'{word}'" for word in [*dict.fromkeys(first)][:MOST_EXAMPLES])
    return [
        f"{name} was read as {encoding}, as in {examples}. "
        f"If that looks garbled, save it as UTF-8{other}."
    ] * bool(examples)
