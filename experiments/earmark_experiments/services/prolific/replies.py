"""What Earmark reads in Prolific's replies. Whatever else they hold is passed over."""

from math import ceil
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from earmark_experiments.protocol.types.storable import made_storable

SCREEN_OUT = "FIXED_SCREEN_OUT_PAYMENT"


def _whole(value: Any) -> Any:
    """Prolific's numbers are doubles, and a cost may end in a fraction of a penny."""
    return ceil(round(value, 4)) if isinstance(value, float) and abs(value) < 1e9 else value


Whole = Annotated[int, Field(ge=0, lt=10**9), BeforeValidator(_whole)]
#: It goes into addresses, and into the lines of a bonus.
Id = Annotated[str, Field(pattern=r"^[\w-]{1,100}$")]
#: Prolific writes a status with spaces in some places, and with underscores in others.
Status = Annotated[str, Field(max_length=100), AfterValidator(lambda one: one.replace("_", " "))]


class Reply(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        """Nearly every field may be null, which then means the same as missing."""
        if not isinstance(data, dict):
            return data
        return made_storable({key: value for key, value in data.items() if value is not None})


class Link(Reply):
    href: str = ""


class Links(Reply):
    next: Link = Link()


class Page(Reply):
    results: list[dict[str, Any]]
    links: Links = Field(Links(), alias="_links")


class Named(Reply):
    """A workspace or a project."""

    id: Id
    title: str = ""


class Balance(Reply):
    currency_code: Annotated[str, Field(pattern="^[A-Z]{3}$")]


class ListedStudy(Reply):
    id: Id
    status: Status
    internal_name: str = ""


class Action(Reply):
    action: str
    fixed_screen_out_reward: Whole = 0
    slots: Whole = 0


class Code(Reply):
    actions: list[Action] = []


class Study(ListedStudy):
    external_study_url: str = ""
    reward: Whole
    total_available_places: Whole
    estimated_completion_time: Whole = 0
    #: Kept as they came, since raising the slots sends all of them back.
    completion_codes: list[dict[str, Any]] = []

    @property
    def screen_out(self) -> Action:
        actions = (a for code in self.completion_codes for a in Code.model_validate(code).actions)
        return next((one for one in actions if one.action == SCREEN_OUT), Action(action=""))

    @model_validator(mode="after")
    def _codes_can_be_read(self) -> "Study":
        assert self.screen_out
        return self


class Submission(Reply):
    id: Id
    participant_id: Id
    status: Status = "UNKNOWN"
    study_code: str = ""


class SubmissionDetail(Reply):
    #: Required, so that a reply of another kind is not taken for "no bonuses".
    status: Status
    bonus_payments: list[Whole] = []


class Price(Reply):
    total_cost: Whole


class Amount(Reply):
    amount: Whole = 0


class Costs(Reply):
    rewards: Amount = Amount()
    fees: Amount = Amount()
    tax: Amount = Amount()


class StudyCosts(Reply):
    bonuses: Costs = Costs()


class Bonus(Reply):
    id: Id
    amount: Whole | None = None
    total_amount: Whole
