from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

import learners
from oracle_ui.api import validated
from oracle_ui.datasets import labels, services
from oracle_ui.datasets.access import dataset_page, render_for
from oracle_ui.datasets.models import Can, Membership
from oracle_ui.datasets.serializers import LabelChange, NewLabel, Settings
from oracle_ui.pages import edits, showing_refusals

RATES = (0, 0.05, 0.1, 0.2, 0.5, 1)


@dataset_page(Can.MANAGE)
def general(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        with showing_refusals(request):
            services.update_settings(member, edits(validated(Settings, request.POST), request.POST))
            messages.success(request, "The settings are saved.")
        return redirect("settings", member.dataset_id)
    rates = sorted({*RATES, member.dataset.second_opinion_rate, member.dataset.check_rate})
    return render_for(request, member, "datasets/settings.html", strategies=learners.STRATEGIES, rates=rates)


@dataset_page(Can.MANAGE)
def label_list(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        with showing_refusals(request):
            label = labels.add_label(member, **validated(NewLabel, request.POST))
            messages.success(request, f"Added “{label}”. No record gets it until an answer speaks for it.")
            return redirect("labels", member.dataset_id)
    return render_for(request, member, "datasets/labels.html", labels=member.dataset.labels.current())


@require_POST
@dataset_page(Can.MANAGE)
def change_label(request: HttpRequest, member: Membership, label_id: int) -> HttpResponse:
    label = get_object_or_404(member.dataset.labels.current(), id=label_id)
    with showing_refusals(request):
        changes = edits(validated(LabelChange, request.POST), request.POST)
        labels.update_label(member, label, **changes)
        effect = " It is now the one label for everything else." if changes.get("is_catch_all") else ""
        messages.success(request, f"Saved “{label}”.{effect}")
    return redirect("labels", member.dataset_id)


@dataset_page(Can.MANAGE, ready=False)
def delete(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method != "POST":
        return render_for(request, member, "datasets/delete.html")
    services.delete_dataset(member.dataset)
    messages.success(request, f"“{member.dataset}” is deleted.")
    return redirect("upload" if "again" in request.POST else "datasets")
