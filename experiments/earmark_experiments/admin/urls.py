from django.urls import include, path, re_path

from earmark_experiments.admin import analyses, overview, reports
from earmark_experiments.studies.lifecycle import ACTIONS

_of_a_study = [
    path("", overview.overview),
    *(path(f"{action}/", overview.change_state, {"action": action}) for action in ACTIONS),
    path("add-listeners/", overview.add_listeners),
    path("report/", reports.report),
    path("analyses/", analyses.index),
    path("analyses/<int:id>/", analyses.run),
    path("analyses/<int:id>/<path:name>", analyses.download),
    path("analyses/<slug:kind>/", analyses.start),
    re_path(r"^(?P<name>.+\.\w+)$", reports.download),
]

urlpatterns = [
    path("", overview.studies),
    path("studies/<slug:slug>/", include(_of_a_study)),
]
