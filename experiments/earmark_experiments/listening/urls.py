from django.urls import path

from earmark_experiments.listening import api, page

urlpatterns = [
    path("api/v1/listener/answers/<slug:id>", api.AnswerView.as_view()),
    path("api/v1/audio/<slug:listener>/<slug:name>", api.AudioView.as_view()),
    path("api/v1/listener/takes/<slug:id>", api.TakeView.as_view()),
    path("api/v1/listener/problems/<slug:id>", api.ProblemView.as_view()),
    path("api/v1/listener", api.StandingView.as_view()),
    path("api/v1/studies/<slug:slug>/listeners", api.JoinView.as_view()),
    path("s/<slug:slug>/", page.player_page),
    path("player/<slug:version>/<path:name>", page.player_file),
]
