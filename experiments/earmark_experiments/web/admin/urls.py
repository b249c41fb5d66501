from django.urls import URLPattern, URLResolver, include, path, re_path

from earmark_experiments.services.studies.lists_job import ACTIONS
from earmark_experiments.web.admin import (
    accounts,
    analyses,
    builder,
    design,
    listeners,
    live_trial,
    logs,
    new_study,
    overview,
    recruit,
    reports,
    review,
    rounds,
    sharing,
    stimuli,
    uploads,
)

_of_a_study: list[URLPattern | URLResolver] = [
    path("", overview.overview, name="overview"),
    *(
        path(f"{action}/", overview.change_state, {"action": action}, name=action)
        for action in ACTIONS
    ),
    path("qr-code", overview.qr_code, name="qr-code"),
    path("add-listeners/", overview.add_listeners, name="add-listeners"),
    path("stimuli/", stimuli.index, name="stimuli"),
    path("stimuli/upload/", uploads.upload, name="upload"),
    path("stimuli/attributes/", uploads.attributes, name="attributes"),
    path("stimuli/add-attributes/", stimuli.add_columns, name="add-attributes"),
    path("stimuli/mend/", uploads.mend, name="mend"),
    path("stimuli/<int:id>/", stimuli.clip, name="clip"),
    path("stimuli/<int:id>/audio", stimuli.audio, name="audio"),
    path("design/", design.index, name="design"),
    path("design/settings/", builder.settings, name="settings"),
    path("design/loudness/", design.loudness, name="loudness"),
    path("design/trial/", live_trial.frame, name="trial-frame"),
    path("design/trial/sound", live_trial.sound, name="trial-sound"),
    path("design/parts/new/", builder.part, name="new-part"),
    path("design/parts/<int:number>/", builder.part, name="part"),
    path("design/parts/<int:number>/move/", design.move, name="move-part"),
    path("check/", review.check, name="check"),
    path("check/preview/", review.preview, name="preview"),
    path("listeners/", listeners.index, name="listeners"),
    path("listeners/<int:number>/", listeners.listener, name="listener"),
    path("listeners/invitations/", listeners.invitations, name="invitations"),
    path("recruit/", recruit.index, name="recruit"),
    path("recruit/submissions/", recruit.submissions, name="submissions"),
    path("recruit/confirm/", recruit.confirm, name="confirm"),
    path("rounds/", rounds.index, name="rounds"),
    path("rounds/advance/", rounds.advance, name="advance"),
    path("report/", reports.report, name="report"),
    path("report/clips/", reports.clips, name="clips"),
    path("report/comments/", reports.comments, name="comments"),
    path("analyses/", include(analyses.routes(analyses.of_a_study))),
    path("sharing/", sharing.members, name="sharing"),
    path("sharing/delete/", sharing.delete, name="delete"),
    path("log/", logs.log, name="log"),
    re_path(r"^(?P<name>.+\.\w+)$", reports.download, name="file"),
]

accounts.register()

urlpatterns = [
    path("", overview.studies, name="studies"),
    path("new/", new_study.new_study, name="new-study"),
    path("analyses/", include((analyses.routes(analyses.of_an_account), "own"))),
    path("tokens/", sharing.tokens, name="tokens"),
    path("log/", logs.server_log, name="server-log"),
    path("studies/<slug:slug>/", include((_of_a_study, "study"))),
]
