from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from oracle_ui.api import Detail, validated
from oracle_ui.datasets.access import member_who_can
from oracle_ui.datasets.models import Can
from oracle_ui.datasets.serializers import LabelMerge
from oracle_ui.insights import serializers
from oracle_ui.insights.agreement import agreement_in, confirm
from oracle_ui.insights.breakdown import column_to_split_by
from oracle_ui.insights.dashboard import Dashboard
from oracle_ui.insights.decisions import preview_decisions, save_decisions
from oracle_ui.insights.merges import preview_merge
from oracle_ui.insights.profiles import profile_of
from oracle_ui.insights.quality import SpotChecks
from oracle_ui.insights.why import why
from oracle_ui.labeling.answering import set_withdrawn
from oracle_ui.labeling.setup import Setup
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


class MergePreview(APIView):
    @extend_schema(request=LabelMerge, responses=serializers.MergePreviewOut)
    def post(self, request: Request, dataset_id: int, label_id: int) -> Response:
        """The answers that merging this label `into` another would set aside. Nothing is stored."""
        member = member_who_can(Can.MANAGE, request, dataset_id)
        label = get_object_or_404(member.dataset.labels.current(), id=label_id)
        preview = preview_merge(member, label, **validated(LabelMerge, request.data))
        return Response(serializers.MergePreviewOut(preview).data)


class Quality(APIView):
    @extend_schema(parameters=[serializers.ByColumn], responses=serializers.OverallQualityOut)
    def get(self, request: Request, dataset_id: int) -> Response:
        """The model's accuracy on the spot checks. Splitting it `by` a column is for those who may browse."""
        name = validated(serializers.ByColumn, request.query_params).get("by")
        dataset = member_who_can(Can.BROWSE if name else Can.SEE, request, dataset_id).dataset
        checks = SpotChecks(Setup(dataset), current_labels(dataset))
        groups = {"groups": checks.by(column_to_split_by(dataset, name))} if name else {}
        return Response(serializers.OverallQualityOut(vars(checks.overall) | groups).data)


class DashboardView(APIView):
    @extend_schema(responses=serializers.DashboardOut)
    def get(self, request: Request, dataset_id: int) -> Response:
        """Advice on whether to go on, concerns, and what the labels rest on."""
        return Response(serializers.DashboardOut(Dashboard(member_who_can(Can.BROWSE, request, dataset_id))).data)


class WhyView(APIView):
    @extend_schema(responses={200: serializers.WhyOut, 202: Detail})
    def get(self, request: Request, dataset_id: int, row: int) -> Response:
        """Why a record has its label."""
        reasons = why(member_who_can(Can.BROWSE, request, dataset_id), row)
        if not reasons.is_current:
            return Response({"detail": "The reasons are being worked out; ask again."}, 202)
        return Response(serializers.WhyOut(reasons).data)


class DecisionsView(APIView):
    @extend_schema(responses=serializers.Decisions)
    def get(self, request: Request, dataset_id: int) -> Response:
        dataset = member_who_can(Can.BROWSE, request, dataset_id).dataset
        stored = {"labels": dataset.labels.current(), "confidence_floor": dataset.confidence_floor}
        return Response(serializers.Decisions(stored).data)

    @extend_schema(request=serializers.Decisions, responses=serializers.Decisions)
    def patch(self, request: Request, dataset_id: int) -> Response:
        """Set known rates, costs of a miss, or the confidence floor."""
        member = member_who_can(Can.MANAGE, request, dataset_id)
        save_decisions(member, **validated(serializers.Decisions, request.data))
        return self.get(request, dataset_id)


class DecisionsPreview(APIView):
    @extend_schema(request=serializers.Decisions, responses={200: serializers.ShiftOut(many=True), 409: Detail})
    def post(self, request: Request, dataset_id: int) -> Response:
        """The label counts that such a change would give. Nothing is stored."""
        dataset = member_who_can(Can.MANAGE, request, dataset_id).dataset
        shifts = preview_decisions(dataset, **validated(serializers.Decisions, request.data))
        return Response(serializers.ShiftOut(shifts, many=True).data)
