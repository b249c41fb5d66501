from django.urls import URLPattern, URLResolver, include, path

from earmark_experiments.services.studies.lists_job import ACTIONS
from earmark_experiments.web.api import (
    analyses,
    listeners,
    prolific,
    reports,
    rounds,
    sharing,
    stimuli,
    stopping,
    studies,
)

#: A study has these, and so has each account.
_analyses = [
    path("analyses", analyses.Kinds.as_view(), name="kinds"),
    path("analyses/<slug:kind>", analyses.Kind.as_view(), name="kind"),
    path("runs", analyses.Runs.as_view(), name="runs"),
    path("runs/<int:id>", analyses.OneRun.as_view(), name="run"),
    path("runs/<int:id>/files/<path:name>", analyses.RunFile.as_view(), name="run-file"),
]
_prolific = [
    path("set-up", prolific.SetUp.as_view(), name="set-up"),
    path("draft", prolific.Draft.as_view(), name="draft"),
    path("check", prolific.Check.as_view(), name="check"),
    path("publish", prolific.Publish.as_view(), name="publish"),
    path("budget", prolific.Budget.as_view(), name="budget"),
    path("approve", prolific.Approve.as_view(), name="approve"),
    path("bonus", prolific.Bonus.as_view(), name="bonus"),
    path("confirm", prolific.Confirm.as_view(), name="confirm"),
    path("settle", prolific.Settle.as_view(), name="settle"),
    path("payments", prolific.Payments.as_view(), name="payments"),
    path("submissions", prolific.Submissions.as_view(), name="submissions"),
    path("lists", prolific.Lists.as_view(), name="lists"),
]
_of_a_study: list[URLPattern | URLResolver] = [
    *(path(action, studies.ChangeState.as_view(change=action), name=action) for action in ACTIONS),
    path("add-listeners", studies.AddListeners.as_view(), name="add-listeners"),
    path("protocol", studies.StudyProtocol.as_view(), name="protocol"),
    path("apply-template", studies.ApplyTemplate.as_view(), name="apply-template"),
    path("check", studies.Check.as_view(), name="check"),
    path("previews", studies.Previews.as_view(), name="previews"),
    path("stimuli", stimuli.Stimuli.as_view(), name="stimuli"),
    path("stimuli/<int:id>", stimuli.Clip.as_view(), name="clip"),
    path("stimuli/<int:id>/audio", stimuli.Audio.as_view(), name="audio"),
    path("attributes", stimuli.Attributes.as_view(), name="attributes"),
    path("add-attributes", stimuli.AddAttributes.as_view(), name="add-attributes"),
    path("clip-problems", stimuli.ClipProblems.as_view(), name="clip-problems"),
    path("coverage", stimuli.Coverage.as_view(), name="coverage"),
    path("listeners/<int:number>", listeners.OneListener.as_view(), name="listener"),
    path("listeners/<int:number>/answers", listeners.Answers.as_view(), name="answers"),
    path("listeners/<int:number>/exclusion", listeners.Exclusion.as_view(), name="exclusion"),
    path("invitations", listeners.Invitations.as_view(), name="invitations"),
    path("invitations/<int:number>", listeners.OneInvitation.as_view(), name="invitation"),
    path("rounds", rounds.Rounds.as_view(), name="rounds"),
    path("rounds/advance", rounds.Advance.as_view(), name="advance"),
    path("rounds/schedule", rounds.Schedule.as_view(), name="schedule"),
    path("prolific", prolific.Status.as_view(), name="prolific"),
    path("prolific/", include((_prolific, "prolific"))),
    path("looks", stopping.Looks.as_view(), name="looks"),
    path("report", reports.Report.as_view(), name="report"),
    path("report/clips", reports.RankedClips.as_view(), name="ranked-clips"),
    path("files/<path:name>", reports.File.as_view(), name="file"),
    *_analyses,
    path("members", sharing.Members.as_view(), name="members"),
    path("members/<str:username>", sharing.OneMember.as_view(), name="member"),
    path("log", sharing.Log.as_view(), name="log"),
]

app_name = "api"
urlpatterns = [
    path("templates", studies.Templates.as_view(), name="templates"),
    path("tokens", sharing.Tokens.as_view(), name="tokens"),
    path("tokens/<int:id>", sharing.OneToken.as_view(), name="token"),
    path("prolific/token", prolific.Token.as_view(), name="prolific-token"),
    path("", include((_analyses, "own"))),
    path("studies", studies.Studies.as_view(), name="studies"),
    path("studies/<slug:slug>", studies.OneStudy.as_view(), name="study"),
    path("studies/<slug:slug>/", include(_of_a_study)),
]
