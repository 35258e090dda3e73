from django.conf import settings
from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView

from agq_site import health

urlpatterns = [
    path("", include("oracle_ui.accounts.urls")),
    path("", include("oracle_ui.datasets.urls")),
    path("", include("oracle_ui.labeling.urls")),
    path("", include("oracle_ui.records.urls")),
    path("", include("oracle_ui.insights.urls")),
    path("", include("oracle_ui.outputs.urls")),
    path("", include("oracle_ui.groups.urls")),
    path("", include("oracle_ui.discovery.urls")),
    path("", include("oracle_ui.surveys.urls")),
    path("api/schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("health/", health.alive, name="health"),
    path("ready/", health.ready, name="ready"),
]
if settings.SOCIALACCOUNT_PROVIDERS:
    urlpatterns.append(path("sign-in/", include("oracle_ui.datasets.single_sign_on")))

handler500 = health.failed
