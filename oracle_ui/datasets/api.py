"""A dataset's columns, labels and members over HTTP. The dataset itself, with its label counts, is in records."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as fields
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from oracle_ui.api import validated
from oracle_ui.datasets import labels, members, serializers
from oracle_ui.datasets.access import member_who_can
from oracle_ui.datasets.columns import update_columns
from oracle_ui.datasets.dictionary import apply_dictionary
from oracle_ui.datasets.models import Can


class Columns(APIView):
    @extend_schema(responses=serializers.ColumnOut(many=True))
    def get(self, request: Request, dataset_id: int) -> Response:
        """The columns that the caller may see."""
        member = member_who_can(Can.SEE, request, dataset_id)
        return Response(serializers.ColumnOut(member.visible_columns(), many=True).data)

    @extend_schema(request=serializers.ColumnChange(many=True), responses=serializers.ColumnOut(many=True))
    def post(self, request: Request, dataset_id: int) -> Response:
        """Change some columns, all or none."""
        member = member_who_can(Can.MANAGE, request, dataset_id)
        update_columns(member, validated(serializers.ColumnChange, request.data, many=True))
        return self.get(request, dataset_id)


class Dictionary(APIView):
    parser_classes = [MultiPartParser]

    class Notes(fields.Serializer):
        notes = fields.ListField(child=fields.CharField())

    @extend_schema(request=serializers.NewFile, responses=Notes)
    def post(self, request: Request, dataset_id: int) -> Response:
        """Describe the columns from a data dictionary."""
        member = member_who_can(Can.MANAGE, request, dataset_id)
        return Response({"notes": apply_dictionary(member, **validated(serializers.NewFile, request.data))})


class Labels(APIView):
    @extend_schema(responses=serializers.LabelOut(many=True))
    def get(self, request: Request, dataset_id: int) -> Response:
        dataset = member_who_can(Can.SEE, request, dataset_id).dataset
        return Response(serializers.LabelOut(dataset.labels.current(), many=True).data)

    @extend_schema(request=serializers.NewLabel, responses={201: serializers.LabelOut})
    def post(self, request: Request, dataset_id: int) -> Response:
        member = member_who_can(Can.MANAGE, request, dataset_id)
        label = labels.add_label(member, **validated(serializers.NewLabel, request.data))
        return Response(serializers.LabelOut(label).data, 201)


class OneLabel(APIView):
    @extend_schema(request=serializers.LabelChange, responses=serializers.LabelOut)
    def patch(self, request: Request, dataset_id: int, label_id: int) -> Response:
        """Rename or redefine a label."""
        member = member_who_can(Can.MANAGE, request, dataset_id)
        label = get_object_or_404(member.dataset.labels.current(), id=label_id)
        labels.update_label(member, label, **validated(serializers.LabelChange, request.data, partial=True))
        return Response(serializers.LabelOut(label).data)


class MergeLabel(APIView):
    @extend_schema(request=serializers.LabelMerge, responses={204: None})
    def post(self, request: Request, dataset_id: int, label_id: int) -> Response:
        member = member_who_can(Can.MANAGE, request, dataset_id)
        label = get_object_or_404(member.dataset.labels.current(), id=label_id)
        labels.merge_label(member, label, **validated(serializers.LabelMerge, request.data))
        return Response(status=204)


class Invitations(APIView):
    @extend_schema(request=serializers.RoleChoice, responses={201: serializers.InvitationLink})
    def post(self, request: Request, dataset_id: int) -> Response:
        """Make a link that lets one person join within seven days."""
        member = member_who_can(Can.MANAGE, request, dataset_id)
        path = members.invite(member, **validated(serializers.RoleChoice, request.data))
        return Response({"url": request.build_absolute_uri(path)}, 201)


class Members(APIView):
    @extend_schema(responses=serializers.MemberOut(many=True))
    def get(self, request: Request, dataset_id: int) -> Response:
        dataset = member_who_can(Can.MANAGE, request, dataset_id).dataset
        return Response(serializers.MemberOut(dataset.members.select_related("user").order_by("id"), many=True).data)


class OneMember(APIView):
    @extend_schema(request=serializers.RoleChoice, responses=serializers.MemberOut)
    def put(self, request: Request, dataset_id: int, member_id: int) -> Response:
        member = member_who_can(Can.MANAGE, request, dataset_id)
        other = get_object_or_404(member.dataset.members, id=member_id)
        members.change_role(member, other, **validated(serializers.RoleChoice, request.data))
        return Response(serializers.MemberOut(other).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, dataset_id: int, member_id: int) -> Response:
        member = member_who_can(Can.MANAGE, request, dataset_id)
        members.remove(member, get_object_or_404(member.dataset.members, id=member_id))
        return Response(status=204)
