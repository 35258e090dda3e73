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
from oracle_ui.groups.models import PairAnswer
from oracle_ui.labeling.asking import NotYet
from oracle_ui.labeling.history import Reader
from oracle_ui.labeling.serializers import AnswerOut, verdict_of

STORED = {
    201: serializers.StoredPairOut,
    200: OpenApiResponse(serializers.StoredPairOut, "The same was sent before; nothing was stored."),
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
        body = {"id": question.id, "rows": question.rows, "cells": side_by_side(member.dataset, question.rows)}
        return Response(serializers.PairQuestionOut(body).data)


class AnswerPair(APIView):
    @extend_schema(request=serializers.Sameness, responses=STORED | {409: Detail})
    def post(self, request: Request, question_id: int) -> Response:
        member, question = history.own_question(request, question_id)
        return _stored(member, pairs.answer_pair(member, question, **validated(serializers.Sameness, request.data)))


class SkipPair(APIView):
    @extend_schema(request=None, responses={200: Detail, 409: Detail})
    def post(self, request: Request, question_id: int) -> Response:
        """Can't say."""
        pairs.skip(*history.own_question(request, question_id))
        return Response({"detail": "Skipped."})


class UndoPair(APIView):
    @extend_schema(request=None, responses=Detail)
    def post(self, request: Request, question_id: int) -> Response:
        """Take back the answer or the skip. The pair becomes the caller's next one."""
        pairs.undo(*history.own_question(request, question_id))
        return Response({"detail": "Undone."})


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
    body = {"detail": f"Saved: {answer}.", "answer": history.entries(member, [answer])[0]}
    return Response(serializers.StoredPairOut(body).data, 201 if is_new else 200)
