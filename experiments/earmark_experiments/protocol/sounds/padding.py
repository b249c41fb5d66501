"""Lengthens a FLAC file without changing its sound."""

from collections.abc import Callable, Iterator

#: The signature and the STREAMINFO block, which come first. The encoder's own block follows them.
_START = 42
_PADDING_BLOCK = b"\x01"
_HEADER = 4
_LARGEST_BLOCK = 2**24 - 1
_ZEROS = bytes(1 << 16)


def padded_size(largest: int) -> int:
    """Of every file of at most `largest` bytes."""
    return largest + _HEADER * _blocks(largest)


def padded(
    chunks_from: Callable[[int], Iterator[bytes]], size: int, largest: int, start: int = 0
) -> Iterator[bytes]:
    """The padded file from `start` on. `chunks_from` reads the plain one, of `size` bytes."""
    added = padded_size(largest) - size
    flac = chunks_from(start if start < _START else max(_START, start - added))
    first, head = next(flac), max(0, _START - start)
    yield first[:head]
    passed = max(0, start - _START)
    for piece in _padding(largest - size, _blocks(largest)):
        yield piece[passed:]
        passed = max(0, passed - len(piece))
    yield first[head:]
    yield from flac


def _blocks(largest: int) -> int:
    return 1 + largest // _LARGEST_BLOCK


def _padding(missing: int, blocks: int) -> Iterator[bytes]:
    for _ in range(blocks):
        size = min(missing, _LARGEST_BLOCK)
        missing -= size
        yield _PADDING_BLOCK + size.to_bytes(_HEADER - 1)
        for done in range(0, size, len(_ZEROS)):
            yield _ZEROS[: size - done]
