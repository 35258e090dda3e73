from typing import Any

from django.urls import reverse
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from oracle_ui.api import Detail, NewestFirst, validated
from oracle_ui.datasets.access import member_who_can
from oracle_ui.datasets.models import Can, Membership, Status
from oracle_ui.errors import Conflict, InvalidInput
from oracle_ui.labeling import answering, asking, replies, serializers, undoing
from oracle_ui.labeling.access import own_answer, own_question
from oracle_ui.labeling.groups import Group, record_cells
from oracle_ui.labeling.history import Reader, answers_seen_by
from oracle_ui.labeling.models import Answer, Question, State
from oracle_ui.labeling.serializers import AnswerOut, StoredAnswerOut, verdict_of

STORED = {
    201: StoredAnswerOut,
    200: OpenApiResponse(StoredAnswerOut, "The same was sent before; nothing was stored."),
    409: OpenApiResponse(Detail, "There is a different answer already."),
}
UNDONE = {
    200: OpenApiResponse(serializers.UndoneOut, "It is undone, or was already."),
    409: OpenApiResponse(Detail, "A later step is in the way; nothing was undone."),
}


class NextQuestion(APIView):
    @extend_schema(
        request=serializers.Wish,
        responses={
            200: serializers.QuestionOut,
            202: OpenApiResponse(Detail, "A question is being prepared; ask again."),
            204: OpenApiResponse(description="No question is left."),
        },
    )
    def post(self, request: Request, dataset_id: int) -> Response:
        """The caller's question: the same one until they answer or skip it."""
        member = member_who_can(Can.ANSWER, request, dataset_id, ready=False)
        check = validated(serializers.Wish, request.data)["kind"] == "spot_check"
        if member.dataset.status == Status.FAILED:
            raise Conflict("This dataset could not be imported.")
        if not member.dataset.is_ready:
            return Response({"detail": "The dataset is being imported."}, 202)
        try:
            question = asking.next_question(member, check=check)
        except asking.NotYet as waiting:
            return Response({"detail": str(waiting) or "A question is being prepared."}, 202)
        if question is None:
            return Response(status=204)
        body = serializers.QuestionOut(question).data
        if question.row is not None:
            body["cells"] = {column.name: cell for column, cell in record_cells(member, question.row)}
        return Response(body)


class AnswerQuestion(APIView):
    @extend_schema(request=serializers.NewAnswer, responses=STORED)
    def post(self, request: Request, question_id: int) -> Response:
        member, question = own_question(request, question_id)
        data = validated(serializers.NewAnswer, request.data)
        stored = answering.answer_question(member, question, verdict_of(data), data.get("conditions"), data.get("key"))
        return _stored(member, stored)


class SkipQuestion(APIView):
    @extend_schema(request=serializers.Skip, responses={200: serializers.StepOut, 409: Detail})
    def post(self, request: Request, question_id: int) -> Response:
        """Can't say."""
        member, question = own_question(request, question_id)
        asking.skip(member, question, **validated(serializers.Skip, request.data))
        return Response({"detail": "Skipped.", "undo": reverse("api-undo-skip", args=[question.id, question.turn])})


class UndoSkip(APIView):
    @extend_schema(request=None, responses=UNDONE)
    def post(self, request: Request, question_id: int, turn: int) -> Response:
        """Undo one skip. The question becomes the caller's next one."""
        member, question = own_question(request, question_id)
        return _skip_undone(member, question, undoing.undo_skip(member, question, turn))


class UndoAnswer(APIView):
    @extend_schema(request=None, responses=UNDONE)
    def post(self, request: Request, answer_id: int) -> Response:
        """Undo one's own answer. The one that it replaced is back or, with none, its question is asked again."""
        member, answer = own_answer(request, answer_id)
        return _answer_undone(member, undoing.undo_answer(member, answer))


class UndoQuestion(APIView):
    @extend_schema(request=None, responses=serializers.UndoneOut)
    def post(self, request: Request, question_id: int) -> Response:
        """Take back whichever answer or skip the question has now. It becomes the caller's next one."""
        member, question = own_question(request, question_id)
        was_skipped = question.state == State.SKIPPED
        if answer := undoing.start_over(member, question):
            return _answer_undone(member, undoing.Undone(answer, None, is_new=True))
        if was_skipped:
            return _skip_undone(member, question, is_new=True)
        return Response({"detail": replies.NOTHING_TO_UNDO, "undone": None, "standing": None})


class Answers(GenericAPIView):
    queryset = Answer.objects.none()  # for the schema
    pagination_class = NewestFirst

    @extend_schema(responses=AnswerOut(many=True))
    def get(self, request: Request, dataset_id: int) -> Response:
        """The standing answers, newest first. An expert gets only their own."""
        member = member_who_can(Can.SEE, request, dataset_id)
        page = self.paginate_queryset(answers_seen_by(member)) or []
        return self.get_paginated_response(AnswerOut(Reader(member).entries(page), many=True).data)

    @extend_schema(request=serializers.Statement, responses=STORED)
    def post(self, request: Request, dataset_id: int) -> Response:
        """State a rule of one's own, or label one record."""
        member = member_who_can(Can.ANSWER, request, dataset_id)
        data = validated(serializers.Statement, request.data)
        group = None if "row" in data else _group(member, data)
        if "label_id" not in data and not data.setdefault("label", group and group.label):
            raise InvalidInput("Name the label.")
        if group is None:
            return _stored(member, answering.label_record(member, data["row"], verdict_of(data), data.get("key")))
        data["share"] = group.share if data.get("share") is None else data["share"]
        return _stored(member, answering.state_rule(member, group.rule, verdict_of(data), data.get("key")))


class OneAnswer(APIView):
    @extend_schema(request=serializers.NewAnswer, responses=STORED)
    def put(self, request: Request, answer_id: int) -> Response:
        """Change one's own answer. The result has a new id."""
        member, answer = own_answer(request, answer_id)
        data = validated(serializers.NewAnswer, request.data)
        stored = answering.change_answer(member, answer, verdict_of(data), data.get("conditions"), data.get("key"))
        return _stored(member, stored)

    @extend_schema(responses={204: None, 409: Detail})
    def delete(self, request: Request, answer_id: int) -> Response:
        """Take back one's own answer or, as an admin, anyone's."""
        answering.retract(*own_answer(request, answer_id, or_admin=True))
        return Response(status=204)


class ReadRule(APIView):
    @extend_schema(request=serializers.RuleInput, responses=serializers.GroupOut)
    def post(self, request: Request, dataset_id: int) -> Response:
        """How a rule is read and which records it covers. Nothing is stored."""
        member = member_who_can(Can.SEE, request, dataset_id)
        return Response(serializers.GroupOut(_group(member, validated(serializers.RuleInput, request.data))).data)


def _group(member: Membership, data: dict[str, Any]) -> Group:
    return Group.from_words(member, data["text"]) if "text" in data else Group.of(member, data["conditions"])


def _stored(member: Membership, stored: answering.Stored) -> Response:
    answer, is_new = stored
    [entry] = Reader(member).entries([answer])
    stands = is_new or member.dataset.answers.standing().filter(id=answer.id).exists()
    step = {
        "detail": replies.answer_saved(entry) if stands else replies.SUPERSEDED,
        "counts": stands and not entry.set_aside,
        "undo": reverse("api-undo-answer", args=[answer.id]),
    }
    return Response({**AnswerOut(entry).data, **step}, 201 if is_new else 200)


def _answer_undone(member: Membership, step: undoing.Undone[Answer]) -> Response:
    reader = Reader(member)
    [undone] = reader.entries([step.answer])
    standing = reader.entries([step.standing])[0] if step.standing else None
    body = {"detail": replies.answer_undone(undone, step.is_new, standing), "undone": undone, "standing": standing}
    return Response(serializers.UndoneOut(body).data)


def _skip_undone(member: Membership, question: Question, is_new: bool) -> Response:
    detail = replies.skip_undone(Reader(member).text_of(question), is_new)
    return Response({"detail": detail, "undone": None, "standing": None})
