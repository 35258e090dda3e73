from typing import Any

from django.http import Http404, HttpResponseBase
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import remove_query_param, replace_query_param
from rest_framework.views import APIView

from oracle_ui.accounts.authentication import signed_in
from oracle_ui.api import Detail, validated
from oracle_ui.datasets import services
from oracle_ui.datasets.access import member_who_can, require_admin
from oracle_ui.datasets.appending import start_append
from oracle_ui.datasets.models import Can, Dataset, Membership, Status
from oracle_ui.datasets.serializers import NewDataset, NewFile, Settings
from oracle_ui.datasets.store import cells_by_row
from oracle_ui.labeling.access import own_answer
from oracle_ui.records import serializers
from oracle_ui.records.downloads import FILE, Download
from oracle_ui.records.erasing import erase_records, rule_to_erase
from oracle_ui.records.exports import export
from oracle_ui.records.labels import Labels, current_labels
from oracle_ui.records.review import least_certain
from oracle_ui.records.selection import Page, Selection
from oracle_ui.records.serializers import DatasetOut, view_of
from oracle_ui.records.summary import effect_of, summary_of
from oracle_ui.records.waiting import caught_up_labels, wait_until

REVIEW_SIZE = 20


class Datasets(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=DatasetOut(many=True))
    def get(self, request: Request) -> Response:
        members = signed_in(request).memberships.select_related("dataset").order_by("dataset")
        return Response([_dataset(member) for member in members])

    @extend_schema(request=NewDataset, responses={202: DatasetOut})
    def post(self, request: Request) -> Response:
        """Upload a table. Follow its `status` until it is ready or has failed."""
        require_admin(request)
        data = validated(NewDataset, request.data)
        dataset = services.create_dataset(signed_in(request), **data)
        return Response(_dataset(Membership(dataset=dataset, role="admin")), 202)


class OneDataset(APIView):
    @extend_schema(responses=DatasetOut)
    def get(self, request: Request, dataset_id: int) -> Response:
        return Response(_dataset(member_who_can(Can.SEE, request, dataset_id, ready=False)))

    @extend_schema(request=Settings, responses=DatasetOut)
    def patch(self, request: Request, dataset_id: int) -> Response:
        member = member_who_can(Can.MANAGE, request, dataset_id)
        services.update_settings(member, validated(Settings, request.data))
        return Response(_dataset(member))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, dataset_id: int) -> Response:
        """Delete the dataset with all its records and answers."""
        services.delete_dataset(member_who_can(Can.MANAGE, request, dataset_id, ready=False).dataset)
        return Response(status=204)


class Records(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(parameters=[serializers.PageInput], responses=serializers.RecordPage, operation_id="records_list")
    def get(self, request: Request, dataset_id: int) -> Response:
        member = member_who_can(Can.BROWSE, request, dataset_id)
        data = validated(serializers.PageInput, request.query_params)
        selection = Selection(member.dataset, current_labels(member.dataset), view_of(data))
        page = selection.page(data["page_size"], data.get("after"), data.get("before"), data.get("at"))
        return Response(
            {
                "count": selection.count,
                "next": _address_after(request, page) if page.has_next and page.rows else None,
                "label_counts": {label.name: count for label, count in selection.facets.items() if label},
                "results": _records(member, selection.labels, page.rows),
            }
        )

    @extend_schema(request=NewFile, responses={202: DatasetOut})
    def post(self, request: Request, dataset_id: int) -> Response:
        """Append a file's records. Follow the dataset's `appending`, then read its `error`."""
        member = member_who_can(Can.MANAGE, request, dataset_id)
        start_append(member, **validated(NewFile, request.data))
        return Response(_dataset(member), 202)


class OneRecord(APIView):
    @extend_schema(responses=serializers.RecordOut)
    def get(self, request: Request, dataset_id: int, row: int) -> Response:
        member = member_who_can(Can.BROWSE, request, dataset_id)
        if row >= member.dataset.next_row or not (found := _records(member, current_labels(member.dataset), [row])):
            raise Http404("There is no such record.")
        return Response(found[0])


class Review(APIView):
    @extend_schema(responses=serializers.RecordOut(many=True))
    def get(self, request: Request, dataset_id: int) -> Response:
        """The records whose label the model is least sure of."""
        member = member_who_can(Can.ANSWER, request, dataset_id)
        labels = current_labels(member.dataset)
        return Response(_records(member, labels, least_certain(labels, REVIEW_SIZE)))


class Erase(APIView):
    @extend_schema(
        request=serializers.RecordsToErase,
        responses={
            204: OpenApiResponse(description="They are gone from every copy."),
            202: OpenApiResponse(serializers.ErasureOut, "They are in no table. Follow `erasures/` for the files."),
            409: Detail,
        },
    )
    def post(self, request: Request, dataset_id: int) -> Response:
        """Erase the records that a rule covers from every copy."""
        member = member_who_can(Can.MANAGE, request, dataset_id)
        data = validated(serializers.RecordsToErase, request.data)
        expected = data.pop("expected")
        erasure = erase_records(member, rule_to_erase(member.dataset, **data), expected)

        def is_finished_or_held_up() -> bool:
            erasure.refresh_from_db()
            return bool(erasure.finished or erasure.remark or erasure.trouble)

        wait_until(is_finished_or_held_up)
        return Response(status=204) if erasure.finished else Response(serializers.ErasureOut(erasure).data, 202)


class Erasures(APIView):
    @extend_schema(responses=serializers.ErasureOut(many=True))
    def get(self, request: Request, dataset_id: int) -> Response:
        """Each erasure and whether it has finished, newest first."""
        erasures = member_who_can(Can.MANAGE, request, dataset_id).dataset.erasures.select_related("user")
        return Response(serializers.ErasureOut(erasures, many=True).data)


class Export(Download):
    @extend_schema(parameters=[serializers.ExportInput], responses=FILE)
    def get(self, request: Request, dataset_id: int, extension: str) -> HttpResponseBase:
        """The input columns in their order, then label, source and confidence."""
        member = member_who_can(Can.BROWSE, request, dataset_id)
        data = validated(serializers.ExportInput, request.query_params)
        selection = Selection(member.dataset, caught_up_labels(member.dataset), view_of(data))
        response = export(member, selection, extension, bom=data["bom"])
        selection.labels.show(member, selection.rows)
        return response


class AnswerEffect(APIView):
    @extend_schema(responses={200: serializers.Effect, 202: OpenApiResponse(Detail, "Not worked out yet.")})
    def get(self, request: Request, answer_id: int) -> Response:
        """What one's answer did to the labels."""
        effect = effect_of(own_answer(request, answer_id, or_admin=True)[1])
        return Response(effect) if effect else Response({"detail": "The labels are being brought up to date."}, 202)


def _address_after(request: Request, page: Page) -> str:
    address = remove_query_param(request.build_absolute_uri(), "before")
    address = replace_query_param(address, "after", page.rows[-1])
    if page.last_at is None:
        return remove_query_param(address, "at")
    return replace_query_param(address, "at", page.last_at)


def _dataset(member: Membership) -> dict[str, Any]:
    # A job writes its results before it ends, so the row must be read after the job was looked for.
    is_appending = member.dataset.is_appending
    dataset = Dataset.objects.filter(id=member.dataset.id).first() or member.dataset
    summary = summary_of(dataset)
    manages = member.may(Can.MANAGE)
    return {
        "id": dataset.id,
        "name": dataset.name,
        "description": dataset.description,
        "role": member.role,
        "status": dataset.status if dataset.status in (Status.READY, Status.FAILED) else Status.IMPORTING,
        # What the reader says of a file may quote any cell, private ones too.
        "error": (dataset.error or None) if manages else None,
        "notes": dataset.notes if manages else [],
        "appending": is_appending,
        "erasing": dataset.erasures.unfinished().exists(),
        "rows": dataset.rows,
        "label_counts": {share.label.name: share.count for share in summary.shares},
        "labels_current": summary.is_current,
        "settings": Settings(dataset).data,
    }


def _records(member: Membership, labels: Labels, rows: list[int]) -> list[dict[str, Any]]:
    labels.show(member, rows)
    columns, cells = (
        list(member.visible_columns().values_list("name", "position")),
        cells_by_row(member.dataset, rows),
    )
    return [
        {
            "row": row,
            "cells": {name: cells[row][position] for name, position in columns},
            "label": (given := labels.of(row)).label and given.label.name,
            "source": given.source,
            "confidence": given.confidence,
        }
        for row in rows
        if row in cells
    ]
