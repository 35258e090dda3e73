"""What every page view shares."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, QueryDict
from rest_framework.exceptions import ValidationError

from oracle_ui.digests import digest
from oracle_ui.errors import REFUSALS


@contextmanager
def showing_refusals(request: HttpRequest) -> Iterator[None]:
    """Turn a refusal into a message on the next page. Pages validate with the API's serializers."""
    try:
        yield
    except REFUSALS as refusal:
        messages.error(request, with_suggestions(refusal))
    except ValidationError as refusal:
        for sentence in dict.fromkeys(sentences(refusal.detail)):
            messages.error(request, sentence)


def edits(fields: Mapping[str, Any], form: QueryDict) -> dict[str, Any]:
    """Return the fields that differ from what the form showed, so that an old tab undoes no later change."""
    shown = form.getlist("shown")
    return {name: value for name, value in fields.items() if digest(name, value) not in shown}


def keep_for_next_view(request: HttpRequest, secret: dict[str, str]) -> None:
    """Have this page show a new secret after a redirect. As the reply to the POST, a reload would make another."""
    request.session[f"secret at {request.path}"] = secret


def take_kept(request: HttpRequest) -> dict[str, str] | None:
    return request.session.pop(f"secret at {request.path}", None)


def with_suggestions(refusal: Exception) -> str:
    suggestions = " or ".join(f"“{word}”" for word in getattr(refusal, "suggestions", ()))
    return f"{refusal} Did you mean {suggestions}?" if suggestions else str(refusal)


def sentences(detail: Any, field: str = "") -> Iterator[str]:
    """Flatten a serializer's errors."""
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from sentences(inner, key if isinstance(key, str) and key != "non_field_errors" else field)
    elif isinstance(detail, list):
        for inner in detail:
            yield from sentences(inner, field)
    else:
        yield f"{field.replace('_', ' ').capitalize()}: {detail}" if field else str(detail)
