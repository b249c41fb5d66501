"""Deletes a study with its answers and files. Only its log remains."""

from earmark_analysis.errors import InputError
from earmark_experiments.listening.models import Answer
from earmark_experiments.results.reports import discard_reports
from earmark_experiments.studies.files import remove_folder
from earmark_experiments.studies.locking import locked
from earmark_experiments.studies.models import Study
from earmark_experiments.studies.previews import discard_previews


def count_answers(study: Study) -> int:
    return Answer.objects.filter(listener__study=study).count()


def delete_study(study: Study, confirmation: str, by: str) -> None:
    """Where there are answers, `confirmation` must be the study's slug."""
    with locked(study.pk) as current:
        answers = count_answers(current)
        if answers and confirmation.strip() != current.slug:
            raise InputError(
                f"The study has {answers:,} answers. To delete them for good, confirm with its "
                f"slug, {current.slug}."
            )
        discard_previews(current.previews.all())
        discard_reports(current)
        current.events.create(by=by, text=f"Deleted, with {answers:,} answers.")
        current.events.update(former_slug=current.slug)
        current.delete()
    remove_folder(current.folder)
