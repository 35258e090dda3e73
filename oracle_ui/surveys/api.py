"""Surveys over HTTP. A request names a declared source; none carries an address."""

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from oracle_ui.accounts.authentication import signed_in
from oracle_ui.api import Detail, NewestFirst, validated
from oracle_ui.records.exports import as_download
from oracle_ui.surveys import serializers, services
from oracle_ui.surveys.access import sources_for, survey_for, surveys_for
from oracle_ui.surveys.models import Survey

ACCEPTED = {202: serializers.SurveyDetail, 409: Detail}


def _accepted(request: Request, survey_id: int) -> Response:
    return Response(serializers.SurveyDetail(survey_for(request, survey_id)).data, 202)


class Sources(APIView):
    @extend_schema(responses={200: serializers.SurveySource(many=True), 409: Detail})
    def get(self, request: Request) -> Response:
        """The declared sources that the caller may survey."""
        return Response(serializers.source_rows(sources_for(signed_in(request))))


class Surveys(GenericAPIView):
    queryset = Survey.objects.none()  # for the schema
    pagination_class = NewestFirst

    @extend_schema(operation_id="surveys_list", responses=serializers.SurveyOut(many=True))
    def get(self, request: Request) -> Response:
        page = self.paginate_queryset(surveys_for(signed_in(request)).defer("findings"))
        return self.get_paginated_response(serializers.SurveyOut(page, many=True).data)

    @extend_schema(request=serializers.NewSurvey, responses=ACCEPTED)
    def post(self, request: Request) -> Response:
        """Start a survey of a declared source, or a rehearsal on a dataset."""
        survey = services.start(signed_in(request), **validated(serializers.NewSurvey, request.data))
        return Response(serializers.SurveyDetail(survey).data, 202)


class OneSurvey(APIView):
    @extend_schema(responses=serializers.SurveyDetail)
    def get(self, request: Request, survey_id: int) -> Response:
        return Response(serializers.SurveyDetail(survey_for(request, survey_id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, survey_id: int) -> Response:
        services.delete(survey_for(request, survey_id))
        return Response(status=204)


class Stop(APIView):
    @extend_schema(request=None, responses={202: serializers.SurveyDetail})
    def post(self, request: Request, survey_id: int) -> Response:
        services.stop(survey_for(request, survey_id))
        return _accepted(request, survey_id)


class Resume(APIView):
    @extend_schema(request=serializers.SurveyBudget, responses=ACCEPTED)
    def post(self, request: Request, survey_id: int) -> Response:
        """Go on after a stop or a failure, or with a larger budget."""
        services.resume(survey_for(request, survey_id), **validated(serializers.SurveyBudget, request.data))
        return _accepted(request, survey_id)


class Sample(APIView):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY, 409: Detail})
    def get(self, request: Request, survey_id: int) -> HttpResponse:
        """The fetched records. The last column says how many of the source's records each stands for."""
        survey = survey_for(request, survey_id)
        content = services.sample_as_csv(signed_in(request), survey)
        return HttpResponse(content, "text/csv; charset=utf-8", headers=as_download(survey.sample_name, "csv"))


class Import(APIView):
    @extend_schema(request=serializers.SampleImport, responses={202: serializers.ImportedSample, 409: Detail})
    def post(self, request: Request, survey_id: int) -> Response:
        """Import the sample as a dataset, with its sampling weights as an ignored column."""
        survey = survey_for(request, survey_id)
        dataset = services.import_sample(
            signed_in(request), survey, **validated(serializers.SampleImport, request.data)
        )
        return Response({"id": dataset.id}, 202)
