"""Starting a study, from a template or as a copy."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.access import experimenter, visible_studies
from earmark_experiments.protocol.paradigms import PARADIGMS
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.services.studies.new_draft import start_study
from earmark_experiments.services.studies.templates import templates
from earmark_experiments.web.admin.pages import page, show, text_in
from earmark_experiments.web.admin.uploads import LIMITS

DEFAULT = "rating"


@page
def new_study(request: HttpRequest) -> HttpResponseBase:
    user = experimenter(request)
    if request.method == "POST":
        asked = {name: text_in(request, name) for name in ("title", "slug", "template", "copy_of")}
        files = request.FILES.getlist("files")
        try:
            study = start_study(user, **asked, files=files)
        except InputError as error:
            messages.error(request, str(error))
        else:
            return redirect("study:attributes" if files else "study:overview", study.slug)
    sent = request.POST or request.GET
    return show(
        request,
        "new",
        **_choices(sent.get("template", DEFAULT)),
        sent=sent,
        original=visible_studies(user).filter(slug=sent.get("copy_of", "")[:50]).first(),
        limits=LIMITS,
    )


def _choices(chosen: str) -> dict[str, Any]:
    """A study begins with a test. Pages and questionnaires are added to it later."""
    offered = templates()
    tests = {n: kind for n, kind in PARADIGMS.kinds.items() if issubclass(kind, ListeningPart)}
    common = sorted((name for name in tests if tests[name].purpose), key=DEFAULT.__ne__)
    folded = {
        "Other kinds of test": [offered[name] for name in tests if name not in common],
        "Designs from papers and standards": [one for one in offered.values() if one.protocol],
    }
    return {
        "chosen": chosen,
        "common": [(offered[name], tests[name].purpose) for name in common],
        "folded": [(title, own, offered.get(chosen) in own) for title, own in folded.items()],
    }
