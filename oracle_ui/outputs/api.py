from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from oracle_ui.api import Detail, NewestFirst, validated
from oracle_ui.datasets.access import member_who_can
from oracle_ui.datasets.changes import log
from oracle_ui.datasets.models import Can, Event
from oracle_ui.labeling.setup import Setup
from oracle_ui.outputs import handover, serializers, sql
from oracle_ui.outputs.audit import lines_of
from oracle_ui.outputs.releases import compare_release, frozen, make_release
from oracle_ui.outputs.rulebook import rulebook
from oracle_ui.records.downloads import FILE, NOT_YET, Download
from oracle_ui.records.exports import as_download, export
from oracle_ui.records.selection import Selection
from oracle_ui.records.serializers import ExportInput, view_of


class Rulebook(APIView):
    @extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request, dataset_id: int) -> HttpResponse:
        """The answers in force, for people to read."""
        member = member_who_can(Can.BROWSE, request, dataset_id)
        log(member, "exported", "the rulebook")
        return HttpResponse(rulebook(member), content_type="text/plain; charset=utf-8")


class SqlCase(APIView):
    @extend_schema(
        parameters=[serializers.CaseInput],
        responses={200: serializers.CaseOut, 202: Detail, 409: serializers.CaseRefused},
    )
    def get(self, request: Request, dataset_id: int) -> Response:
        """A short decision list that imitates the model, as an SQL CASE. 409 if it can't carry every label."""
        member = member_who_can(Can.BROWSE, request, dataset_id)
        dialect = validated(serializers.CaseInput, request.query_params)["dialect"]
        try:
            case = sql.awaited_case(member.dataset)
        except sql.BeingWorkedOut as waiting:
            return Response({"detail": str(waiting) or "The list is being worked out; ask again."}, 202)
        if case.refusal:
            return Response(serializers.CaseRefused({"detail": case.refusal, "labels": case.labels}).data, 409)
        figures = {name: getattr(case, name) for name in ("rules", "agreement", "records", "labels")}
        taken = {"sql": sql.take_sql(member, case, dialect), "dialect": dialect, **figures}
        return Response(serializers.CaseOut(taken).data)


class ModelFile(Download):
    @extend_schema(responses={**FILE, 409: Detail})
    def get(self, request: Request, dataset_id: int) -> HttpResponse:
        """The model as a file for `agq predict` and `learners.Model.load`."""
        member = member_who_can(Can.BROWSE, request, dataset_id)
        content = handover.named_model(Setup(member.dataset)).to_bytes()
        log(member, "exported", "the model")
        headers = as_download(member.dataset.name, "agq")
        return HttpResponse(content, content_type="application/octet-stream", headers=headers)


class Predict(Download):
    @extend_schema(
        request=serializers.Unlabeled, responses={200: serializers.Prediction(many=True), 409: Detail, **NOT_YET}
    )
    def post(self, request: Request, dataset_id: int) -> Response:
        """Label records without storing them."""
        member = member_who_can(Can.BROWSE, request, dataset_id)
        return Response(handover.predict(member, **validated(serializers.Unlabeled, request.data)))


class Releases(APIView):
    @extend_schema(responses=serializers.ReleaseOut(many=True))
    def get(self, request: Request, dataset_id: int) -> Response:
        releases = member_who_can(Can.BROWSE, request, dataset_id).dataset.releases.frozen().defer("array")
        return Response(serializers.ReleaseOut(releases.select_related("created_by"), many=True).data)

    @extend_schema(
        request=serializers.NewRelease,
        responses={201: serializers.ReleaseOut, 202: serializers.ReleaseOut, 409: Detail},
    )
    def post(self, request: Request, dataset_id: int) -> Response:
        """Freeze the labels under a name. After a 202 a job finishes the release, and it is listed from then on."""
        member = member_who_can(Can.MANAGE, request, dataset_id)
        release = make_release(member, **validated(serializers.NewRelease, request.data))
        return Response(serializers.ReleaseOut(release).data, 201 if release.is_frozen else 202)


class ReleaseExport(Download):
    @extend_schema(parameters=[ExportInput], responses=FILE)
    def get(self, request: Request, dataset_id: int, release_id: int, extension: str) -> HttpResponseBase:
        member = member_who_can(Can.BROWSE, request, dataset_id)
        data = validated(ExportInput, request.query_params)
        release = frozen(get_object_or_404(member.dataset.releases, id=release_id))
        selection = Selection(member.dataset, release.labels, view_of(data))
        width = len(release.report["columns"])
        response = export(member, selection, extension, bom=data["bom"], release=release.name, width=width)
        selection.labels.show(member, selection.rows)
        return response


class Compare(Download):
    @extend_schema(parameters=[serializers.CompareInput], responses={200: serializers.ComparisonOut, **NOT_YET})
    def get(self, request: Request, dataset_id: int, release_id: int) -> Response:
        """The records whose label differs between a release and another, or today's labels."""
        member = member_who_can(Can.BROWSE, request, dataset_id)
        release = get_object_or_404(member.dataset.releases, id=release_id)
        comparison = compare_release(
            member, frozen(release), **validated(serializers.CompareInput, request.query_params)
        )
        return Response(serializers.ComparisonOut(comparison).data)


class Audit(GenericAPIView):
    queryset = Event.objects.none()  # for the schema
    pagination_class = NewestFirst

    @extend_schema(responses=serializers.EventOut(many=True))
    def get(self, request: Request, dataset_id: int) -> Response:
        member = member_who_can(Can.MANAGE, request, dataset_id)
        page = self.paginate_queryset(member.dataset.events.select_related("user")) or []
        return self.get_paginated_response(serializers.EventOut(lines_of(member, page), many=True).data)
