from collections import Counter
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from learners.rules.sql import DIALECTS
from oracle_ui.api import validated
from oracle_ui.datasets.access import dataset_page, render_for
from oracle_ui.datasets.models import Can, Membership
from oracle_ui.errors import Conflict
from oracle_ui.insights.dashboard import Dashboard
from oracle_ui.outputs.audit import lines_of
from oracle_ui.outputs.releases import compare_release, make_release
from oracle_ui.outputs.serializers import CasePageInput, CompareInput, NewRelease
from oracle_ui.outputs.sql import BeingWorkedOut, fitted_case, take_sql
from oracle_ui.pages import showing_refusals
from oracle_ui.records.selection import Selection
from oracle_ui.records.serializers import ViewInput, view_of

ANSWERS_ON_ONE_PAGE = 30
EVENTS_A_PAGE = 100


@dataset_page(Can.BROWSE)
def export(request: HttpRequest, member: Membership) -> HttpResponse:
    with showing_refusals(request):
        dashboard = Dashboard(member)
        selection = Selection(member.dataset, dashboard.labels, view_of(validated(ViewInput, request.GET)))
        view = request.GET.copy()  # the downloads take no page's parameters
        for name in request.GET.keys() - ViewInput().fields.keys():
            del view[name]
        return render_for(request, member, "outputs/export.html", selection=selection, dashboard=dashboard, view=view)
    return redirect("records", member.dataset_id)


@dataset_page(Can.BROWSE)
def sql(request: HttpRequest, member: Membership) -> HttpResponse:
    asked = {}
    with showing_refusals(request):
        asked = validated(CasePageInput, request.GET)
    dialect = asked.get("dialect")
    revision = min(asked.get("revision", member.dataset.revision), member.dataset.revision)
    context: dict[str, Any] = {"dialects": DIALECTS, "dialect": dialect, "revision": revision}
    try:
        case = fitted_case(member.dataset, revision)
    except BeingWorkedOut as waiting:
        context |= {"working": True, "trouble": str(waiting)}
    except Conflict as absence:
        context["absence"] = str(absence)
    else:
        context["case"] = case
        if dialect and not case.refusal:
            context["sql"] = take_sql(member, case, dialect)
    return render_for(request, member, "outputs/sql.html", **context)


@dataset_page(Can.BROWSE)
def releases(request: HttpRequest, member: Membership) -> HttpResponse:
    listed = member.dataset.releases.defer("array").select_related("created_by")
    return render_for(request, member, "outputs/releases.html", releases=listed)


@require_POST
@dataset_page(Can.MANAGE)
def new_release(request: HttpRequest, member: Membership) -> HttpResponse:
    with showing_refusals(request):
        release = make_release(member, **validated(NewRelease, request.POST))
        if release.is_frozen:
            return redirect("release", member.dataset_id, release.id)
    return redirect("releases", member.dataset_id)


@dataset_page(Can.BROWSE)
def report(request: HttpRequest, member: Membership, release_id: int) -> HttpResponse:
    release = get_object_or_404(member.dataset.releases.frozen().defer("array"), id=release_id)
    answers = release.report["answers"]
    rules = sorted((answer for answer in answers if answer["row"] is None), key=lambda answer: -answer["matches"])
    return render_for(
        request,
        member,
        "outputs/report.html",
        release=release,
        report=release.report,
        labels=zip(release.report["labels"], release.report["quality"]["labels"], strict=True),
        undetermined=release.report["data"]["rows"] - sum(one["count"] for one in release.report["quality"]["labels"]),
        experts=Counter(answer["expert"] for answer in answers).most_common(),
        rules=rules[:ANSWERS_ON_ONE_PAGE],
        further=len(answers) - len(rules[:ANSWERS_ON_ONE_PAGE]),
    )


@dataset_page(Can.BROWSE)
def compare(request: HttpRequest, member: Membership, release_id: int) -> HttpResponse:
    listed = member.dataset.releases.frozen().defer("array")
    release = get_object_or_404(listed, id=release_id)
    with showing_refusals(request):
        fields = validated(CompareInput, request.GET)
        context = {"comparison": compare_release(member, release, **fields), "to": fields.get("to")}
        return render_for(request, member, "outputs/compare.html", release=release, releases=listed, **context)
    return redirect("releases", member.dataset_id)


@dataset_page(Can.MANAGE)
def audit(request: HttpRequest, member: Membership) -> HttpResponse:
    events = member.dataset.events.select_related("user").order_by("-id")
    page = Paginator(events, EVENTS_A_PAGE).get_page(request.GET.get("page"))
    return render_for(request, member, "outputs/audit.html", page=page, lines=lines_of(member, page))
