"""What every API view shares."""

from collections.abc import Iterable
from typing import Any

from rest_framework import serializers, status
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import exception_handler

from oracle_ui.errors import REFUSALS, Conflict


class Detail(serializers.Serializer):
    detail = serializers.CharField()


def validated(serializer: type[serializers.Serializer], data: Any, **options: Any) -> Any:
    checker = serializer(data=data, **options)
    checker.is_valid(raise_exception=True)
    return checker.validated_data


def explain_refusal(error: Exception, context: dict[str, Any]) -> Response | None:
    if not isinstance(error, REFUSALS):
        return exception_handler(error, context)
    body: dict[str, Any] = {"detail": str(error)}
    if suggestions := getattr(error, "suggestions", None):
        body["suggestions"] = suggestions
    return Response(body, status.HTTP_409_CONFLICT if isinstance(error, Conflict) else status.HTTP_400_BAD_REQUEST)


class IgnoreAcceptHeader(DefaultContentNegotiation):
    """Each address has one format, so a client that asks an export for text/csv must not get a 406."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
