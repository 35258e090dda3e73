from typing import Any

from rest_framework import serializers

from oracle_ui.api import Number
from oracle_ui.jobs.services import trouble
from oracle_ui.surveys.job_kinds import SURVEY
from oracle_ui.surveys.models import Survey

MAX_BUDGET = 100_000
METHODS = ["act", "proportional", "bay", "dir"]


def _names(help_text: str) -> serializers.ListField:
    child = serializers.CharField(trim_whitespace=False)
    return serializers.ListField(child=child, max_length=50, required=False, help_text=help_text)


class NewSurvey(serializers.Serializer):
    source = serializers.CharField(required=False, help_text="The name of a declared source.")  # type: ignore[assignment]
    dataset = serializers.IntegerField(min_value=1, max_value=2**62, required=False, help_text="To rehearse on.")
    inputs = _names("In a rehearsal, the columns that the form searches by.")
    outputs = _names("In a rehearsal, the columns to survey.")
    budget = serializers.IntegerField(min_value=1, max_value=MAX_BUDGET, default=1000, help_text="Records to fetch.")
    min_support = Number(0.01, 1, default=0.1)
    method = serializers.ChoiceField(METHODS, default="act")
    seed = serializers.IntegerField(min_value=0, max_value=2**31 - 1, default=0)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("source" in attrs) == ("dataset" in attrs):
            raise serializers.ValidationError("Name either a declared source or a dataset to rehearse on.")
        if "source" in attrs and (attrs.get("inputs") or attrs.get("outputs")):
            raise serializers.ValidationError("A declared source has its own inputs and outputs.")
        return attrs


class SurveyBudget(serializers.Serializer):
    budget = serializers.IntegerField(
        min_value=1, max_value=MAX_BUDGET, required=False, help_text="In all, with the records already fetched."
    )


class SampleImport(serializers.Serializer):
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    labels = serializers.ListField(child=serializers.CharField(max_length=100), max_length=100, required=False)


class ImportedSample(serializers.Serializer):
    id = serializers.IntegerField(help_text="Of the new dataset.")


class SurveySource(serializers.Serializer):
    name = serializers.CharField()
    title = serializers.CharField()
    inputs = serializers.ListField(child=serializers.CharField())
    outputs = serializers.ListField(child=serializers.CharField())
    cells = serializers.IntegerField(help_text="Each takes one request to count.")


class SurveyItemset(serializers.Serializer):
    text = serializers.CharField()
    conditions = serializers.ListField(child=serializers.DictField())
    support = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()
    biased = serializers.BooleanField()
    truth = serializers.FloatField(allow_null=True, help_text="Known only in a rehearsal.")


class BiasedCell(serializers.Serializer):
    text = serializers.CharField()
    conditions = serializers.ListField(child=serializers.DictField())
    records = serializers.IntegerField()
    reach = serializers.IntegerField()


class SurveyFindings(serializers.Serializer):
    population = serializers.IntegerField()
    margin = serializers.FloatField(help_text="Half of the widest 95% interval of any output's value.")
    note = serializers.CharField()
    warning = serializers.CharField()
    biased_cells = BiasedCell(many=True)
    itemsets = SurveyItemset(many=True)


class SurveyOut(serializers.ModelSerializer):
    title = serializers.CharField(source="__str__")
    method = serializers.CharField()
    status = serializers.CharField(help_text="running, finished, stopped or failed")
    inputs = serializers.ListField(child=serializers.CharField())
    outputs = serializers.ListField(child=serializers.CharField())
    cells = serializers.IntegerField()
    http_requests = serializers.IntegerField(help_text="As sent, with repeats and redirects.")

    class Meta:
        model = Survey
        fields = [
            *("id", "title", "source", "dataset", "inputs", "outputs", "method", "seed", "budget", "min_support"),
            *("created", "status", "error", "cells", "fetched", "count_requests", "fetch_requests", "http_requests"),
        ]


class SurveyDetail(SurveyOut):
    trouble = serializers.SerializerMethodField()
    margins = serializers.ListField(child=serializers.ListField(child=serializers.FloatField()))
    findings = SurveyFindings(allow_null=True)

    class Meta(SurveyOut.Meta):
        fields = [*SurveyOut.Meta.fields, "trouble", "margins", "findings"]

    def get_trouble(self, survey: Survey) -> str:
        return trouble(SURVEY, survey.id) if survey.is_running else ""


def source_rows(sources: dict[str, Any]) -> list[dict[str, Any]]:
    """Describe declared sources without their addresses."""
    return [
        {
            "name": name,
            "title": source.title or name,
            "inputs": list(source.inputs),
            "outputs": source.outputs,
            "cells": source.form().size,
        }
        for name, source in sources.items()
    ]
