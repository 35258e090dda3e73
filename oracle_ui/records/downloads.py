"""How a call whose result will be kept says no."""

from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import render
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse
from rest_framework import status
from rest_framework.views import APIView

from oracle_ui.api import Detail
from oracle_ui.errors import REFUSALS
from oracle_ui.records.waiting import Lagging

RETRY_AFTER = 5  # seconds

NOT_YET = {503: OpenApiResponse(Detail, "The labels don't reflect every earlier answer yet. Ask again.")}
FILE: dict[Any, Any] = {(200, "*/*"): OpenApiTypes.BINARY, **NOT_YET}


class Download(APIView):
    """Says "not yet" with a 503, since a program would read the body of any 2xx as data. A browser gets a page."""

    def handle_exception(self, exc: Exception) -> HttpResponseBase:  # type: ignore[override]
        response: HttpResponseBase = super().handle_exception(exc)
        is_lagging = isinstance(exc, Lagging)
        if isinstance(exc, REFUSALS) and "text/html" in self.request.headers.get("Accept", ""):
            context = {"reason": str(exc), "is_lagging": is_lagging, "dataset_id": self.kwargs["dataset_id"]}
            response = render(self.request._request, "outputs/no_file.html", context, status=response.status_code)
        if is_lagging:
            response.status_code = status.HTTP_503_SERVICE_UNAVAILABLE
            response["Retry-After"] = RETRY_AFTER
        return response
