from django.urls import include, path

from earmark_experiments.api import analyses, listeners, reports, rounds, sharing, stimuli, studies
from earmark_experiments.studies.lifecycle import ACTIONS

_of_a_study = [
    *(path(action, studies.ChangeState.as_view(change=action)) for action in ACTIONS),
    path("add-listeners", studies.AddListeners.as_view()),
    path("protocol", studies.StudyProtocol.as_view()),
    path("apply-template", studies.ApplyTemplate.as_view()),
    path("check", studies.Check.as_view()),
    path("previews", studies.Previews.as_view()),
    path("stimuli", stimuli.Stimuli.as_view()),
    path("stimuli/<int:id>", stimuli.Clip.as_view()),
    path("stimuli/<int:id>/audio", stimuli.Audio.as_view()),
    path("attributes", stimuli.Attributes.as_view()),
    path("coverage", stimuli.Coverage.as_view()),
    path("listeners/<int:number>", listeners.OneListener.as_view()),
    path("listeners/<int:number>/answers", listeners.Answers.as_view()),
    path("listeners/<int:number>/exclusion", listeners.Exclusion.as_view()),
    path("invitations", listeners.Invitations.as_view()),
    path("rounds", rounds.Rounds.as_view()),
    path("rounds/advance", rounds.Advance.as_view()),
    path("rounds/schedule", rounds.Schedule.as_view()),
    path("report", reports.Report.as_view()),
    path("report/clips", reports.RankedClips.as_view()),
    path("files/<path:name>", reports.File.as_view()),
    path("analyses", analyses.Kinds.as_view()),
    path("analyses/<slug:kind>", analyses.Kind.as_view()),
    path("runs", analyses.Runs.as_view()),
    path("runs/<int:id>", analyses.OneRun.as_view()),
    path("runs/<int:id>/files/<path:name>", analyses.RunFile.as_view()),
    path("members", sharing.Members.as_view()),
    path("members/<str:username>", sharing.OneMember.as_view()),
    path("log", sharing.Log.as_view()),
]

urlpatterns = [
    path("templates", studies.Templates.as_view()),
    path("tokens", sharing.Tokens.as_view()),
    path("tokens/<int:id>", sharing.OneToken.as_view()),
    path("studies", studies.Studies.as_view()),
    path("studies/<slug:slug>", studies.OneStudy.as_view()),
    path("studies/<slug:slug>/", include(_of_a_study)),
]
