from django.urls import path

from earmark_experiments.api import analyses

_STUDY = "studies/<slug:slug>"

urlpatterns = [
    path(f"{_STUDY}/analyses", analyses.Kinds.as_view()),
    path(f"{_STUDY}/analyses/<slug:kind>", analyses.Kind.as_view()),
    path(f"{_STUDY}/runs", analyses.Runs.as_view()),
    path(f"{_STUDY}/runs/<int:id>", analyses.OneRun.as_view()),
    path(f"{_STUDY}/runs/<int:id>/files/<path:name>", analyses.RunFile.as_view()),
]
