"""A copy of a clip that sounds the same, and that its file does not give away.

Faint noise, added once, changes its bytes. As it is sent, frames of silence bring it to a duration
and a size that are the same whichever of two clips it copies. FLAC's format is that of RFC 9639.
"""

import io
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import soundfile

from earmark_experiments.protocol.sounds.flac import encode, pieces

#: Enough of a file's first bytes to hold the header of its first frame.
HEAD_BYTES = 256
#: The samples in a frame, as `encode` writes them.
_BLOCK = 1152
#: A silent frame grows by at most this many bytes at a time.
_GRAIN = 2 * _BLOCK // 8
#: The bytes that a frame spends on a sample rate with no code of its own.
_RATE_BYTES = {12: 1, 13: 2, 14: 2}


def with_faint_noise(flac: bytes) -> bytes:
    """Each sample moves by at most one step of 16 bits. It ends on a whole frame."""
    with soundfile.SoundFile(io.BytesIO(flac)) as sound:
        samples = np.zeros((sound.frames + -sound.frames % _BLOCK, sound.channels), np.float32)
        sound.read(out=samples[: sound.frames])
        rate, bits = sound.samplerate, int(sound.subtype.removeprefix("PCM_"))
    rng = np.random.default_rng(0)
    for piece in pieces(samples):
        piece += rng.integers(-1, 2, (len(piece), 1)).astype(np.float32) / 2**15
    return encode(samples, rate, bits)


@dataclass(frozen=True)
class Copy:
    """A file that `with_faint_noise` made."""

    size: int
    head: bytes

    @cached_property
    def frames(self) -> int:
        return (int.from_bytes(self.head[21:26]) % 2**36) // _BLOCK

    @cached_property
    def channels(self) -> int:
        return 1 + (self.head[20] >> 1) % 8

    @cached_property
    def bits(self) -> int:
        return 1 + (int.from_bytes(self.head[20:22]) >> 4) % 32

    def stream_info(self, frames: int) -> bytes:
        """The file's start, stating so many frames, and neither their sizes nor a checksum."""
        form = int.from_bytes(self.head[18:26]) >> 36 << 36
        return self.head[:12] + bytes(6) + (form | frames * _BLOCK).to_bytes(8) + bytes(16)

    @cached_property
    def _frame_start(self) -> tuple[bytes, bytes]:
        """What stands before and after a frame's number."""
        first = self.head[self.head.index(b"\xff\xf8", 42) :]
        form = (self.channels - 1) << 4 | first[3] % 16
        return first[:3] + bytes([form]), first[5 : 5 + _RATE_BYTES.get(first[2] % 16, 0)]

    def _frame_header(self, number: int) -> bytes:
        return chr(number).encode("utf-8", "surrogatepass").join(self._frame_start)

    def least_bytes(self, start: int, stop: int) -> int:
        """Of the silent frames with these numbers."""
        rest = 3 + len(_silence(self.channels, self.bits, 0)[0])
        return sum(len(self._frame_header(number)) + rest for number in range(start, stop))

    def growth(self, width: int) -> int:
        """What a silent frame gains by spending `width` bits on each sample."""
        wide, least = (len(_silence(self.channels, self.bits, one)[0]) for one in (width, 0))
        return wide - least

    def silent_frame(self, number: int, width: int) -> bytes:
        header = self._frame_header(number)
        header += bytes([_crc(header, 0x107)])
        body, own, shift = _silence(self.channels, self.bits, width)
        # A checksum is linear, so the body's need not be worked out again for each header.
        before, product = _crc(header), 0
        for bit in range(16):
            product ^= (shift << bit) * (before >> bit & 1)
        checksum = _crc((product >> 16).to_bytes(2)) ^ product % 2**16 ^ own
        return header + body + checksum.to_bytes(2)


class Lengthened:
    """A copy with silence at its end, whose `size` is within a grain below `common_size`."""

    def __init__(self, own: Copy, candidates: Sequence[Copy]) -> None:
        longest = max(one.frames for one in candidates)
        sizes = {one: one.size + one.least_bytes(one.frames, longest) for one in candidates}
        most = max(sizes.values())
        self.frames = max(
            one.frames + 1 + (most - size + _GRAIN) // one.growth(one.bits)
            for one, size in sizes.items()
        )
        most += max(one.least_bytes(longest, self.frames) for one in candidates)
        # Rounded, or the larger candidate would be the one that needs no padding.
        self.common_size = most + -most % _GRAIN
        self.size = own.size + own.least_bytes(own.frames, self.frames)
        self._own, self._widths = own, [0] * (self.frames - own.frames)
        growths = [own.growth(width) for width in range(own.bits + 1)]
        for place in range(len(self._widths)):
            self._widths[place] = bisect_right(growths, self.common_size - self.size) - 1
            self.size += growths[self._widths[place]]

    def chunks_from(self, stored: Callable[[int], Iterator[bytes]], start: int) -> Iterator[bytes]:
        """`stored` reads the copy itself, from an offset on."""
        own = self._own
        info = own.stream_info(self.frames)
        if start < len(info):
            yield info[start:]
        if start < own.size:
            yield from stored(max(start, len(info)))
        passed = max(0, start - own.size)
        for number, width in enumerate(self._widths, own.frames):
            frame = own.silent_frame(number, width)
            if passed < len(frame):
                yield frame[passed:]
            passed = max(0, passed - len(frame))


@cache
def _silence(channels: int, bits: int, width: int) -> tuple[bytes, int, int]:
    """A silent frame's body, its checksum, and the factor by which it shifts an earlier one."""
    if not width:
        subframe = "00000000" + "0" * bits
    else:
        # Verbatim, with the bits beyond `width` declared as wasted.
        wasted = "1" + "1".zfill(bits - width) if width < bits else "0"
        subframe = "0000001" + wasted + "0" * _BLOCK * width
    text = subframe * channels
    body = (int(text, 2) << -len(text) % 8).to_bytes((len(text) + 7) // 8)
    return body, _crc(body), _crc(bytes(len(body)), start=1)


def _crc(data: bytes, polynomial: int = 0x18005, start: int = 0) -> int:
    crc, width = start, polynomial.bit_length() - 1
    for byte in data:
        crc ^= byte << width - 8
        for _ in range(8):
            crc = crc << 1 ^ polynomial * (crc >> width - 1)
    return crc
