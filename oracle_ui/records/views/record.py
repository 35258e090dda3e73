"""One record, and the queue of records to review."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from oracle_ui.api import validated
from oracle_ui.datasets.access import dataset_page, render_for
from oracle_ui.datasets.models import Can, Membership
from oracle_ui.datasets.store import cells_by_row
from oracle_ui.labeling.cards import record_card
from oracle_ui.labeling.groups import spoken_cells
from oracle_ui.labeling.history import Reader, answers_seen_by
from oracle_ui.labeling.models import State
from oracle_ui.pages import showing_refusals
from oracle_ui.records.labels import current_labels
from oracle_ui.records.review import least_certain
from oracle_ui.records.serializers import PageInput


@dataset_page(Can.SEE)
def record(request: HttpRequest, member: Membership, row: int) -> HttpResponse:
    dataset, reader = member.dataset, Reader(member)
    if reader.setup.pool.position(row) is None:
        raise Http404
    for question in dataset.questions.waiting_for(member.user_id).filter(row=row):
        if question.is_check or question.repeats_id:  # which must stay blind
            messages.info(request, "That record is waiting for your own answer, so its label isn't shown yet.")
            return redirect(
                "spot-check" if question.is_check and question.state == State.OPEN else "answer", dataset.id
            )
    cells = cells_by_row(dataset, [row])[row]
    labels = current_labels(dataset)
    labels.show(member, [row])
    return render_for(
        request,
        member,
        "records/record.html",
        row=row,
        cells=spoken_cells(list(member.visible_columns()), cells),
        given=labels.of(row),
        entries=reader.entries(reader.setup.covering(row, answers_seen_by(member).reverse())),
        card=record_card(member, row) if member.may(Can.ANSWER) else None,
    )


@dataset_page(Can.ANSWER)
def review(request: HttpRequest, member: Membership) -> HttpResponse:
    with showing_refusals(request):
        labels, after = current_labels(member.dataset), validated(PageInput, request.GET).get("after")
        rows = least_certain(labels, 1, after)
        labels.show(member, rows)
        context = {"card": record_card(member, rows[0]), "given": labels.of(rows[0])} if rows else {}
        return render_for(request, member, "records/review.html", **context)
    return redirect("review", member.dataset_id)
