from itertools import zip_longest
from typing import Any

from django.http import HttpRequest, HttpResponse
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
    if request.method == "POST":
        with showing_refusals(request):
            if "sheet" in typed:
                services.choose_sheet(member, str(typed["sheet"]))
            else:
                services.update_settings(member, validated(Settings, typed))
                update_columns(member, column_form.changes(dataset, typed))
                services.confirm_preview(member, first_labels(validated(NewLabel, labels, many=True), typed.dict()))
            return redirect("import", dataset.id)
    blanks = [{"name": ""}] * max(2 - len(labels), 0)
    context = column_form.context(dataset, typed)
    return render_for(request, member, "datasets/preview.html", labels=[*labels, *blanks], **context)


def _progress(dataset: Dataset) -> dict[str, Any]:
    kind = kinds.READ_FILE if dataset.status == Status.READING else kinds.LOAD_RECORDS
    return {
        "progress": jobs.progress(kind, dataset.id),
        "trouble": jobs.trouble(kind, dataset.id),
    }
