"""How listeners arrive from a recruitment panel, and what they take back to it."""

import re
import secrets
from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import quote

from pydantic import Field, StringConstraints, model_validator

from earmark_analysis.errors import suggestion
from earmark_experiments.protocol.types.schema import OneOrMany, Schema, Text

Url = Annotated[str, StringConstraints(pattern=r"^https?://\S+$", max_length=2000)]

PANELS: dict[str, dict[str, Any]] = {
    "prolific": {
        "participant": "PROLIFIC_PID",
        "keep": ["STUDY_ID", "SESSION_ID"],
        "submission": ["STUDY_ID", "SESSION_ID"],
        "return_url": "https://app.prolific.com/submissions/complete?cc={code}",
    },
    "sona": {"participant": "id"},
    "mturk": {
        "participant": "workerId",
        "keep": ["hitId", "assignmentId"],
        "submission": ["hitId", "assignmentId"],
    },
}
#: In a code, it becomes characters that differ for each listener.
RANDOM = "{random}"
#: Without those that are mistaken for each other, or vowels, which could spell words.
_CHARACTERS = "34679CDFGHJKMNPRTWX"
#: MTurk has no codes of its own, and workers could pass a shared one on.
_MTURK_CODES = {"finished": f"DONE-{RANDOM}", "screened_out": f"OUT-{RANDOM}"}
#: SONA shows its link with XXXX where the student's id belongs.
_SONA_ID = re.compile(r"(?<=[?&]survey_code=)[^&#]*")


class Panel(Schema):
    """A recruitment panel that passes an id in the link. Nobody can join without one."""

    preset: str | None = Field(default=None, examples=list(PANELS))
    """Which panel is it? Choosing one fills in the rest, except for SONA's own address."""
    participant: Text = "participant"
    """Which parameter of the link holds the participant's id?"""
    keep: OneOrMany[Text] = ()
    """Which other parameters of the link should be stored? They appear in the list of whom to
    pay."""
    submission: OneOrMany[Text] = ()
    """Which parameters of the link tell one paid submission from another? Someone who has reached
    an end, and comes again with other values in them, gets no second code."""
    return_url: Url | None = None
    """To which address are listeners sent at the end? In it, {code} and {participant} are filled
    in. For SONA, paste the study's client-side completion URL."""

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, data: Any) -> Any:
        keys = {"preset": data} if isinstance(data, str) else data
        if not isinstance(keys, dict) or not (preset := keys.get("preset")):
            return keys
        if (name := str(preset).lower()) not in PANELS:
            raise ValueError(f"there is no preset '{preset}'. {suggestion(name, PANELS)}")
        return PANELS[name] | keys | {"preset": name}

    def without_supplied(self, keys: dict[str, Any]) -> dict[str, Any]:
        """Of keys that choose another preset, those that this panel did not fill in by itself."""
        if keys.get("preset") in (None, "", self.preset):
            return keys
        supplied = Panel(preset=self.preset).model_dump(mode="json")
        return {key: value for key, value in keys.items() if (key, value) not in supplied.items()}

    @property
    def kept(self) -> list[str]:
        """The parameters of the link that are stored."""
        return list(dict.fromkeys(self.keep + self.submission))

    def is_another_submission(self, one: Mapping[str, str], other: Mapping[str, str]) -> bool:
        """A link that lacks an id could be any submission's."""
        return any(
            one.get(key) and other.get(key) and one[key] != other[key] for key in self.submission
        )


class Ending(Schema):
    code: Text | None = None
    """Which code are they shown? Write {random} in it, and each listener gets their own."""
    url: Url | None = None
    """Which link are they offered? In it, {code} and {participant} are filled in."""

    @model_validator(mode="before")
    @classmethod
    def _read_bare_code(cls, data: Any) -> Any:
        return {"code": data} if isinstance(data, str | int) else data

    def draw_code(self) -> str:
        """For one listener."""
        own = "".join(secrets.choice(_CHARACTERS) for _ in range(8))
        return (self.code or "").replace(RANDOM, own)

    def link(self, code: str, participant: str) -> str | None:
        url = self.url
        for name, value in {"{code}": code, "{participant}": participant}.items():
            url = url and url.replace(name, quote(value, safe=""))
        return url


class Completion(Schema):
    """The code, and perhaps a link, for each way in which a listener's time can end."""

    finished: Ending | None = None
    """Is there a code for those who finish?"""
    excluded: Ending | None = None
    """Is there another for those who finish but are excluded? By default, they get the same as the
    others who finish."""
    screened_out: Ending | None = None
    """Is there a code for those who are screened out? They were not eligible, or failed the
    headphone check."""
    withdrawn: Ending | None = None
    """Is there a code for those who withdraw?"""

    def ending(self, name: str, panel: Panel | None) -> Ending:
        """That of one of the keys above, with whatever the panel supplies."""
        own: Ending = getattr(self, name) or Ending()
        if name == "excluded" and own == Ending():
            return self.ending("finished", panel)
        if panel is None:
            return own
        code = own.code or (_MTURK_CODES.get(name) if panel.preset == "mturk" else None)
        # A link that needs no code gives credit by itself, and withdrawing earns none.
        is_enough = "{code}" not in (panel.return_url or "") and name != "withdrawn"
        url = own.url or (panel.return_url if code or is_enough else None)
        if url and panel.preset == "sona":
            url = _SONA_ID.sub("{participant}", url)
        return own.model_copy(update={"code": code, "url": url})
