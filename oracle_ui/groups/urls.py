from django.urls import include, path

from oracle_ui.groups import api, views

pages = [
    path("groups/", views.groups, name="groups"),
    path("groups/count/", views.choose_count, name="group-count"),
    path("groups/<int:number>/", views.one_group, name="one-group"),
    path("groups/<int:number>/name/", views.name_group, name="name-group"),
    path("same-kind/", views.same_kind, name="same-kind"),
    path("same-kind/<int:first>/<int:second>/", views.compare, name="compare-pair"),
    path("same-kind/answers/", views.state_pair, name="state-pair"),
    path("like/", views.more_like_these, name="more-like-these"),
]

calls = [
    path("groups/", api.Groups.as_view(), name="api-groups"),
    path("groups/<int:number>/name/", api.NameGroup.as_view(), name="api-name-group"),
    path("pairs/next/", api.NextPair.as_view(), name="api-next-pair"),
    path("pair-answers/", api.PairAnswers.as_view(), name="api-pair-answers"),
    path("like/", api.MoreLikeThese.as_view(), name="api-more-like-these"),
]

urlpatterns = [
    path("datasets/<int:dataset_id>/", include(pages)),
    path("pairs/<int:question_id>/again/", views.ask_pair_again, name="ask-pair-again"),
    path("pair-answers/<int:answer_id>/retract/", views.retract_pair, name="retract-pair"),
    path("api/datasets/<int:dataset_id>/", include(calls)),
    path("api/pairs/<int:question_id>/answer/", api.AnswerPair.as_view(), name="api-answer-pair"),
    path("api/pairs/<int:question_id>/skip/", api.SkipPair.as_view(), name="api-skip-pair"),
    path("api/pairs/<int:question_id>/undo/", api.UndoPair.as_view(), name="api-undo-pair"),
    path("api/pairs/<int:question_id>/skips/<int:turn>/undo/", api.UndoPairSkip.as_view(), name="api-undo-pair-skip"),
    path("api/pair-answers/<int:answer_id>/", api.OnePairAnswer.as_view(), name="api-pair-answer"),
    path("api/pair-answers/<int:answer_id>/undo/", api.UndoPairAnswer.as_view(), name="api-undo-pair-answer"),
]
