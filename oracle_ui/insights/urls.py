from django.urls import include, path

from oracle_ui.insights import api, views

pages = [
    path("", views.overview, name="overview"),
    path("labels/<int:label_id>/profile/", views.label_profile, name="label-profile"),
    path("agreement/", views.agreement, name="agreement"),
    path("experts/<int:expert_id>/", views.withdraw, name="withdraw"),
]

calls = [
    path("labels/<int:label_id>/profile/", api.LabelProfile.as_view(), name="api-label-profile"),
    path("agreement/", api.Agreement.as_view(), name="api-agreement"),
    path("answers/<int:answer_id>/confirm/", api.ConfirmAnswer.as_view(), name="api-confirm-answer"),
    path("experts/<int:expert_id>/", api.OneExpert.as_view(), name="api-expert"),
]

urlpatterns = [
    path("", views.datasets, name="datasets"),
    path("datasets/<int:dataset_id>/", include(pages)),
    path("api/datasets/<int:dataset_id>/", include(calls)),
]
