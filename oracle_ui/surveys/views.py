import math
import time
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from oracle_ui.accounts.authentication import signed_in
from oracle_ui.api import validated
from oracle_ui.datasets.models import Status
from oracle_ui.errors import Conflict
from oracle_ui.jobs.services import trouble
from oracle_ui.pages import showing_refusals
from oracle_ui.surveys import serializers, services
from oracle_ui.surveys.access import sources_for, survey_for, surveys_for
from oracle_ui.surveys.job_kinds import SURVEY
from oracle_ui.surveys.models import Survey, browsed_by

PAGE_SIZE = 25
LENGTHS = {"": "All", "1": "Single values", "2": "Pairs", "3": "Three or more"}
SUPPORTS = [0.01, 0.05, 0.1, 0.25, 0.5]
NOTABLE_PAUSE_SECONDS = 3


def surveys(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if request.method == "POST":
        with showing_refusals(request):
            return redirect("survey", services.start(user, **validated(serializers.NewSurvey, request.POST)).id)
    try:
        sources, fault = serializers.source_rows(sources_for(user)), ""
    except Conflict as conflict:
        sources, fault = [], str(conflict)
    datasets = list(browsed_by(user).filter(status=Status.READY).order_by("name"))
    chosen = request.POST.get("dataset") or request.GET.get("dataset")
    context = {
        "sources": sources,
        "fault": fault,
        "datasets": datasets,
        "rehearsed": next((dataset for dataset in datasets if str(dataset.id) == chosen), None),
        "supports": SUPPORTS,
        "min_support": next((one for one in SUPPORTS if str(one) == request.POST.get("min_support")), 0.1),
        "inputs": request.POST.getlist("inputs"),
        "outputs": request.POST.getlist("outputs"),
        "page": Paginator(surveys_for(user).defer("findings"), PAGE_SIZE).get_page(request.GET.get("page")),
        "max_budget": serializers.MAX_BUDGET,
    }
    return render(request, "surveys/surveys.html", context)


def survey(request: HttpRequest, survey_id: int) -> HttpResponse:
    survey = survey_for(request, survey_id)
    if request.method == "POST":
        with showing_refusals(request):
            if response := _act(request, survey):
                return response
        return redirect("survey", survey.id)
    length = request.GET.get("length", "") if request.GET.get("length") in LENGTHS else ""
    itemsets = survey.findings["itemsets"] if survey.findings else []
    chosen = [itemset for itemset in itemsets if length in ("", str(min(len(itemset["conditions"]), 3)))]
    page = Paginator(chosen, PAGE_SIZE).get_page(request.GET.get("page"))
    scale = math.ceil(10 * max((max(one["high"], one["truth"] or 0) for one in page), default=1)) / 10
    pause = survey.pace.get("not_before", 0) - time.time()
    context = {
        "survey": survey,
        "findings": survey.findings,
        "page": page,
        "rows": [_with_error_bar(itemset, scale) for itemset in page],
        "scale": scale,
        "length": length,
        "lengths": list(LENGTHS.items()),
        "funnel": _funnel(survey),
        "trouble": trouble(SURVEY, survey.id) if survey.is_running else "",
        "pause": math.ceil(pause) if pause > NOTABLE_PAUSE_SECONDS else 0,
        "repeated": survey.http_requests - survey.count_requests - survey.fetch_requests,
        "next_budget": min(2 * survey.budget, serializers.MAX_BUDGET) if survey.is_finished else survey.budget,
        "max_budget": serializers.MAX_BUDGET,
    }
    return render(request, "surveys/survey.html", context)


def _act(request: HttpRequest, survey: Survey) -> HttpResponse | None:
    match request.POST.get("action"):
        case "stop":
            services.stop(survey)
        case "resume":
            services.resume(survey, **validated(serializers.SurveyBudget, request.POST))
        case "delete":
            services.delete(survey)
            return redirect("surveys")
        case "import":
            labels = [line for line in request.POST.get("labels", "").splitlines() if line.strip()]
            fields = validated(serializers.SampleImport, {"name": request.POST.get("name", ""), "labels": labels})
            return redirect("import", services.import_sample(signed_in(request), survey, **fields).id)
    return None


def _with_error_bar(itemset: dict[str, Any], scale: float) -> dict[str, Any]:
    keys = [key for key in ("support", "low", "high", "truth") if itemset[key] is not None]
    return {**itemset, "at": {key: itemset[key] / scale for key in keys}, "is_exact": itemset["low"] == itemset["high"]}


def _funnel(survey: Survey) -> dict[str, Any] | None:
    """Return the margin's history as a polygon about the middle of a 100 × 100 box, with the budget at its right."""
    if len(margins := survey.margins) < 2 or not (widest := max(margin for _, margin in margins)):
        return None
    first, last = margins[0][0], survey.budget if survey.is_running else margins[-1][0]
    edge = [(100 * (records - first) / (last - first), 50 * margin / widest) for records, margin in margins]
    points = [(x, 50 - y) for x, y in edge] + [(x, 50 + y) for x, y in reversed(edge)]
    return {"points": " ".join(f"{x:.1f},{y:.1f}" for x, y in points), "first": margins[0], "last": last}
