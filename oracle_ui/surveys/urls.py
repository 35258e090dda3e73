from django.urls import path

from oracle_ui.surveys import api, views

urlpatterns = [
    path("surveys/", views.surveys, name="surveys"),
    path("surveys/<int:survey_id>/", views.survey, name="survey"),
    path("api/sources/", api.Sources.as_view(), name="api-sources"),
    path("api/surveys/", api.Surveys.as_view(), name="api-surveys"),
    path("api/surveys/<int:survey_id>/", api.OneSurvey.as_view(), name="api-survey"),
    path("api/surveys/<int:survey_id>/stop/", api.Stop.as_view(), name="api-stop-survey"),
    path("api/surveys/<int:survey_id>/resume/", api.Resume.as_view(), name="api-resume-survey"),
    path("api/surveys/<int:survey_id>/sample.csv", api.Sample.as_view(), name="api-survey-sample"),
    path("api/surveys/<int:survey_id>/import/", api.Import.as_view(), name="api-import-sample"),
]
