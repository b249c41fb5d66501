"""Unpacks uploads into one folder, in bounded memory, and refuses those that would do harm."""

import errno
import re
import shutil
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.study.stimuli_table import MOST_STIMULI
from earmark_experiments.protocol.study.study_file import naming

MOST_BYTES = 20 * 10**9
#: macOS adds a twin for every file.
MOST_ENTRIES = 2 * MOST_STIMULI
#: The most that one read of an archive's index may take.
MOST_INDEX_BYTES = 32 * 2**20
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1


class Entry(NamedTuple):
    name: str
    size: int
    open: Callable[[], Any]


class Allowance:
    """What one upload's files may still add up to."""

    def __init__(self) -> None:
        self.bytes, self.entries = MOST_BYTES, MOST_ENTRIES

    def spend(self, size: int) -> None:
        self.bytes -= size
        self.entries -= 1
        if self.bytes < 0 or self.entries < 0:
            raise InputError(
                f"it unpacks to more than {MOST_BYTES / 1e9:g} GB or {MOST_ENTRIES:,} files. "
                "Leave out what the study does not play."
            )


@contextmanager
def entries_of(file: IO[bytes], name: str, allowance: Allowance) -> Iterator[list[Entry]]:
    """The files in a zip or a tar, or else the file itself. Only an archive's index is read."""
    read = {".zip": _zip_entries, ".tar": _tar_entries}.get(Path(name).suffix.lower())
    with naming(name):
        try:
            size = file.seek(0, 2)
            file.seek(0)
            entries = []
            for entry in read(_ShortReads(file)) if read else [Entry(name, size, lambda: file)]:
                allowance.spend(entry.size)
                if path := _safe_path(entry.name):
                    entries.append(entry._replace(name=path))
            yield entries
        except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, UnicodeError):
            raise InputError("it is damaged, or is not an archive. Pack it again.") from None


def unpack(entry: Entry, folder: Path) -> None:
    target = folder / entry.name
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with entry.open() as source, target.open("xb") as copy:
            shutil.copyfileobj(source, copy)
    except (zipfile.BadZipFile, zlib.error):
        # Emptied, it is named among the broken files, and the others stay.
        target.write_bytes(b"")
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"'{entry.name}' occurs twice. Put each in a folder of its own.") from None
    except OSError as error:
        cure = "Free some space." if error.errno == errno.ENOSPC else "Rename it."
        raise InputError(f"'{entry.name}' cannot be stored ({error.strerror}). {cure}") from None


def _safe_path(name: str) -> str:
    """The path as people type it, or "" for a folder or an operating system's litter."""
    path = unicodedata.normalize("NFC", name.replace("\\", "/"))
    names = [one for one in path.split("/") if one not in ("", ".")]
    if ".." in names or re.search(r"^/|^[A-Za-z]:|\0", path):
        raise InputError(f"'{name[:200]}' would land outside the upload. Zip the folder itself.")
    if len(path) > 1000 or len(names) > 30:
        raise InputError(f"'{name[:200]}' lies too deep, or has too long a name. Move it up.")
    litter = any(one.startswith(".") or one == "__MACOSX" for one in names)
    return "" if litter or path.endswith("/") else "/".join(names)


def _zip_entries(file: Any) -> Iterator[Entry]:
    archive = zipfile.ZipFile(file)
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & _UTF8_FLAG:
            # macOS and Linux write UTF-8 without saying so.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        # Python unpacks the other methods without a bound on memory.
        usual = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if member.flag_bits & _ENCRYPTED_FLAG or not usual:
            raise InputError(f"'{name}' has a password or unusual compression. Use a plain zip.")
        yield Entry(name, member.file_size, partial(archive.open, member))


def _tar_entries(file: Any) -> Iterator[Entry]:
    archive = tarfile.TarFile(fileobj=file, encoding="utf-8", errors="strict")
    for member in archive:
        if not (member.isfile() or member.isdir()):
            raise InputError(f"'{member.name}' is a link or a device. Pack the file itself.")
        name = member.name + "/" * member.isdir()
        yield Entry(name, member.size, partial(archive.extractfile, member))


class _ShortReads:
    """An archive says how long its own index is, and the libraries would read it whole."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.seek, self.tell, self.seekable = file.seek, file.tell, lambda: True

    def read(self, size: int = -1) -> bytes:
        if size > MOST_INDEX_BYTES:
            raise InputError(f"its index is too long. It may hold {MOST_ENTRIES:,} files at most.")
        return self.file.read(size)
