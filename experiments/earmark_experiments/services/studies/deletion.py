"""Deletes a study with its answers and files. Its log remains, and other studies' analyses."""

from django.db.models import QuerySet

from earmark_analysis.errors import InputError
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.jobs.leftovers import discard
from earmark_experiments.apps.jobs.scrubbing import note_erasure
from earmark_experiments.apps.listening.answers import count_answers
from earmark_experiments.apps.prolific.models import has_business_on_prolific
from earmark_experiments.apps.studies.locking import locked
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.apps.studies.previews import discard_previews
from earmark_experiments.services.listening.mentions import forget_mentions
from earmark_experiments.services.reports.status import delete_report


def analyses_elsewhere(study: Study) -> QuerySet[Run]:
    """Other studies' analyses of its answers, such as comparisons. They outlive it."""
    return study.runs_on_answers.exclude(study=study)


def delete_study(study: Study, confirmation: str, by: str) -> None:
    """Where there are answers, `confirmation` must be the study's slug."""
    with locked(study.pk) as current:
        if has_business_on_prolific(current):
            raise InputError(
                "People on Prolific can still come to this study, or are waiting to be paid. "
                "Close it, and review their submissions on its Recruit tab first. If that is over "
                "and Prolific cannot be read, remove the token that it was published with."
            )
        answers = count_answers(current)
        if answers and confirmation.strip() != current.slug:
            raise InputError(
                f"The study has {answers:,} answers. To delete them for good, confirm with its "
                f"slug, {current.slug}."
            )
        had_listeners = current.listeners.exists()
        discard_previews(current.previews.all())
        delete_report(current)
        # Nobody could be erased from the log afterwards.
        forget_mentions(current, current.listeners.prefetch_related("visits").iterator(1000))
        current.log(Event.Kind.DELETED, f"Deleted, with {answers:,} answers.", by)
        current.events.update(former_slug=current.slug)
        current.delete()
        discard(current.folder)
        if had_listeners:
            note_erasure(at_once=True)
