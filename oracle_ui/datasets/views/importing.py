from itertools import zip_longest
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from learners.tables.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from oracle_ui.accounts.authentication import signed_in
from oracle_ui.api import validated
from oracle_ui.datasets import services
from oracle_ui.datasets.access import dataset_page, render_for, require_admin
from oracle_ui.datasets.columns import update_columns
from oracle_ui.datasets.models import Can, Dataset, Membership, Status
from oracle_ui.datasets.serializers import NewLabel, NewUpload, Settings, first_labels
from oracle_ui.datasets.views import column_form
from oracle_ui.jobs import kinds
from oracle_ui.jobs import services as jobs
from oracle_ui.pages import showing_refusals


def upload(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    if request.method == "POST":
        with showing_refusals(request):
            fields = validated(NewUpload, request.POST.dict() | request.FILES.dict())
            return redirect("import", services.create_dataset(signed_in(request), **fields).id)
    limits = {"megabytes": MAX_BYTES // 10**6, "max_rows": MAX_ROWS, "max_columns": MAX_COLUMNS}
    return render(request, "datasets/upload.html", limits)


@dataset_page(Can.SEE, ready=False)
def import_status(request: HttpRequest, member: Membership) -> HttpResponse:
    """Show how an import is going, or lead on to wherever it has got to."""
    dataset = member.dataset
    if dataset.is_ready:
        return redirect("overview", dataset.id)
    if dataset.status == Status.PREVIEW and member.may(Can.MANAGE):
        return redirect("preview", dataset.id)
    return render_for(request, member, "datasets/import.html", **_progress(dataset))


@dataset_page(Can.MANAGE, ready=False)
def preview(request: HttpRequest, member: Membership) -> HttpResponse:
    dataset, typed = member.dataset, request.POST
    if dataset.status != Status.PREVIEW:
        return redirect("import", dataset.id)
    pairs = zip_longest(typed.getlist("label"), typed.getlist("definition"), fillvalue="")
    labels = [{"name": name, "definition": definition} for name, definition in pairs if (name + definition).strip()]
    later_key = f"labels later in {dataset.id}"
    sheets = dataset.upload.sheets
    if request.method == "POST":
        request.session[later_key] = "labels_later" in typed
        with showing_refusals(request):
            _take_preview(member, typed, labels, sheets)
            return redirect("import", dataset.id)
    else:
        labels = [{"name": label.name, "definition": label.definition} for label in dataset.labels.all()]
    blanks = [{"name": ""}] * max(2 - len(labels), 0)
    return render_for(
        request,
        member,
        "datasets/preview.html",
        labels=[*labels, *blanks],
        labels_later=request.session.get(later_key),
        description=typed.get("description", dataset.description),
        sheets=sheets,
        **column_form.context(dataset, typed),
    )


def _take_preview(member: Membership, typed: QueryDict, labels: list[dict[str, str]], sheets: list[str]) -> None:
    """Store what was typed, then import the table or go on to another sheet."""
    sheet = str(typed.get("sheet", ""))
    is_other_sheet = bool(sheet) and [sheet] != sheets[:1]
    services.update_settings(member, validated(Settings, typed))
    if "shown" in typed or not is_other_sheet:
        update_columns(member, column_form.changes(member.dataset, typed))
    labels = validated(NewLabel, labels, many=True)
    if is_other_sheet or "read_sheet" in typed:
        services.choose_sheet(member, sheet, labels)
    else:
        services.confirm_preview(member, first_labels(labels, typed.dict()))


def _progress(dataset: Dataset) -> dict[str, Any]:
    kind = kinds.READ_FILE if dataset.status == Status.READING else kinds.LOAD_RECORDS
    return {
        "progress": jobs.progress(kind, dataset.id),
        "trouble": jobs.trouble(kind, dataset.id),
    }
