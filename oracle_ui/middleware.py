from collections.abc import Callable

from django.http import Http404, HttpRequest, HttpResponseBase
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin

Handler = Callable[[HttpRequest], HttpResponseBase]


def keep_out_of_caches(get_response: Handler) -> Handler:
    """Records must not stay behind in a proxy, or in the browser of a shared computer."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        add_never_cache_headers(response)
        return response

    return middleware


class RefuseHugeIds(MiddlewareMixin):
    """A number in an address that no database can hold names nothing, and must not reach a query."""

    def process_view(self, request: HttpRequest, view: object, args: object, kwargs: dict[str, object]) -> None:
        if any(isinstance(value, int) and value >= 2**53 for value in kwargs.values()):
            raise Http404
