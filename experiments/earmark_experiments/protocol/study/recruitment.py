"""How listeners arrive from a recruitment panel, and what they take back to it."""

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
        "return_url": "https://app.prolific.com/submissions/complete?cc={code}",
    }
}


class Panel(Schema):
    """A recruitment panel that passes an id in the link. Nobody can join without one."""

    preset: str | None = Field(default=None, examples=list(PANELS))
    """Which panel is it? Choosing Prolific fills in the rest."""
    participant: Text = "participant"
    """Which parameter of the link holds the participant's id?"""
    keep: OneOrMany[Text] = ()
    """Which other parameters of the link should be stored? They appear in the list of whom to
    pay."""
    return_url: Url | None = None
    """To which address are listeners with a code sent? In it, {code} and {participant} are filled
    in."""

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, data: Any) -> Any:
        keys = {"preset": data} if isinstance(data, str) else data
        if not isinstance(keys, dict) or not (preset := keys.get("preset")):
            return keys
        if (name := str(preset).lower()) not in PANELS:
            raise ValueError(f"there is no preset '{preset}'. {suggestion(name, PANELS)}")
        return PANELS[name] | keys | {"preset": name}


class Ending(Schema):
    code: Text | None = None
    """Which code are they shown?"""
    url: Url | None = None
    """Which link are they offered? In it, {code} and {participant} are filled in."""

    @model_validator(mode="before")
    @classmethod
    def _read_bare_code(cls, data: Any) -> Any:
        return {"code": data} if isinstance(data, str | int) else data

    def link(self, panel: Panel | None, participant: str) -> str | None:
        url = self.url or (panel.return_url if panel and self.code else None)
        for name, value in {"{code}": self.code or "", "{participant}": participant}.items():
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

    def ending(self, state: str, excluded: bool) -> Ending:
        endings = {
            "finished": (excluded and self.excluded) or self.finished,
            "screened-out": self.screened_out,
            "withdrawn": self.withdrawn,
        }
        return endings.get(state) or Ending()
