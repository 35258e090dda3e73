"""What every API view shares."""

import math
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.template.defaultfilters import filesizeformat
from rest_framework import serializers, status
from rest_framework.pagination import CursorPagination
from rest_framework.response import Response
from rest_framework.views import exception_handler

from oracle_ui.errors import REFUSALS, Conflict, InvalidInput


class Detail(serializers.Serializer):
    detail = serializers.CharField()


class Number(serializers.FloatField):
    """Within bounds, which the plain field lets NaN slip through."""

    def __init__(self, low: float, high: float, **options: Any) -> None:
        super().__init__(min_value=low, max_value=high, **options)

    def to_internal_value(self, data: Any) -> float:
        if math.isnan(number := super().to_internal_value(data)):
            self.fail("invalid")
        return number


class NewestFirst(CursorPagination):
    ordering = "-id"
    page_size = 100


def validated(serializer: type[serializers.Serializer], data: Any, **options: Any) -> Any:
    checker = serializer(data=data, **options)
    checker.is_valid(raise_exception=True)
    return checker.validated_data


def explain_refusal(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RequestDataTooBig):
        error = InvalidInput(f"A request can hold {filesizeformat(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)}, files aside.")
    if not isinstance(error, REFUSALS):
        return exception_handler(error, context)
    body: dict[str, Any] = {"detail": str(error)}
    if suggestions := getattr(error, "suggestions", None):
        body["suggestions"] = suggestions
    return Response(body, status.HTTP_409_CONFLICT if isinstance(error, Conflict) else status.HTTP_400_BAD_REQUEST)
