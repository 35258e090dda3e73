from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from oracle_ui.accounts.authentication import signed_in
from oracle_ui.api import Number, validated
from oracle_ui.datasets.access import dataset_page, render_for
from oracle_ui.datasets.columns import update_columns
from oracle_ui.datasets.labels import merge_label
from oracle_ui.datasets.models import Can, Dataset, Label, Membership, Use
from oracle_ui.datasets.serializers import ColumnChange
from oracle_ui.digests import digest
from oracle_ui.errors import Conflict
from oracle_ui.insights.agreement import agreement_in, confirm
from oracle_ui.insights.breakdown import SPLITTABLE, column_to_split_by
from oracle_ui.insights.dashboard import Dashboard
from oracle_ui.insights.decisions import notes_on, preview_decisions, save_decisions
from oracle_ui.insights.findings import trouble_with
from oracle_ui.insights.merges import preview_merge
from oracle_ui.insights.plots import bars_of
from oracle_ui.insights.profiles import profile_of
from oracle_ui.insights.serializers import ByColumn, Decisions, MergeChoice
from oracle_ui.insights.why import why
from oracle_ui.labeling.answering import set_withdrawn
from oracle_ui.labeling.setup import Setup
from oracle_ui.pages import showing_refusals
from oracle_ui.records.labels import current_labels
from oracle_ui.records.summary import summary_of

PLOTTED_ANSWERS = 100


def datasets(request: HttpRequest) -> HttpResponse:
    members = signed_in(request).memberships.select_related("dataset").order_by("-dataset_id")
    return render(request, "insights/datasets.html", {"cards": [(one, summary_of(one.dataset)) for one in members]})


@dataset_page(Can.SEE)
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    dashboard = Dashboard(member)
    changes, confidences = dashboard.changes[-PLOTTED_ANSWERS:], dashboard.confidences
    top = min(max(changes, default=0), 0.2)  # the first answers change nearly all, and would flatten the rest
    return render_for(
        request,
        member,
        "insights/overview.html",
        dashboard=dashboard,
        summary=dashboard.summary,
        is_current=dashboard.is_current if member.may(Can.BROWSE) else dashboard.summary.is_current,
        change_bars=bars_of(changes, top, slots=30),
        change_top=top,
        first_plotted=len(dashboard.changes) - len(changes) + 1,
        last_plotted=max(len(dashboard.changes), 30),
        confidence_bars=bars_of(confidences, max(confidences, default=0)),
    )


@dataset_page(Can.BROWSE)
def label_profile(request: HttpRequest, member: Membership, label_id: int) -> HttpResponse:
    label, labels = get_object_or_404(member.dataset.labels.current(), id=label_id), current_labels(member.dataset)
    contrasts = profile_of(member.dataset, labels, label)
    return render_for(request, member, "insights/profile.html", label=label, labels=labels, contrasts=contrasts)


@dataset_page(Can.MANAGE)
def merge(request: HttpRequest, member: Membership, label_id: int) -> HttpResponse:
    label = get_object_or_404(member.dataset.labels, id=label_id)
    with showing_refusals(request):
        if label.merged_into:
            raise Conflict(f"“{label}” is already part of “{label.merged_into}”.")
        into = validated(MergeChoice, request.POST or request.GET)["into"]
        if request.method != "POST":
            return render_for(request, member, "insights/merge.html", preview=preview_merge(member, label, into))
        target = merge_label(member, label, into)
        messages.success(request, f"“{label}” is now part of “{target}”.")
    return redirect("labels", member.dataset_id)


@dataset_page(Can.MANAGE)
def agreement(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        ids = [int(text) for text in request.POST.getlist("confirm") if text.isdecimal() and len(text) < 18]
        for answer in member.dataset.answers.filter(id__in=ids):
            confirm(member, answer)
        return redirect("agreement", member.dataset_id)
    return render_for(request, member, "insights/agreement.html", agreement=agreement_in(member))


@require_POST
@dataset_page(Can.MANAGE)
def withdraw(request: HttpRequest, member: Membership, expert_id: int) -> HttpResponse:
    seat = get_object_or_404(member.dataset.seats, expert_id=expert_id)
    set_withdrawn(member, seat, "withdraw" in request.POST)
    messages.success(request, f"The answers of {seat} {'no longer count' if seat.withdrawn else 'count again'}.")
    return redirect("agreement", member.dataset_id)


@dataset_page(Can.BROWSE)
def quality(request: HttpRequest, member: Membership) -> HttpResponse:
    dashboard = Dashboard(member)
    context: dict[str, Any] = {"columns": [one for one in member.dataset.columns.all() if one.kind in SPLITTABLE]}
    with showing_refusals(request):
        if name := validated(ByColumn, request.GET).get("by"):
            column = column_to_split_by(member.dataset, name)
            context |= {
                "by": column,
                "groups": dashboard.checks.by(column),
                "influence": dict(dashboard.columns).get(column),
            }
    return render_for(request, member, "insights/quality.html", dashboard=dashboard, **context)


@require_POST
@dataset_page(Can.MANAGE)
def ignore_column(request: HttpRequest, member: Membership) -> HttpResponse:
    with showing_refusals(request):
        change = validated(ColumnChange, {"name": request.POST.get("name"), "use": Use.IGNORED})
        update_columns(member, [change])
        messages.success(request, f"“{change['name']}” is now ignored. Answers about it are set aside, not lost.")
    return redirect("overview", member.dataset_id)


@dataset_page(Can.BROWSE)
def why_this_label(request: HttpRequest, member: Membership, row: int) -> HttpResponse:
    reasons = why(member, row)
    trouble = reasons.finding and trouble_with(reasons.finding)
    return render_for(request, member, "insights/_why.html", why=reasons, trouble=trouble)


@dataset_page(Can.MANAGE)
def decisions(request: HttpRequest, member: Membership) -> HttpResponse:
    dataset, typed, shifts = member.dataset, request.POST, None
    shown = digest(
        dataset.confidence_floor, list(dataset.labels.current().values_list("id", "known_rate", "miss_cost"))
    )
    if typed.get("shown", shown) != shown:
        messages.error(request, "Nothing was saved: these settings were changed meanwhile. This is how they stand now.")
        return redirect(request.path)
    rows = [
        {
            "label": label,
            "rate": typed.get(f"rate-{label.id}", _as_percent(label.known_rate)),
            "cost": typed.get(f"cost-{label.id}", f"{label.miss_cost:g}"),
        }
        for label in dataset.labels.current()
    ]
    floor = typed.get("floor", _as_percent(dataset.confidence_floor))
    if request.method == "POST":
        with showing_refusals(request):
            labels = [
                {"name": str(r["label"]), "known_rate": _as_share(r["rate"]), "miss_cost": r["cost"] or 1} for r in rows
            ]
            fields = validated(Decisions, {"labels": labels, "confidence_floor": _as_share(floor) or 0})
            if "save" in typed:
                save_decisions(member, **fields)
                messages.success(request, "Saved. The labels follow in a moment.")
                return redirect("overview", dataset.id)
            shifts = preview_decisions(dataset, **fields)
    notes = _present_notes(dataset) if request.method != "POST" else {}
    context = {"rows": rows, "floor": floor, "shifts": shifts, "notes": notes, "shown": shown}
    return render_for(request, member, "insights/decisions.html", **context)


def _present_notes(dataset: Dataset) -> dict[Label, str]:
    summary = summary_of(dataset)
    if not (summary.is_current and summary.has_labels):
        return {}
    counts = {share.label: share.count for share in summary.shares}
    return notes_on(Setup(dataset), counts, dataset.confidence_floor)


def _as_percent(share: float | None) -> str:
    return f"{100 * share:g}" if share else ""


def _as_share(percent: object) -> float | None:
    return Number(0, 100).run_validation(percent) / 100 if percent else None
