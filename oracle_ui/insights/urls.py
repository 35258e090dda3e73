from django.urls import include, path

from oracle_ui.insights import api, views

pages = [
    path("", views.overview, name="overview"),
    path("labels/<int:label_id>/profile/", views.label_profile, name="label-profile"),
    path("labels/<int:label_id>/merge/", views.merge, name="merge-label"),
    path("quality/", views.quality, name="quality"),
    path("quality/ignore/", views.ignore_column, name="ignore-column"),
    path("decisions/", views.decisions, name="decisions"),
    path("records/<int:row>/why/", views.why_this_label, name="why"),
    path("agreement/", views.agreement, name="agreement"),
    path("experts/<int:expert_id>/", views.withdraw, name="withdraw"),
]

calls = [
    path("labels/<int:label_id>/profile/", api.LabelProfile.as_view(), name="api-label-profile"),
    path("labels/<int:label_id>/merge/preview/", api.MergePreview.as_view(), name="api-merge-preview"),
    path("quality/", api.Quality.as_view(), name="api-quality"),
    path("dashboard/", api.DashboardView.as_view(), name="api-dashboard"),
    path("decisions/", api.DecisionsView.as_view(), name="api-decisions"),
    path("decisions/preview/", api.DecisionsPreview.as_view(), name="api-decisions-preview"),
    path("records/<int:row>/why/", api.WhyView.as_view(), name="api-why"),
    path("agreement/", api.Agreement.as_view(), name="api-agreement"),
    path("answers/<int:answer_id>/confirm/", api.ConfirmAnswer.as_view(), name="api-confirm-answer"),
    path("experts/<int:expert_id>/", api.OneExpert.as_view(), name="api-expert"),
]

urlpatterns = [
    path("", views.datasets, name="datasets"),
    path("datasets/<int:dataset_id>/", include(pages)),
    path("api/datasets/<int:dataset_id>/", include(calls)),
]
