from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from oracle_ui.api import validated
from oracle_ui.datasets.access import dataset_page, render_for
from oracle_ui.datasets.columns import update_columns
from oracle_ui.datasets.dictionary import apply_dictionary
from oracle_ui.datasets.models import Can, Membership
from oracle_ui.datasets.serializers import NewFile
from oracle_ui.datasets.views import column_form
from oracle_ui.pages import showing_refusals


@dataset_page(Can.MANAGE)
def columns(request: HttpRequest, member: Membership) -> HttpResponse:
    """One form holds the table of columns and the dictionary, so that sending either loses nothing of the other."""
    if request.method == "POST":
        with showing_refusals(request):
            if "shown" in request.POST:
                update_columns(member, column_form.changes(member.dataset, request.POST))
            if request.FILES or "dictionary" in request.POST:
                for note in apply_dictionary(member, validated(NewFile, request.FILES)["file"]):
                    messages.warning(request, note)
            messages.success(request, "The columns are saved.")
            return redirect("columns", member.dataset_id)
    return render_for(request, member, "datasets/columns.html", **column_form.context(member.dataset, request.POST))
