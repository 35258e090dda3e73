"""Who may do what with a dataset. Every page and API call about one starts at `member_who_can`."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, PermissionDenied
from django.db import Error, IntegrityError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django.views.defaults import page_not_found
from rest_framework.request import Request

from oracle_ui.accounts.authentication import signed_in
from oracle_ui.datasets.models import Can, Membership
from oracle_ui.errors import Conflict

View = Callable[..., HttpResponseBase]


ADMITTED = "agq.membership"  # in a request's META, which the API's wrapper around the request shares


class NotReady(Conflict):
    """The dataset isn't imported."""


def member_who_can(ability: Can, request: HttpRequest | Request, dataset_id: int, *, ready: bool = True) -> Membership:
    """Return the caller's membership. To anyone else the dataset doesn't exist."""
    members = Membership.objects.select_related("dataset", "user")
    member = members.filter(user=signed_in(request), dataset_id=dataset_id).first()
    if member is None:
        raise Http404("Not found.")
    request.META[ADMITTED] = member.id
    if not member.may(ability):
        raise PermissionDenied(f"As an {member.role} you can't {ability.value}.")
    if ready and not member.dataset.is_ready:
        raise NotReady("This dataset isn't imported. Its status says why.")
    return member


class DeletedMeanwhile(MiddlewareMixin):
    """A request can fail in any way if its dataset is deleted under its hands. It ends as a later one would."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponseBase | None:
        if ADMITTED in request.META:
            is_gone = _is_no_longer_a_member(request)
        else:  # it came by an invitation or a survey, which go with their dataset
            is_orphan = isinstance(exception, IntegrityError) and "foreign key" in str(exception).lower()
            is_gone = is_orphan or isinstance(exception, ObjectDoesNotExist)
        return _not_found(request) if is_gone else None

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        is_refusal = response.status_code in (400, 409, 503)
        return _not_found(request) if is_refusal and _is_no_longer_a_member(request) else response


def _is_no_longer_a_member(request: HttpRequest) -> bool:
    with suppress(Error):
        return ADMITTED in request.META and not Membership.objects.filter(id=request.META[ADMITTED]).exists()
    return False


def _not_found(request: HttpRequest) -> HttpResponseBase:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "Not found."}, status=404)
    return page_not_found(request, Http404())


def require_admin(request: HttpRequest | Request) -> None:
    if not signed_in(request).is_admin:
        raise PermissionDenied("Only this server's admins can upload a dataset.")


def dataset_page(ability: Can, *, ready: bool = True) -> Callable[[View], View]:
    """Give a view the caller's membership in place of the `dataset_id` in its address."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, dataset_id: int, **arguments: Any) -> HttpResponseBase:
            try:
                member = member_who_can(ability, request, dataset_id, ready=ready)
            except NotReady:
                return redirect("import", dataset_id)
            return view(request, member, **arguments)

        return guarded

    return decorate


def render_for(request: HttpRequest, member: Membership, template: str, **context: Any) -> HttpResponse:
    return render(request, template, {"member": member, "dataset": member.dataset, **context})
