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
from oracle_ui.datasets.store import cells_by_row
from oracle_ui.digests import digest
from oracle_ui.jobs import kinds
from oracle_ui.jobs.services import trouble
from oracle_ui.pages import showing_refusals
from oracle_ui.records.erasing import erase_records, rows_to_erase, rule_to_erase
from oracle_ui.records.serializers import RecordsToErase
from oracle_ui.records.views.browse import browse_address

SHOWN_RECORDS = 20
SHOWN_ERASURES = 10


@dataset_page(Can.MANAGE)
def data(request: HttpRequest, member: Membership) -> HttpResponse:
    dataset = member.dataset
    context: dict[str, Any] = {"trouble": trouble(kinds.APPEND_RECORDS, dataset.id)}
    if request.method == "POST":
        with showing_refusals(request):
            if "text" not in request.POST:
                start_append(member, **validated(NewFile, request.POST.dict() | request.FILES.dict()))
                return redirect("data", dataset.id)
            fields = validated(RecordsToErase, {"expected": 0} | request.POST.dict())
            rule = rule_to_erase(dataset, fields["text"])
            if fields["expected"]:
                erasure = erase_records(member, rule, fields["expected"], request.POST.get("shown"))
                messages.success(request, f"Records erased: {erasure.records:,}.")
                return redirect("data", dataset.id)
            context["erasing"] = _to_confirm(dataset, rule)
    erasures = list(dataset.erasures.select_related("user")[:SHOWN_ERASURES])
    is_clearing = any(not erasure.finished for erasure in erasures)
    return render_for(request, member, "records/data.html", erasures=erasures, is_clearing=is_clearing, **context)


def _to_confirm(dataset: Dataset, rule: Rule | int) -> dict[str, Any]:
    rows = rows_to_erase(dataset, rule)
    if isinstance(rule, int):
        words, address = f"Record {rule}", reverse("record", args=[dataset.id, rule])
    else:
        words, address = describe(rule, dataset.columns.vocabulary()), browse_address(dataset.id, rule)
    return {
        "count": len(rows),
        "shown": digest(rows.tolist()),
        "words": words,
        "address": address,
        "columns": list(dataset.columns.all()),
        "records": sorted(cells_by_row(dataset, rows[:SHOWN_RECORDS].tolist()).items()),
    }
