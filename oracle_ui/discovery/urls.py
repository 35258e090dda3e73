from django.urls import include, path

from oracle_ui.discovery import api, views

pages = [
    path("peculiar/", views.peculiar, name="peculiar"),
    path("mined-rules/", views.rules, name="mined-rules"),
    path("linked-rules/", views.linked, name="linked-rules"),
    path("sequences/", views.sequences, name="sequences"),
    path("count-columns/", views.add_count_columns, name="count-columns"),
    path("ask-experts/", views.ask, name="ask-experts"),
]

calls = [
    path("peculiar/", api.Peculiar.as_view(), name="api-peculiar"),
    path("mined-rules/", api.Rules.as_view(), name="api-mined-rules"),
    path("linked-rules/", api.LinkedRules.as_view(), name="api-linked-rules"),
    path("patterns/", api.Patterns.as_view(), name="api-patterns"),
    path("count-columns/", api.CountColumns.as_view(), name="api-count-columns"),
    path("ask-experts/", api.AskExperts.as_view(), name="api-ask-experts"),
]

urlpatterns = [
    path("datasets/<int:dataset_id>/", include(pages)),
    path("api/datasets/<int:dataset_id>/", include(calls)),
]
