import json
from typing import Any

import numpy as np
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from oracle_ui.api import validated
from oracle_ui.datasets.access import dataset_page, render_for
from oracle_ui.datasets.models import Can, Membership
from oracle_ui.datasets.store import cells_by_row
from oracle_ui.errors import InvalidInput
from oracle_ui.groups import display, grouping, history, marks, pairs, serializers
from oracle_ui.groups.job_kinds import RANK, REGROUP
from oracle_ui.groups.models import MAX_GROUPS
from oracle_ui.jobs.services import enqueue
from oracle_ui.labeling import replies
from oracle_ui.labeling.asking import NotYet
from oracle_ui.labeling.cards import STEPS
from oracle_ui.labeling.groups import Group
from oracle_ui.labeling.history import Reader
from oracle_ui.labeling.serializers import Turn, verdict_of
from oracle_ui.labeling.setup import Setup
from oracle_ui.pages import showing_refusals

ON_A_CARD = 3  # columns
IN_A_TABLE = 30
PAGE_SIZE = 20
TO_START_FROM = 10


@dataset_page(Can.SEE)
def groups(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":  # try again
        enqueue(REGROUP, member.dataset_id)
        return redirect("groups", member.dataset_id)
    found = grouping.Groups(member)
    tables = display.typical_tables(found, ON_A_CARD)
    shares = display.label_shares(found) if member.may(Can.BROWSE) else {}
    return render_for(
        request,
        member,
        "groups/groups.html",
        groups=found,
        freshness=found.freshness,
        clouds=display.clouds(found),
        cards=[(cluster, tables[cluster.number], shares.get(cluster.number)) for cluster in found.clusters],
        contradictions=history.contradictions(member, found.stored),
        compared=member.dataset.pair_answers.counted().count(),
        is_named=found.setup.can_learn and all(cluster.label for cluster in found.clusters),
        counts=range(2, min(MAX_GROUPS, member.dataset.rows) + 1),
    )


@require_POST
@dataset_page(Can.BROWSE)
def choose_count(request: HttpRequest, member: Membership) -> HttpResponse:
    with showing_refusals(request):
        grouping.choose_count(member, **validated(serializers.GroupCount, request.POST))
    return redirect("groups", member.dataset_id)


@dataset_page(Can.SEE)
def one_group(request: HttpRequest, member: Membership, number: int) -> HttpResponse:
    with showing_refusals(request):
        found = grouping.Groups(member)
        cluster = found.numbered(number)
        return render_for(
            request,
            member,
            "groups/group.html",
            cluster=cluster,
            group=Group(found.setup, cluster.rule),
            table=display.typical_tables(found, IN_A_TABLE)[number],
            labels=found.setup.current_labels,
            may_add_labels=grouping.may_add_labels(member),
            steps=STEPS[:1:-1],
            is_renaming=any(entry.answer.expert_id == member.user_id for entry in cluster.names),
        )
    return redirect("groups", member.dataset_id)


@require_POST
@dataset_page(Can.ANSWER)
def name_group(request: HttpRequest, member: Membership, number: int) -> HttpResponse:
    with showing_refusals(request):
        data = validated(serializers.Naming, _with_conditions(request))
        answer = grouping.name_group(member, number, verdict_of(data), data.get("conditions"), data.get("typical"))
        outlook = "" if Setup(member.dataset).can_learn else " Records get labels once a second name is given."
        [entry] = Reader(member).entries([answer])
        level = messages.WARNING if entry.set_aside else messages.SUCCESS
        messages.add_message(request, level, replies.answer_saved(entry) + outlook)
        return redirect("groups", member.dataset_id)
    return redirect("one-group", member.dataset_id, number)


@dataset_page(Can.ANSWER)
def same_kind(request: HttpRequest, member: Membership) -> HttpResponse:
    """The page is a frame; a POST opens the next pair and returns its card."""
    if request.method != "POST":
        return render_for(request, member, "groups/same_kind.html")
    try:
        question = pairs.next_pair(member)
    except NotYet as waiting:
        response = render_for(request, member, "labeling/_waiting.html", trouble=str(waiting))
        response.status_code = 202
        return response
    lines = display.side_by_side(member.dataset, question.rows) if question else []
    return render_for(
        request,
        member,
        "groups/_pair.html",
        question=question,
        lines=lines,
        answered=member.dataset.pair_answers.standing().filter(expert=member.user).count(),
    )


@dataset_page(Can.SEE)
def compare(request: HttpRequest, member: Membership, first: int, second: int) -> HttpResponse:
    """Any two records side by side, as the history links to them."""
    pool, rows = Setup(member.dataset).pool, [first, second]
    if first == second or any(pool.position(row) is None for row in rows):
        raise Http404
    said = history.answers_seen_by(member).filter(first__in=rows, second__in=rows)
    lines, entries = display.side_by_side(member.dataset, rows), history.entries(member, list(said))
    return render_for(request, member, "groups/compare.html", rows=rows, lines=lines, entries=entries)


@require_POST
@dataset_page(Can.ANSWER)
def state_pair(request: HttpRequest, member: Membership) -> HttpResponse:
    with showing_refusals(request):
        answer, _ = pairs.state_pair(member, **validated(serializers.PairStatement, request.POST))
        [entry] = history.entries(member, [answer])
        messages.add_message(request, messages.WARNING if entry.set_aside else messages.SUCCESS, history.saved(entry))
    return redirect("groups", member.dataset_id)


@require_POST
def retract_pair(request: HttpRequest, answer_id: int) -> HttpResponse:
    member, answer = history.retractable_answer(request, answer_id)
    pairs.retract(member, answer)
    messages.success(request, "That answer no longer counts.")
    return redirect("groups" if "settling" in request.POST else "history", member.dataset_id)


@require_POST
def ask_pair_again(request: HttpRequest, question_id: int) -> HttpResponse:
    member, question = history.own_question(request, question_id)
    with showing_refusals(request):
        pairs.undo_skip(member, question, **validated(Turn, request.POST))
        return redirect("same-kind", member.dataset_id)
    return redirect("history", member.dataset_id)


@dataset_page(Can.BROWSE)
def more_like_these(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        with showing_refusals(request):
            _change_marks(request, member)
            return redirect(request.get_full_path())  # the browser keeps the form's #place
        return redirect(f"{request.get_full_path()}#main")
    search = marks.Search(member)
    page = Paginator([row for row, _ in search.best], PAGE_SIZE).get_page(request.GET.get("page"))
    marked, rows = [mark.row for mark in search.marks], list(page)
    if not search.has_started:
        everything = search.setup.pool.rows
        drawn = np.random.default_rng(0).choice(everything, min(TO_START_FROM + len(marked), len(everything)), False)
        rows = [row for row in drawn.tolist() if row not in marked][:TO_START_FROM]
    columns, cells = search.setup.used_columns[:IN_A_TABLE], cells_by_row(member.dataset, rows + marked)
    liked, others = ([mark.row for mark in search.marks if mark.interesting == side] for side in (True, False))
    tables = {
        name: display.table_of(columns, them, cells)
        for name, them in {"rest": rows, "liked": liked, "others": others}.items()
    }
    return render_for(
        request, member, "groups/like.html", search=search, freshness=search.freshness, page=page, **tables
    )


def _change_marks(request: HttpRequest, member: Membership) -> None:
    if "clear" in request.POST:
        marks.clear_marks(member)
    elif "row" in request.POST:
        marks.set_mark(member, **validated(serializers.MarkInput, request.POST))
    elif ranking := marks.Search(member).ranking:  # try again
        enqueue(RANK, member.dataset_id, ranking.id)


def _with_conditions(request: HttpRequest) -> dict[str, Any]:
    try:
        return request.POST.dict() | {"conditions": json.loads(request.POST.get("conditions", ""))}
    except (ValueError, RecursionError):
        raise InvalidInput("The form was incomplete. Try again.") from None
