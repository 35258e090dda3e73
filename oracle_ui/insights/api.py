from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from oracle_ui.api import validated
from oracle_ui.datasets.access import member_who_can
from oracle_ui.datasets.models import Can
from oracle_ui.insights import serializers
from oracle_ui.insights.agreement import agreement_in, confirm
from oracle_ui.insights.profiles import profile_of
from oracle_ui.labeling.answering import set_withdrawn
from oracle_ui.records.labels import current_labels


class Agreement(APIView):
    @extend_schema(responses=serializers.AgreementOut)
    def get(self, request: Request, dataset_id: int) -> Response:
        return Response(serializers.AgreementOut(agreement_in(member_who_can(Can.MANAGE, request, dataset_id))).data)


class ConfirmAnswer(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, dataset_id: int, answer_id: int) -> Response:
        """Let a disputed answer stand."""
        member = member_who_can(Can.MANAGE, request, dataset_id)
        confirm(member, get_object_or_404(member.dataset.answers, id=answer_id))
        return Response(status=204)


class OneExpert(APIView):
    @extend_schema(request=serializers.Withdrawal, responses={204: None})
    def put(self, request: Request, dataset_id: int, expert_id: int) -> Response:
        """Withdraw all of one person's answers, or let them count again."""
        member = member_who_can(Can.MANAGE, request, dataset_id)
        seat = get_object_or_404(member.dataset.seats, expert_id=expert_id)
        set_withdrawn(member, seat, **validated(serializers.Withdrawal, request.data))
        return Response(status=204)


class LabelProfile(APIView):
    @extend_schema(responses=serializers.ContrastOut(many=True))
    def get(self, request: Request, dataset_id: int, label_id: int) -> Response:
        """The columns in which a label's records differ most from the rest."""
        dataset = member_who_can(Can.BROWSE, request, dataset_id).dataset
        label = get_object_or_404(dataset.labels.current(), id=label_id)
        return Response(serializers.ContrastOut(profile_of(dataset, current_labels(dataset), label), many=True).data)
