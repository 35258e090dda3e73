"""Counting wrong passwords so that guessing is slow, and yet nobody can lock somebody else out.

A browser in which a name has signed in before has a count of its own for that name, which nobody else can raise. All
other browsers are counted by their address. The cookie that tells browsers apart stands where django-axes keeps the
user agent, which anyone can copy.
"""

import secrets
from datetime import timedelta
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any
from urllib.parse import urlsplit

from axes.attempts import get_cool_off_threshold
from axes.handlers.database import AxesDatabaseHandler
from axes.handlers.proxy import AxesProxyHandler
from axes.helpers import get_client_username
from axes.models import AccessAttempt, AccessLog
from django.conf import settings
from django.db.models import QuerySet, Sum
from django.http import HttpRequest, HttpResponseBase
from django.utils.crypto import salted_hmac

from oracle_ui.middleware import Handler

COOKIE = "browser"
COOKIE_AGE = timedelta(days=365)
BROWSERS_PER_PROXY = 10  # where everyone has one address, so many new browsers may each use up their tries

Address = IPv4Address | IPv6Address


def tell_browsers_apart(get_response: Handler) -> Handler:
    def middleware(request: Any) -> HttpResponseBase:
        cookie = request.COOKIES.get(COOKIE) or secrets.token_urlsafe()
        AxesProxyHandler.update_request(request)
        request.axes_user_agent = salted_hmac(__name__, cookie, algorithm="sha256").hexdigest()
        response = get_response(request)
        if response.get("Content-Type", "").startswith("text/html"):
            is_secure = settings.SESSION_COOKIE_SECURE
            response.set_cookie(COOKIE, cookie, COOKIE_AGE, secure=is_secure, httponly=True, samesite="Lax")
        return response

    return middleware


class Failures(AxesDatabaseHandler):
    def get_failures(self, request: Any, credentials: dict[str, Any] | None = None) -> int:
        username = get_client_username(request, credentials)
        recent = AccessAttempt.objects.filter(username=username, attempt_time__gte=get_cool_off_threshold(request))
        in_this_browser = _count(recent.filter(user_agent=request.axes_user_agent))
        if AccessLog.objects.filter(username=username, user_agent=request.axes_user_agent).exists():
            return in_this_browser
        from_this_address = _count(recent.filter(ip_address=request.axes_ip_address))
        if _is_a_proxy(ip_address(request.axes_ip_address)):
            from_this_address //= BROWSERS_PER_PROXY
        return max(in_this_browser, from_this_address)


def client_address(request: HttpRequest) -> str:
    """Each proxy appends the address that it saw. Only declared proxies are believed, so read from the end."""
    address = ip_address(request.META.get("REMOTE_ADDR") or "127.0.0.1")  # a Unix socket has none
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    while forwarded and _is_declared(address):
        try:
            address = _without_port(forwarded.pop().strip())
        except ValueError:
            break
    return str(address)


def _without_port(text: str) -> Address:
    try:
        return ip_address(text)
    except ValueError:
        return ip_address(urlsplit(f"//{text}").hostname or "")


def _is_declared(address: Address) -> bool:
    return any(address in network for network in settings.PROXIES)


def _is_a_proxy(address: Address) -> bool:
    """Without a declaration, AGQ_URL gives one away: AGQ speaks no TLS, and nobody reaches loopback from outside."""
    if settings.PROXIES:
        return _is_declared(address)
    public = settings.PUBLIC_URL
    return bool(public) and (public.startswith("https:") or address.is_loopback)


def _count(attempts: QuerySet[Any]) -> int:
    return attempts.aggregate(total=Sum("failures_since_start", default=0))["total"]
