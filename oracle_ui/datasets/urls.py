from django.urls import include, path

from oracle_ui.datasets import api
from oracle_ui.datasets.views import columns, importing, people, settings

pages = [
    path("import/", importing.import_status, name="import"),
    path("preview/", importing.preview, name="preview"),
    path("settings/", settings.general, name="settings"),
    path("columns/", columns.columns, name="columns"),
    path("labels/", settings.label_list, name="labels"),
    path("labels/<int:label_id>/", settings.change_label, name="change-label"),
    path("delete/", settings.delete, name="delete-dataset"),
    path("people/", people.people, name="people"),
    path("people/<int:member_id>/", people.change_member, name="change-member"),
    path("invitations/<int:invitation_id>/revoke/", people.revoke_invitation, name="revoke-invitation"),
]

calls = [
    path("columns/", api.Columns.as_view(), name="api-columns"),
    path("dictionary/", api.Dictionary.as_view(), name="api-dictionary"),
    path("labels/", api.Labels.as_view(), name="api-labels"),
    path("labels/<int:label_id>/", api.OneLabel.as_view(), name="api-label"),
    path("labels/<int:label_id>/merge/", api.MergeLabel.as_view(), name="api-merge-label"),
    path("invitations/", api.Invitations.as_view(), name="api-invitations"),
    path("members/", api.Members.as_view(), name="api-members"),
    path("members/<int:member_id>/", api.OneMember.as_view(), name="api-member"),
]

urlpatterns = [
    path("upload/", importing.upload, name="upload"),
    path("join/<slug:secret>/", people.join, name="join"),
    path("datasets/<int:dataset_id>/", include(pages)),
    path("api/datasets/<int:dataset_id>/", include(calls)),
]
