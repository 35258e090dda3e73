"""The expert's pages. They only draw: every verdict goes through the API, from static/js/card.js."""

import json

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from learners.rules import Rule, RuleError
from oracle_ui.api import validated
from oracle_ui.datasets.access import dataset_page, render_for
from oracle_ui.datasets.models import Can, Membership
from oracle_ui.errors import Conflict
from oracle_ui.labeling import answering, asking, cards, undoing
from oracle_ui.labeling.access import own_answer, own_question
from oracle_ui.labeling.checks import has_seen_label
from oracle_ui.labeling.editor import editor_for
from oracle_ui.labeling.groups import Group, example_rule
from oracle_ui.labeling.history import Reader, answers_seen_by
from oracle_ui.labeling.models import State
from oracle_ui.labeling.serializers import Turn
from oracle_ui.pages import showing_refusals, with_suggestions

PAGE_SIZE = 50


@dataset_page(Can.ANSWER)
def answer(request: HttpRequest, member: Membership, check: bool = False) -> HttpResponse:
    """The page is a frame; a POST opens the next question and returns its card."""
    if request.method != "POST":
        return render_for(request, member, "labeling/answer.html", check=check)
    try:
        question = asking.next_question(member, check=check)
    except asking.NotYet as waiting:
        response = render_for(request, member, "labeling/_waiting.html", trouble=str(waiting))
        response.status_code = 202
        return response
    except Conflict as refusal:
        return render_for(request, member, "labeling/_question.html", refusal=refusal)
    card = question and cards.question_card(member, question)
    saw_label = question and has_seen_label(question)
    answers = member.dataset.answers
    count = (answers.checks() if check else answers.standing().filter(expert=member.user)).count()
    return render_for(
        request, member, "labeling/_question.html", card=card, saw_label=saw_label, count=count, check=check
    )


@dataset_page(Can.ANSWER)
def state_rule(request: HttpRequest, member: Membership) -> HttpResponse:
    if not member.dataset.labels.exists():
        return redirect("answer", member.dataset_id)
    text, card, error = request.GET.get("text", "").strip(), None, None
    try:
        if text and not (group := Group.from_words(member, text)).matches:
            error = f"No record meets this: {group.text}."
        elif text:
            card = cards.rule_card(member, group)
    except RuleError as refusal:
        error = with_suggestions(refusal)
    return render_for(
        request,
        member,
        "labeling/state_rule.html",
        text=text,
        card=card,
        error=error,
        example=example_rule(member.dataset),
        label=member.dataset.labels.current().first(),
        columns=member.dataset.columns.used(),
    )


@require_POST
@dataset_page(Can.ANSWER)
def group_part(request: HttpRequest, member: Membership, part: str) -> HttpResponse:
    """Draw one part of a card for the conditions that are on it now."""
    try:
        group = Group.of(member, Rule.from_dicts(json.loads(request.POST.get("conditions", "[]"))))
    except (ValueError, TypeError) as refusal:
        message = str(refusal) if isinstance(refusal, RuleError) else "Give a list of conditions."
        return HttpResponse(message, content_type="text/plain; charset=utf-8", status=400)
    match part:
        case "reading":
            return render_for(request, member, "labeling/_reading.html", group=group)
        case "examples":
            return render_for(request, member, "labeling/_examples.html", group=group)
        case "editor":
            editors = [editor_for(group.columns[one.column], one) for one in group.rule.conditions]
            return render_for(request, member, "labeling/_editor.html", editors=editors, group=group)
        case "condition":
            column = get_object_or_404(member.dataset.columns.used(), name=request.POST.get("column"))
            return render_for(request, member, "labeling/_condition.html", editor=editor_for(column))
    raise Http404


@dataset_page(Can.SEE)
def history(request: HttpRequest, member: Membership) -> HttpResponse:
    reader = Reader(member)
    page = Paginator(answers_seen_by(member).reverse(), PAGE_SIZE).get_page(request.GET.get("page"))
    skipped = member.dataset.questions.filter(state=State.SKIPPED).select_related("expert").order_by("-id")
    skipped = skipped if member.may(Can.MANAGE) else skipped.filter(expert=member.user)
    skips = [(question, reader.text_of(question)) for question in skipped[:PAGE_SIZE] if reader.may_read(question)]
    return render_for(request, member, "labeling/history.html", page=page, entries=reader.entries(page), skips=skips)


def change_answer(request: HttpRequest, answer_id: int) -> HttpResponse:
    member, answer = own_answer(request, answer_id)
    entry = Reader(member).entries_by_id([answer.id]).get(answer.id)
    if entry is None:
        messages.error(request, "That answer has been changed or taken back since.")
    if entry is None or not entry.can_change:
        return redirect("history", member.dataset_id)
    return render_for(request, member, "labeling/change.html", card=cards.change_card(member, answer), entry=entry)


@require_POST
def retract_answer(request: HttpRequest, answer_id: int) -> HttpResponse:
    member, answer = own_answer(request, answer_id, or_admin=True)
    with showing_refusals(request):
        answering.retract(member, answer)
        messages.success(request, "That answer no longer counts.")
    return redirect("agreement" if "settling" in request.POST else "history", member.dataset_id)


@require_POST
def ask_again(request: HttpRequest, question_id: int) -> HttpResponse:
    member, question = own_question(request, question_id)
    with showing_refusals(request):
        undoing.undo_skip(member, question, **validated(Turn, request.POST))
        return redirect("answer", member.dataset_id)
    return redirect("history", member.dataset_id)
