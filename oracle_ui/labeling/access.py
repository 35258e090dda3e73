"""Finding a question or an answer by its id alone, for those who may touch it."""

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from oracle_ui.datasets.access import member_who_can
from oracle_ui.datasets.models import Can, Membership
from oracle_ui.labeling.models import Answer, Question


def own_question(request: HttpRequest | Request, question_id: int) -> tuple[Membership, Question]:
    question = Question.objects.filter(id=question_id).first()
    member = member_who_can(Can.ANSWER, request, question.dataset_id if question else 0)
    # A question has no text until it has been shown.
    if question is None or question.expert_id != member.user_id or not question.text:
        raise Http404("Not found.")
    return member, question


def own_answer(request: HttpRequest | Request, answer_id: int, *, or_admin: bool = False) -> tuple[Membership, Answer]:
    answers = Answer.objects.filter(is_retraction=False)
    dataset_id = answers.filter(id=answer_id).values_list("dataset", flat=True).first()
    member = member_who_can(Can.ANSWER, request, dataset_id or 0)
    if not (or_admin and member.may(Can.MANAGE)):
        answers = answers.filter(expert=member.user)
    return member, get_object_or_404(answers, id=answer_id)
