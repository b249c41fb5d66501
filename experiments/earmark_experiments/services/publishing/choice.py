"""What the researcher lets into a public folder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from earmark_analysis.errors import InputError, suggestion
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.types.schema import Filter
from earmark_experiments.protocol.types.stimulus import UNUSED, Stimulus, check_filter, matches
from earmark_experiments.services.datasets.takes import is_take


@dataclass(frozen=True)
class Choice:
    #: Whether any of the study's clips is public.
    clips: bool = True
    #: A public clip passes each of these.
    only: Filter = ()
    #: A clip that passes any of these stays private.
    without: Filter = ()
    #: Whether listeners' own recordings are public, even those that serve as stimuli.
    takes: bool = False
    #: Whether answers that listeners typed are given as typed.
    transcripts: bool = False
    without_questions: Sequence[str] = ()

    def check(self, study: Study) -> None:
        """A misspelt name would publish what was meant to stay private."""
        if study.state != Study.State.CLOSED:
            raise InputError(f"'{study.slug}' has no report until it closes. Close it first.")
        stimuli, asked = study.read_stimuli(), study.protocol.listener_attributes()
        try:
            check_filter(stimuli, (*self.only, *self.without))
        except InputError as error:
            raise InputError(f"The clips cannot be chosen: {error}") from None
        if self.only and not self.clips:
            raise InputError(
                "You named clips to publish, and also asked for no clips. Choose one of the two."
            )
        if self.only and not self.public(stimuli):
            raise InputError("No clip fits all that you chose. Loosen the choice.")
        for name in self.without_questions:
            if name not in asked:
                raise InputError(f"There is no question '{name}'. {suggestion(name, asked)}")

    def public(self, stimuli: Iterable[Stimulus]) -> set[str]:
        """The files of the clips that may be published."""
        return {
            clip.file
            for clip in stimuli
            if self.clips
            and clip.role != UNUSED
            and (self.takes or not is_take(clip))
            and all(matches(clip, (rule,)) for rule in self.only)
            and not any(matches(clip, (rule,)) for rule in self.without)
        }


def read_rules(texts: Iterable[str]) -> Filter:
    """From texts such as `system=a,b`."""
    rules = []
    for text in texts:
        name, _, values = map(str.strip, text.partition("="))
        if not (name and values):
            raise InputError(f"'{text}' names no clips. Write it like sentence=s01,s02.")
        rules.append({name: tuple(map(str.strip, values.split(",")))})
    return tuple(rules)
