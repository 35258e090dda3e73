"""A form that a browser sends twice takes effect once, and both requests get the first one's reply.

The browser shows only the second reply. By itself that would say that the username is taken or the link used, and lack
the cookie that signs the person in. Each drawing of a page has a CSRF token of its own, so equal requests are repeats.
"""

import json
import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.timezone import now

from oracle_ui.middleware import Handler
from oracle_ui.turns import fair_transaction

LONGEST_WAIT = timedelta(seconds=60)  # after which the first request is taken for dead
REMEMBERED = timedelta(seconds=10)
POLL_SECONDS = 0.05

# A receipt is a row in the table of sessions, which every web process shares and no backup holds.
# Its data is empty while the first request runs.
PREFIX = "form:"


def answer_repeats_alike(get_response: Handler) -> Handler:
    """It stands outside the session and CSRF middleware, since the first request may replace both cookies."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not _is_form_of_a_page(request):
            return get_response(request)
        key = PREFIX + _signature(list(request.POST.lists()), _files(request), request.get_full_path())[:32]
        if reply := _claim_or_await(key):
            return _repeated(reply, request)
        response = get_response(request)
        receipt = Session.objects.filter(session_key=key)
        with fair_transaction():
            if isinstance(response, HttpResponseRedirect):
                receipt.update(session_data=_described(response, request), expire_date=now() + REMEMBERED)
            else:  # a refusal or a preview, which is as right the second time
                receipt.delete()
        return response

    return middleware


def _is_form_of_a_page(request: HttpRequest) -> bool:
    """A script, which doesn't ask for HTML, may well mean to send the same thing again."""
    is_navigation = "text/html" in request.headers.get("Accept", "") and not request.path.startswith("/api/")
    return request.method == "POST" and is_navigation and "csrfmiddlewaretoken" in request.POST


def _claim_or_await(key: str) -> dict[str, Any] | None:
    """Return the reply to an equal request, or None once this one has the turn."""
    while True:
        with fair_transaction():
            Session.objects.filter(session_key__startswith=PREFIX, expire_date__lt=now()).delete()
            running = {"expire_date": now() + LONGEST_WAIT}
            receipt, is_first = Session.objects.get_or_create(session_key=key, defaults=running)
        if is_first:
            return None
        if receipt.session_data:
            return json.loads(receipt.session_data)
        time.sleep(POLL_SECONDS)


def _described(response: HttpResponseRedirect, request: HttpRequest) -> str:
    cookies = [cookie.OutputString() for cookie in response.cookies.values()]
    return json.dumps({"location": response.url, "cookies": cookies, "sender": _sender(request)})


def _repeated(reply: dict[str, Any], request: HttpRequest) -> HttpResponse:
    response = HttpResponseRedirect(reply["location"])
    # With other cookies, the sender either has the new ones already or is somebody else.
    if constant_time_compare(reply["sender"], _sender(request)):
        for cookie in reply["cookies"]:
            response.cookies.load(cookie)
    return response


def _sender(request: HttpRequest) -> str:
    return _signature(request.COOKIES.get(settings.CSRF_COOKIE_NAME), request.COOKIES.get(settings.SESSION_COOKIE_NAME))


def _files(request: HttpRequest) -> list[tuple[str | None, int | None]]:
    return [(file.name, file.size) for _, files in request.FILES.lists() for file in files]


def _signature(*values: object) -> str:
    """Keyed, because a form may hold a password."""
    return salted_hmac(__name__, json.dumps(values), algorithm="sha256").hexdigest()
