from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from oracle_ui.accounts.authentication import signed_in
from oracle_ui.datasets.access import dataset_page, render_for
from oracle_ui.datasets.models import Can, Membership
from oracle_ui.insights.agreement import agreement_in, confirm
from oracle_ui.insights.profiles import profile_of
from oracle_ui.labeling.answering import set_withdrawn
from oracle_ui.labeling.history import Reader, answers_seen_by
from oracle_ui.records.labels import current_labels
from oracle_ui.records.summary import summary_of

LATEST_ANSWERS = 5


def datasets(request: HttpRequest) -> HttpResponse:
    members = signed_in(request).memberships.select_related("dataset").order_by("-dataset_id")
    return render(request, "insights/datasets.html", {"cards": [(one, summary_of(one.dataset)) for one in members]})


@dataset_page(Can.SEE)
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    return render_for(
        request,
        member,
        "insights/overview.html",
        summary=summary_of(member.dataset),
        answers=member.dataset.answers.counted().count(),
        entries=Reader(member).entries(answers_seen_by(member).reverse()[:LATEST_ANSWERS]),
    )


@dataset_page(Can.BROWSE)
def label_profile(request: HttpRequest, member: Membership, label_id: int) -> HttpResponse:
    label, labels = get_object_or_404(member.dataset.labels.current(), id=label_id), current_labels(member.dataset)
    contrasts = profile_of(member.dataset, labels, label)
    return render_for(request, member, "insights/profile.html", label=label, labels=labels, contrasts=contrasts)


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
