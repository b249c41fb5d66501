"""Lays out an analysis's form for `parts/analysis_form.html`."""

from collections import defaultdict
from typing import Any

from django.forms import BoundField, Select

from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.services.analyses.answer_fields import COLUMN
from earmark_experiments.services.analyses.answer_files import TakesAnswers
from earmark_experiments.services.analyses.base import FurtherAnalysis
from earmark_experiments.services.analyses.kept_uploads import KeptUpload

Shown = tuple[BoundField, KeptUpload | None]


def laid_out(
    form: FurtherAnalysis, kept: dict[str, KeptUpload], draft: Run | None
) -> dict[str, Any]:
    """A folded group is open if anything in it is filled in, or is what a preview asks for."""
    preview = draft.preview if draft else {}
    for name in kept.keys() & form.fields.keys():
        form.fields[name].required = False
    if isinstance(form, TakesAnswers) and draft:
        form.fit_to(preview)
    groups: dict[str, list[Shown]] = defaultdict(list)
    menus, other_files = [], []
    for field in form:
        if field.name.startswith(COLUMN) and isinstance(field.field.widget, Select):
            menus.append((field, None))
        elif field.name == "file" and draft and not field.errors:
            other_files.append(("Other files of answers", [(field, kept.get("file"))], False))
        else:
            groups[form.heading_of(field.name)].append((field, kept.get(field.name)))

    def is_used(field: BoundField, upload: KeptUpload | None) -> bool:
        is_wanted = field.name == preview.get("wanted")
        return bool(upload or field.errors or is_wanted or field.value() not in (None, "", []))

    return {
        "form": form,
        "draft": draft,
        "has_preview": isinstance(form, TakesAnswers),
        "plain": groups.pop("", []),
        "menus": menus,
        "folded": [(title, own, any(is_used(*one) for one in own)) for title, own in groups.items()]
        + other_files,
    }
