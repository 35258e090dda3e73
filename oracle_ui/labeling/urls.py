from django.urls import path

from oracle_ui.labeling import api, views

urlpatterns = [
    path("datasets/<int:dataset_id>/answer/", views.answer, name="answer"),
    path("datasets/<int:dataset_id>/spot-check/", views.answer, {"check": True}, name="spot-check"),
    path("datasets/<int:dataset_id>/rule/", views.state_rule, name="state-rule"),
    path("datasets/<int:dataset_id>/group/<slug:part>/", views.group_part, name="group-part"),
    path("datasets/<int:dataset_id>/history/", views.history, name="history"),
    path("answers/<int:answer_id>/change/", views.change_answer, name="change-answer"),
    path("answers/<int:answer_id>/retract/", views.retract_answer, name="retract-answer"),
    path("questions/<int:question_id>/again/", views.ask_again, name="ask-again"),
    path("api/datasets/<int:dataset_id>/questions/next/", api.NextQuestion.as_view(), name="api-next-question"),
    path("api/datasets/<int:dataset_id>/answers/", api.Answers.as_view(), name="api-answers"),
    path("api/datasets/<int:dataset_id>/rules/read/", api.ReadRule.as_view(), name="api-read-rule"),
    path("api/questions/<int:question_id>/answer/", api.AnswerQuestion.as_view(), name="api-answer-question"),
    path("api/questions/<int:question_id>/skip/", api.SkipQuestion.as_view(), name="api-skip-question"),
    path("api/questions/<int:question_id>/undo/", api.UndoQuestion.as_view(), name="api-undo-question"),
    path("api/questions/<int:question_id>/skips/<int:turn>/undo/", api.UndoSkip.as_view(), name="api-undo-skip"),
    path("api/answers/<int:answer_id>/", api.OneAnswer.as_view(), name="api-answer"),
    path("api/answers/<int:answer_id>/undo/", api.UndoAnswer.as_view(), name="api-undo-answer"),
]
