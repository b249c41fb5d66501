"""The hidden field that says which drawing of which form a request comes from."""

import secrets
from typing import NamedTuple

from django.http import HttpRequest

from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.types.digest import digest


class Ticket(NamedTuple):
    #: New each time that a form is drawn.
    serial: str
    #: Of the page's study, if it has one. Unlike a slug, a key is never used again.
    study: str = ""
    version: str = ""

    @classmethod
    def issue(cls, study: Study | None) -> "Ticket":
        serial = secrets.token_hex(12)
        if study is None:
            return cls(serial)
        facts = f"{study.state} {study.revision} {study.protocol_json}"
        return cls(serial, digest(study.key.hex)[:12], digest(facts)[:12])

    @classmethod
    def of(cls, request: HttpRequest) -> "Ticket | None":
        """None for a request that comes from no form."""
        pieces = request.POST.get("ticket", "").split(".")
        is_sound = len(pieces) == 3 and pieces[0].isalnum() and len(pieces[0]) <= 32
        return cls(*pieces) if is_sound else None

    def __str__(self) -> str:
        return ".".join(self)
