"""The keys of a MUSHRA part, and what follows from them alone."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from earmark_analysis.errors import listing
from earmark_analysis.scoring.mushra_rules import REFERENCE
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.paradigms.listening_keys import Reference
from earmark_experiments.protocol.paradigms.mushra import slots
from earmark_experiments.protocol.paradigms.mushra.slots import ANCHORS, COPY
from earmark_experiments.protocol.paradigms.timing import Timing
from earmark_experiments.protocol.types.language import in_study_language
from earmark_experiments.protocol.types.schema import OneOrMany, Wording
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial
from earmark_frontend.translation import gettext_noop as _

TOP = 100
BANDS = (_("Bad"), _("Poor"), _("Fair"), _("Good"), _("Excellent"))


def _known_anchors(cutoffs: tuple[float, ...]) -> tuple[float, ...]:
    if not set(cutoffs) <= set(ANCHORS):
        raise ValueError("the anchors are 3.5 and 7, in kHz. Add any other as a condition.")
    return tuple(sorted(set(cutoffs)))


class MushraKeys(ListeningPart):
    reference: Reference | None = None
    """Is there a reference clip? It is both the open and the hidden reference, and says the same as
    the clips beside it."""
    open_reference: bool = True
    """Can listeners play the reference by name? It is hidden among the others in any case."""
    anchors: Annotated[OneOrMany[float], AfterValidator(_known_anchors)] = ()
    """Which low-pass anchors should be made from the reference? Give their cutoffs in kHz: 3.5, 7
    or both."""
    screen_reference: bool | None = None
    """Should listeners who miss the hidden reference be excluded? By default, they are if they can
    also play it by name."""
    screen_anchor: bool | None = None
    """Should listeners who rate the 7 kHz anchor above 90 be excluded? By default, they are if they
    can play the reference by name."""
    switching: Literal["keep", "restart"] | None = None
    """What happens on switching to another clip? By default, the position is kept where the clips
    are of one length.

    `keep`: It goes on from the same position
    `restart`: It starts from the beginning
    """
    bands: tuple[Wording, ...] = Field(default=(), max_length=7, validate_default=True)
    """Which words stand along the scale? They name equal stretches, from 0 up. By default, they run
    from Bad to Excellent."""

    @field_validator("reference")
    @classmethod
    def _match_the_item(cls, rule: Reference | None, info: ValidationInfo) -> Reference | None:
        if rule and not rule.where:
            raise ValueError("say which clips are references, as in `where: {system: natural}`.")
        if not rule or rule.match or rule.differ or "design" not in info.data:
            return rule
        item = info.data["design"].roles().get("sentence", ("sentence",))
        return rule.model_copy(update={"match": item})

    @field_validator("bands")
    @classmethod
    def _usual_bands(cls, bands: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        return bands or tuple(in_study_language(band, info) for band in BANDS)

    @model_validator(mode="after")
    def _keys_fit(self) -> Self:
        if self.design.clips == 1:
            raise ValueError("a mushra trial holds several clips. Use the design 'side-by-side'.")
        if getattr(self.design, "per_trial", None):
            raise ValueError("a mushra trial holds every condition. Remove `per_trial`.")
        if self.anchors and not self.reference:
            raise ValueError("anchors are made from the reference. Add `reference`.")
        if self.screen_anchor and 7 not in self.anchors:
            raise ValueError("`screen_anchor` needs the 7 kHz anchor. Add 7 to `anchors`.")
        if self.replays is not None or self.timing != Timing():
            raise ValueError("listeners switch freely in mushra. Remove `replays` and `timing`.")
        for trial in (*self.practice, *self.checks):
            if trial.expected and len(trial.expected.split("|")) != len(trial.files):
                raise ValueError(
                    f"[{listing(trial.files)}] needs an expected rating for each file, as in "
                    "'100|20'. Leave one empty to accept any."
                )
        return self

    @property
    def is_open(self) -> bool:
        return bool(self.reference and self.open_reference)

    @property
    def screens_by_reference(self) -> bool:
        """Without an open reference, honest listeners need not give the hidden one 100."""
        return self.is_open if self.screen_reference is None else self.screen_reference

    @property
    def screens_by_anchor(self) -> bool:
        usual = self.is_open and 7 in self.anchors
        return usual if self.screen_anchor is None else self.screen_anchor

    def restarts(self, trial: Trial) -> bool:
        return self.switching == "restart" if self.switching else slots.differ_in_length(trial)

    def system_of(self, clip: Stimulus, kind: str) -> str:
        if kind == COPY:
            return REFERENCE
        return kind if kind in ANCHORS.values() else self.role("system", clip)

    def scale_span(self) -> float:
        return TOP
