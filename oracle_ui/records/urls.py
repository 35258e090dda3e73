from django.urls import include, path, re_path

from oracle_ui.records import api
from oracle_ui.records.views import browse, data, record

EXPORT = r"^export\.(?P<extension>csv|xlsx|parquet)$"

pages = [
    path("records/", browse.browse, name="records"),
    path("records/<int:row>/", record.record, name="record"),
    path("review/", record.review, name="review"),
    path("data/", data.data, name="data"),
]

calls = [
    path("", api.OneDataset.as_view(), name="api-dataset"),
    path("records/", api.Records.as_view(), name="api-records"),
    path("records/<int:row>/", api.OneRecord.as_view(), name="api-record"),
    path("review/", api.Review.as_view(), name="api-review"),
    path("erase/", api.Erase.as_view(), name="api-erase"),
    path("erasures/", api.Erasures.as_view(), name="api-erasures"),
    re_path(EXPORT, api.Export.as_view(), name="api-export"),
]

urlpatterns = [
    path("datasets/<int:dataset_id>/", include(pages)),
    path("api/datasets/", api.Datasets.as_view(), name="api-datasets"),
    path("api/datasets/<int:dataset_id>/", include(calls)),
    path("api/answers/<int:answer_id>/effect/", api.AnswerEffect.as_view(), name="api-answer-effect"),
]
