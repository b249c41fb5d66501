from django.urls import include, path, re_path

from earmark_experiments.admin import (
    analyses,
    building,
    design,
    listeners,
    overview,
    reports,
    rounds,
    sharing,
    stimuli,
)
from earmark_experiments.studies.lifecycle import ACTIONS

_of_a_study = [
    path("", overview.overview),
    *(path(f"{action}/", overview.change_state, {"action": action}) for action in ACTIONS),
    path("add-listeners/", overview.add_listeners),
    path("stimuli/", stimuli.index),
    path("stimuli/upload/", building.upload),
    path("stimuli/attributes/", building.attributes),
    path("stimuli/<int:id>/", stimuli.clip),
    path("stimuli/<int:id>/audio", stimuli.audio),
    path("design/", design.index),
    path("design/settings/", design.settings),
    path("design/loudness/", design.loudness),
    path("design/parts/new/", design.part),
    path("design/parts/<int:number>/", design.part),
    path("design/parts/<int:number>/move/", design.move),
    path("check/", design.check),
    path("check/preview/", design.preview),
    path("listeners/", listeners.index),
    path("listeners/<int:number>/", listeners.listener),
    path("listeners/invitations/", listeners.invitations),
    path("rounds/", rounds.index),
    path("rounds/advance/", rounds.advance),
    path("report/", reports.report),
    path("report/clips/", reports.clips),
    path("analyses/", analyses.index),
    path("analyses/<int:id>/", analyses.run),
    path("analyses/<int:id>/<path:name>", analyses.download),
    path("analyses/<slug:kind>/", analyses.start),
    path("sharing/", sharing.members),
    path("sharing/delete/", sharing.delete),
    path("log/", sharing.log),
    re_path(r"^(?P<name>.+\.\w+)$", reports.download),
]

urlpatterns = [
    path("", overview.studies),
    path("new/", building.new_study),
    path("tokens/", sharing.tokens),
    path("log/", sharing.server_log),
    path("studies/<slug:slug>/", include(_of_a_study)),
]
