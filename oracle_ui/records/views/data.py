"""Adding records to a dataset, and erasing some."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from learners.rules import Rule, describe
from oracle_ui.api import validated
from oracle_ui.datasets.access import dataset_page, render_for
from oracle_ui.datasets.appending import start_append
from oracle_ui.datasets.models import Can, Dataset, Membership
from oracle_ui.datasets.serializers import NewFile
from oracle_ui.jobs import kinds
from oracle_ui.jobs.services import trouble
from oracle_ui.pages import showing_refusals
from oracle_ui.records.erasing import erase_records, rows_to_erase, rule_to_erase
from oracle_ui.records.serializers import Erasure
from oracle_ui.records.views.browse import browse_address


@dataset_page(Can.MANAGE)
def data(request: HttpRequest, member: Membership) -> HttpResponse:
    context: dict[str, Any] = {"trouble": trouble(kinds.APPEND_RECORDS, member.dataset_id)}
    if request.method == "POST":
        with showing_refusals(request):
            if "text" not in request.POST:
                start_append(member, **validated(NewFile, request.POST.dict() | request.FILES.dict()))
                return redirect("data", member.dataset_id)
            fields = validated(Erasure, {"expected": 0} | request.POST.dict())
            rule = rule_to_erase(member.dataset, fields["text"])
            if fields["expected"]:
                erase_records(member, rule, fields["expected"])
                messages.success(request, f"Records erased: {fields['expected']:,}.")
                return redirect("data", member.dataset_id)
            context["erasing"] = {"count": len(rows_to_erase(member.dataset, rule)), **_shown(member.dataset, rule)}
    return render_for(request, member, "records/data.html", **context)


def _shown(dataset: Dataset, rule: Rule | int) -> dict[str, str]:
    if isinstance(rule, int):
        return {"words": f"Record {rule}", "address": reverse("record", args=[dataset.id, rule])}
    return {"words": describe(rule, dataset.columns.vocabulary()), "address": browse_address(dataset.id, rule)}
