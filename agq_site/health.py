"""For load balancers and container health checks."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse

from oracle_ui.jobs.kinds import Queue
from oracle_ui.jobs.services import is_stalled


@login_not_required
def alive(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"alive": True})


@login_not_required
def ready(request: HttpRequest) -> JsonResponse:
    """Answers need only the database, so a stalled queue is reported but doesn't take the server out of service."""
    try:
        return JsonResponse({"database": True, "stalled_queues": [queue for queue in Queue if is_stalled(queue)]})
    except Error:
        return JsonResponse({"database": False}, status=503)
