from django.urls import reverse
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from oracle_ui.api import Detail, NewestFirst, validated
from oracle_ui.datasets.access import member_who_can
from oracle_ui.datasets.models import Can, Membership
from oracle_ui.groups import grouping, history, marks, pairs, serializers
from oracle_ui.groups.display import side_by_side
from oracle_ui.groups.models import PairAnswer, PairState
from oracle_ui.labeling import replies
from oracle_ui.labeling.asking import NotYet
from oracle_ui.labeling.history import Reader
from oracle_ui.labeling.serializers import AnswerOut, StepOut, Turn, verdict_of
from oracle_ui.labeling.undoing import Undone

STORED = {
    201: serializers.StoredPairOut,
    200: OpenApiResponse(serializers.StoredPairOut, "The same was sent before; nothing was stored."),
}
UNDONE = {
    200: OpenApiResponse(serializers.PairUndoneOut, "It is undone, or was already."),
    409: OpenApiResponse(Detail, "A later step is in the way; nothing was undone."),
}


class Groups(APIView):
    @extend_schema(responses=serializers.GroupsOut)
    def get(self, request: Request, dataset_id: int) -> Response:
        """The groups. The first call starts finding them: call again while `status` is `working`."""
        return Response(serializers.GroupsOut(grouping.Groups(member_who_can(Can.SEE, request, dataset_id))).data)

    @extend_schema(request=serializers.GroupCount, responses={202: serializers.GroupsOut})
    def put(self, request: Request, dataset_id: int) -> Response:
        """Choose the number of groups, for everyone."""
        member = member_who_can(Can.BROWSE, request, dataset_id)
        grouping.choose_count(member, **validated(serializers.GroupCount, request.data))
        return Response(serializers.GroupsOut(grouping.Groups(member)).data, 202)


class NameGroup(APIView):
    @extend_schema(request=serializers.Naming, responses={201: AnswerOut, 409: Detail})
    def post(self, request: Request, dataset_id: int, number: int) -> Response:
        """Name a group. The result is an ordinary answer about the group's rule."""
        member = member_who_can(Can.ANSWER, request, dataset_id)
        data = validated(serializers.Naming, request.data)
        answer = grouping.name_group(member, number, verdict_of(data), data.get("conditions"), data.get("typical"))
        return Response(AnswerOut(Reader(member).entries([answer])[0]).data, 201)


class NextPair(APIView):
    @extend_schema(
        request=None,
        responses={
            200: serializers.PairQuestionOut,
            202: OpenApiResponse(Detail, "A pair is being chosen; ask again."),
            204: OpenApiResponse(description="No pair is left."),
        },
    )
    def post(self, request: Request, dataset_id: int) -> Response:
        """The caller's pair: the same one until they answer or skip it."""
        member = member_who_can(Can.ANSWER, request, dataset_id)
        try:
            question = pairs.next_pair(member)
        except NotYet as waiting:
            return Response({"detail": str(waiting) or "A pair is being chosen."}, 202)
        if question is None:
            return Response(status=204)
        cells = side_by_side(member.dataset, question.rows)
        body = {"id": question.id, "turn": question.turn, "rows": question.rows, "cells": cells}
        return Response(serializers.PairQuestionOut(body).data)


class AnswerPair(APIView):
    @extend_schema(request=serializers.NewPairAnswer, responses=STORED | {409: Detail})
    def post(self, request: Request, question_id: int) -> Response:
        member, question = history.own_question(request, question_id)
        data = validated(serializers.NewPairAnswer, request.data)
        return _stored(member, pairs.answer_pair(member, question, **data))


class SkipPair(APIView):
    @extend_schema(request=Turn, responses={200: StepOut, 409: Detail})
    def post(self, request: Request, question_id: int) -> Response:
        """Can't say."""
        member, question = history.own_question(request, question_id)
        pairs.skip(member, question, **validated(Turn, request.data))
        undo = reverse("api-undo-pair-skip", args=[question.id, question.turn])
        return Response({"detail": "Skipped.", "undo": undo})


class UndoPairSkip(APIView):
    @extend_schema(request=None, responses=UNDONE)
    def post(self, request: Request, question_id: int, turn: int) -> Response:
        """Undo one skip. The pair becomes the caller's next one."""
        member, question = history.own_question(request, question_id)
        is_new = pairs.undo_skip(member, question, turn)
        return Response({"detail": replies.skip_undone(str(question), is_new), "undone": None, "standing": None})


class UndoPairAnswer(APIView):
    @extend_schema(request=None, responses=UNDONE)
    def post(self, request: Request, answer_id: int) -> Response:
        """Undo one's own answer. The one that it replaced is back or, with none, its pair is asked again."""
        member, answer = history.own_answer(request, answer_id)
        return _undone(member, pairs.undo_answer(member, answer))


class UndoPair(APIView):
    @extend_schema(request=None, responses=serializers.PairUndoneOut)
    def post(self, request: Request, question_id: int) -> Response:
        """Take back whichever answer or skip the pair has now. It becomes the caller's next one."""
        member, question = history.own_question(request, question_id)
        was_skipped = question.state == PairState.SKIPPED
        if answer := pairs.start_over(member, question):
            return _undone(member, Undone(answer, None, is_new=True))
        detail = replies.skip_undone(str(question), is_new=True) if was_skipped else replies.NOTHING_TO_UNDO
        return Response({"detail": detail, "undone": None, "standing": None})


class PairAnswers(GenericAPIView):
    queryset = PairAnswer.objects.none()  # for the schema
    pagination_class = NewestFirst

    @extend_schema(responses=serializers.PairAnswerOut(many=True))
    def get(self, request: Request, dataset_id: int) -> Response:
        """The standing answers about pairs, newest first. An expert gets only their own."""
        member = member_who_can(Can.SEE, request, dataset_id)
        page = list(self.paginate_queryset(history.answers_seen_by(member)) or [])
        return self.get_paginated_response(serializers.PairAnswerOut(history.entries(member, page), many=True).data)

    @extend_schema(request=serializers.PairStatement, responses=STORED)
    def post(self, request: Request, dataset_id: int) -> Response:
        """Answer about any two records, or change one's answer about them."""
        member = member_who_can(Can.ANSWER, request, dataset_id)
        return _stored(member, pairs.state_pair(member, **validated(serializers.PairStatement, request.data)))


class OnePairAnswer(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, answer_id: int) -> Response:
        """Take back one's own answer or, as an admin, anyone's."""
        pairs.retract(*history.retractable_answer(request, answer_id))
        return Response(status=204)


class MoreLikeThese(APIView):
    @extend_schema(responses=serializers.SearchOut)
    def get(self, request: Request, dataset_id: int) -> Response:
        """The caller's marks, and the unmarked records that are most like the interesting ones."""
        return Response(serializers.SearchOut(marks.Search(member_who_can(Can.BROWSE, request, dataset_id))).data)

    @extend_schema(request=serializers.MarkInput, responses={204: None})
    def post(self, request: Request, dataset_id: int) -> Response:
        """Mark one record."""
        member = member_who_can(Can.BROWSE, request, dataset_id)
        marks.set_mark(member, **validated(serializers.MarkInput, request.data))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, dataset_id: int) -> Response:
        """Remove all of the caller's marks."""
        marks.clear_marks(member_who_can(Can.BROWSE, request, dataset_id))
        return Response(status=204)


def _stored(member: Membership, stored: pairs.Stored) -> Response:
    answer, is_new = stored
    [entry] = history.entries(member, [answer])
    body = {
        "detail": history.saved(entry),
        "counts": not (answer.taken_back or entry.set_aside),
        "undo": reverse("api-undo-pair-answer", args=[answer.id]),
        "answer": entry,
    }
    return Response(serializers.StoredPairOut(body).data, 201 if is_new else 200)


def _undone(member: Membership, step: Undone[PairAnswer]) -> Response:
    [undone] = history.entries(member, [step.answer])
    standing = history.entries(member, [step.standing])[0] if step.standing else None
    if standing:
        detail = replies.undone(str(step.answer), step.is_new, str(standing.answer), standing.set_aside)
    else:
        detail = replies.undone(str(step.answer), step.is_new)
    return Response(serializers.PairUndoneOut({"detail": detail, "undone": undone, "standing": standing}).data)
