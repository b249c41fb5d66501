"""Reads sound files as samples of shape (frames, channels), with full scale at 1."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import soundfile
from numpy.typing import NDArray

from earmark_analysis.errors import InputError

if TYPE_CHECKING:
    from av.container import InputContainer

Samples = NDArray[np.float32]

MOST_SECONDS = 600
#: Containers that libsndfile does not read, by FFmpeg's name for each. Naming it keeps FFmpeg
#: from taking a file for a playlist, and opening whatever that points to.
CONTAINERS = {".m4a": "mp4", ".mp4": "mp4", ".aac": "aac", ".webm": "webm", ".weba": "webm"}
#: More than the longest clip takes.
_MOST_BYTES = 10**9
_UNKNOWN_FRAMES = 2**63 - 1
_FINER_THAN_16_BITS = {"PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ALAC_20", "ALAC_24", "ALAC_32"}


@dataclass(frozen=True)
class Header:
    rate: int
    channels: int
    seconds: float
    #: 24 for samples finer than 16 bits, and otherwise 16, as for lossy formats, which have none.
    bits: int
    #: Whether the file also holds a video. Cover art is none.
    picture: bool = False


def read_header(path: Path) -> Header:
    if not (kind := CONTAINERS.get(path.suffix.lower())):
        with _sound_file(path) as sound:
            if not (kind := _streamed_kind(sound)):
                seconds = sound.frames / sound.samplerate
                fine = sound.subtype in _FINER_THAN_16_BITS
                return Header(sound.samplerate, sound.channels, seconds, 24 if fine else 16)
    with _container(path, kind) as container:
        stream = container.streams.audio[0]
        # A browser's recording states no duration, so add up its packets.
        ticks = sum(packet.duration or 0 for packet in container.demux(stream))
        seconds, fine = float(ticks * (stream.time_base or 0)), stream.format.name.startswith("s32")
        picture = any(
            not video.disposition & type(video.disposition).attached_pic
            for video in container.streams.video
        )
        return Header(stream.rate, stream.channels, seconds, 24 if fine else 16, picture)


def read_samples(path: Path) -> tuple[Samples, int]:
    """The samples, and their rate in Hz."""
    if not (kind := CONTAINERS.get(path.suffix.lower())):
        with _sound_file(path) as sound:
            if not (kind := _streamed_kind(sound)):
                _refuse_long(sound.frames / sound.samplerate)
                return _all_of(sound), sound.samplerate
    return _read_container(path, kind)


def _all_of(sound: soundfile.SoundFile) -> Samples:
    if sound.subtype != "PCM_16":
        return np.asarray(sound.read(sound.frames, dtype="float32", always_2d=True))
    # The same numbers, but read at one go. libsndfile converts a few kilobytes at a time.
    steps = sound.read(sound.frames, dtype="int16", always_2d=True)
    return np.asarray(np.multiply(steps, np.float32(2**-15), dtype=np.float32))


def _streamed_kind(sound: soundfile.SoundFile) -> str | None:
    """A FLAC written to a pipe states no length, and then only FFmpeg reads it to its end."""
    return "flac" if sound.format == "FLAC" and sound.frames == _UNKNOWN_FRAMES else None


def _refuse_long(seconds: float) -> None:
    if seconds > MOST_SECONDS:
        raise InputError(f"it is longer than {MOST_SECONDS // 60} minutes. Cut it into clips.")


def _unreadable(reason: str) -> InputError:
    return InputError(
        f"it cannot be read as audio ({reason.strip().rstrip('.')}). Save it as WAV or FLAC."
    )


@contextmanager
def _sound_file(path: Path) -> Iterator[soundfile.SoundFile]:
    try:
        with soundfile.SoundFile(path) as sound:
            if sound.frames or not (streamed := _with_open_length(path)):
                yield sound
                return
        with soundfile.SoundFile(streamed) as sound:
            yield sound
    except soundfile.LibsndfileError as error:
        raise _unreadable(error.error_string) from None
    except TypeError:
        raise _unreadable("a .raw file does not state its sample rate") from None


def _with_open_length(path: Path) -> io.BytesIO | None:
    """A streamed WAV may give its lengths as 0, which libsndfile takes at its word."""
    with path.open("rb") as file:
        head, found, _ = file.read(4096).partition(b"data\0\0\0\0")
        if not (found and head.startswith(b"RIFF")):
            return None
        if int.from_bytes(head[4:8], "little") > len(head) + len(found):
            return None
        file.seek(len(head) + len(found))
        return io.BytesIO(head + b"data\xff\xff\xff\xff" + file.read(_MOST_BYTES))


@contextmanager
def _container(path: Path, kind: str) -> Iterator["InputContainer"]:
    import av

    try:
        with av.open(str(path.absolute()), format=kind, metadata_errors="ignore") as container:
            if not container.streams.audio:
                raise _unreadable("it has no sound track")
            codec = container.streams.audio[0].codec_context
            if not (codec and codec.format and codec.rate and codec.channels):
                raise _unreadable("its sound track is damaged, or of an unknown kind")
            yield container
    except av.FFmpegError as error:
        raise _unreadable(error.strerror or "damaged") from None


def _read_container(path: Path, kind: str) -> tuple[Samples, int]:
    import av

    with _container(path, kind) as container:
        stream = container.streams.audio[0]
        to_float = av.AudioResampler(format="fltp")
        rate, channels, frames = stream.rate, stream.channels, 0
        pieces = [np.zeros((0, channels), np.float32)]
        for frame in container.decode(stream):
            if (frame.rate, frame.layout.nb_channels) != (rate, channels):
                raise _unreadable("its rate or its channels change partway")
            frames += frame.samples
            _refuse_long(frames / rate)
            pieces += [
                np.array(p.to_ndarray().T, np.float32, order="C") for p in to_float.resample(frame)
            ]
        return np.concatenate(pieces), rate
