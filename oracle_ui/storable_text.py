"""Text that no database can hold is turned away at the door, wherever in a request it is."""

import re
from collections.abc import Callable
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.datastructures import MultiValueDict
from django.utils.deprecation import MiddlewareMixin

from oracle_ui.errors import InvalidInput

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def check_text(given: Any) -> None:
    """Check every name and value of a form or of parsed JSON, at any depth."""
    unchecked = [given]
    while unchecked:
        part = unchecked.pop()
        if isinstance(part, str):
            _check(part)
        elif isinstance(part, MultiValueDict):
            unchecked.extend(part.lists())
        elif isinstance(part, dict):
            unchecked.extend(part.items())
        elif isinstance(part, list | tuple):
            unchecked.extend(part)
        elif isinstance(part, UploadedFile):
            unchecked.append(part.name)


def _check(text: str) -> None:
    if found := _UNSTORABLE.search(text):
        what = "a NUL character" if found[0] == "\0" else "half of a character"
        raise InvalidInput(f"The request holds {what} (U+{ord(found[0]):04X}), which can't be stored. Take it out.")


class CheckPages(MiddlewareMixin):
    """The API makes the same check once it knows the caller and has parsed the body."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], args: object, kwargs: object
    ) -> HttpResponse | None:
        if request.path_info.startswith("/api/"):
            return None
        try:
            check_text([request.path, request.GET, request.POST, request.FILES])
        except InvalidInput as refusal:
            return render(request, "unstorable.html", {"refusal": refusal}, status=400)
        return None
