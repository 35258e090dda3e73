from django.urls import include, path, re_path

from oracle_ui.outputs import api, views
from oracle_ui.records.urls import EXPORT

pages = [
    path("export/", views.export, name="export"),
    path("sql/", views.sql, name="sql"),
    path("releases/", views.releases, name="releases"),
    path("releases/new/", views.new_release, name="new-release"),
    path("releases/<int:release_id>/", views.report, name="release"),
    path("releases/<int:release_id>/compare/", views.compare, name="compare"),
    path("audit/", views.audit, name="audit"),
]

calls = [
    path("rulebook.txt", api.Rulebook.as_view(), name="api-rulebook"),
    path("sql/", api.SqlCase.as_view(), name="api-sql"),
    path("model.agq", api.ModelFile.as_view(), name="api-model"),
    path("predict/", api.Predict.as_view(), name="api-predict"),
    path("releases/", api.Releases.as_view(), name="api-releases"),
    path("releases/<int:release_id>/compare/", api.Compare.as_view(), name="api-compare"),
    path("audit/", api.Audit.as_view(), name="api-audit"),
]

release_calls = [re_path(EXPORT, api.ReleaseExport.as_view(), name="api-release-export")]

urlpatterns = [
    path("datasets/<int:dataset_id>/", include(pages)),
    path("api/datasets/<int:dataset_id>/", include(calls)),
    path("api/datasets/<int:dataset_id>/releases/<int:release_id>/", include(release_calls)),
]
