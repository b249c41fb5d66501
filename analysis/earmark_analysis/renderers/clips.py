"""Chooses the clips that the HTML report carries."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

#: From a clip's file name to FLAC, or to None if the report is not to have it.
ClipReader = Callable[[str], bytes | None]
MOST_MEGABYTES = 15


class Clips(NamedTuple):
    flac: dict[str, bytes]
    #: Why some are not there, if any are not.
    note: str = ""


def read_clips(files: Iterable[str], read: ClipReader | None) -> Clips:
    """In the order given, for as long as there is room."""
    wanted, found, room = list(dict.fromkeys(files)), {}, MOST_MEGABYTES * 1e6
    if read is None:
        return Clips({})
    cause = "The others were not found, or are not to be shared"
    for file in wanted:
        if flac := read(file):
            if (room := room - len(flac)) < 0:
                cause = f"It holds at most {MOST_MEGABYTES} MB of audio"
                break
            found[file] = flac
    told = f"The HTML report plays {len(found):,} of the {len(wanted):,} clips that it shows."
    return Clips(found, f"{told} {cause}." * (len(found) < len(wanted)))
