"""How the server reports on itself: to load balancers, and to people when it fails."""

import sys

from django.contrib.auth.decorators import login_not_required
from django.db import Error, InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from oracle_ui.errors import OUTAGE
from oracle_ui.jobs.kinds import Queue
from oracle_ui.jobs.models import Job
from oracle_ui.jobs.services import is_stalled


@login_not_required
def alive(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"alive": True})


@login_not_required
def ready(request: HttpRequest) -> JsonResponse:
    """Answers need only the database, so a stalled queue is reported but doesn't take the server out of service."""
    try:
        stalled = [queue for queue in Queue if is_stalled(queue)]
        return JsonResponse(
            {"database": True, "stalled_queues": stalled, "failed_jobs": Job.objects.unresolved().count()}
        )
    except Error:
        return JsonResponse({"database": False}, status=503)


def failed(request: HttpRequest) -> HttpResponse:
    """Tell a database that is away or full, which passes, from a fault in AGQ. It reads nothing from the database."""
    is_outage = isinstance(sys.exception(), OperationalError | InterfaceError)
    detail, status = (OUTAGE, 503) if is_outage else ("The server could not finish this.", 500)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status)
    return HttpResponse(render_to_string("500.html", {"detail": detail}), status=status)
