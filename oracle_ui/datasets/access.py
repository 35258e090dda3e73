"""Who may do what with a dataset. Every page and API call about one starts at `member_who_can`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from rest_framework.request import Request

from oracle_ui.accounts.authentication import signed_in
from oracle_ui.datasets.models import Can, Membership
from oracle_ui.errors import Conflict

View = Callable[..., HttpResponseBase]


class NotReady(Conflict):
    """The dataset isn't imported."""


def member_who_can(ability: Can, request: HttpRequest | Request, dataset_id: int, *, ready: bool = True) -> Membership:
    """Return the caller's membership. To anyone else the dataset doesn't exist."""
    members = Membership.objects.select_related("dataset", "user")
    member = members.filter(user=signed_in(request), dataset_id=dataset_id).first()
    if member is None:
        raise Http404("Not found.")
    if not member.may(ability):
        raise PermissionDenied(f"As an {member.role} you can't {ability.value}.")
    if ready and not member.dataset.is_ready:
        raise NotReady("This dataset isn't imported. Its status says why.")
    return member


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
