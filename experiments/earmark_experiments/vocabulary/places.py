"""Says which key of a study is at fault, so that a form can show its field, and a file its line."""

from collections.abc import Iterator
from contextlib import contextmanager

from earmark_analysis.errors import InputError

#: Keys, and positions in lists, from the outside in.
Place = tuple[str | int, ...]


class PlacedError(InputError):
    """Its place starts within the settings that raise it, and each enclosing `at` adds to it."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place: Place = place


@contextmanager
def at(*place: str | int) -> Iterator[None]:
    """Lays any InputError at these keys, or within them if it has a place of its own."""
    try:
        yield
    except PlacedError as error:
        error.place = (*place, *error.place)
        raise
    except InputError as error:
        raise PlacedError(str(error), *place) from None
