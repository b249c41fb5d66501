"""Finds sound files that end before their header says, which libsndfile reads without a word."""

from pathlib import Path
from typing import IO, Literal

from earmark_analysis.errors import InputError

#: No clip is this long. A program that streams its output writes such a length as a placeholder.
PLACEHOLDER_BYTES = 10**9
MOST_CHUNKS = 1000
#: By a file's first bytes: its byte order, and the chunk that holds its samples.
_CHUNKED: dict[bytes, tuple[Literal["little", "big"], bytes]] = {
    b"RIFF": ("little", b"data"),
    b"RF64": ("little", b"data"),
    b"RIFX": ("big", b"data"),
    b"FORM": ("big", b"SSND"),
}


def refuse_cut_short(path: Path) -> None:
    with path.open("rb") as file:
        start, declared = _samples_in(file)
        present = file.seek(0, 2) - start
    # Some programs count the header itself among the samples.
    if present + start < declared < PLACEHOLDER_BYTES:
        raise InputError(
            f"it is cut short: it holds only {100 * max(present, 0) // declared}% of the sound "
            "that its header declares. Copy or save it again."
        )


def _samples_in(file: IO[bytes]) -> tuple[int, int]:
    """Where they start, and how many bytes the header declares. Zeros for other formats."""
    head = file.read(12)
    if head[:4] == b".snd":
        return int.from_bytes(head[4:8]), int.from_bytes(head[8:])
    if head[:4] not in _CHUNKED:
        return 0, 0
    order, wanted = _CHUNKED[head[:4]]
    long_size = 0
    for _ in range(MOST_CHUNKS):
        if len(chunk := file.read(8)) < 8:
            break
        start, size = file.tell(), int.from_bytes(chunk[4:], order)
        if chunk[:4] == wanted:
            return start, long_size or size
        if chunk[:4] == b"ds64":
            long_size = int.from_bytes(file.read(16)[8:], order)
        file.seek(start + size + size % 2)
    return 0, 0
