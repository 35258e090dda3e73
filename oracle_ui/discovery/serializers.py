from typing import Any

from rest_framework import serializers

from mining.patterns import PatternError
from mining.patterns.report import MAX_CLUSTERS
from mining.patterns.strands import MAX_LENGTH, MAX_PATTERNS
from oracle_ui.api import Number
from oracle_ui.discovery.sequences import search_of
from oracle_ui.labeling.serializers import RuleField

MOST_LINKS = 10
MOST_COUNT_COLUMNS = 50
LARGEST_ID = 2**31 - 1


class PeculiarSettings(serializers.Serializer):
    entity = serializers.CharField(
        default="", allow_blank=True, help_text="The column that groups records. By default, an id that repeats."
    )
    top = serializers.IntegerField(min_value=1, max_value=500, default=50)


class RuleSettings(serializers.Serializer):
    support = Number(0.0001, 1, default=0.02, help_text="The least share of records in which a common rule holds.")
    confidence = Number(0.5, 1, default=0.7)
    top = serializers.IntegerField(min_value=1, max_value=200, default=30, help_text="Rules of each kind.")


class TableLink(serializers.Serializer):
    dataset = serializers.IntegerField(min_value=1, max_value=LARGEST_ID)
    key = serializers.CharField()
    other = serializers.IntegerField(min_value=1, max_value=LARGEST_ID)
    other_key = serializers.CharField()


class LinkedSettings(serializers.Serializer):
    links = serializers.ListField(child=TableLink(), min_length=1, max_length=MOST_LINKS)


class CountColumnSettings(serializers.Serializer):
    column = serializers.CharField()
    patterns = serializers.ListField(
        child=serializers.CharField(max_length=MAX_LENGTH), min_length=1, max_length=MOST_COUNT_COLUMNS
    )
    iupac = serializers.BooleanField(default=False, help_text="Read patterns as DNA with IUPAC codes.")
    both_strands = serializers.BooleanField(default=False, help_text="Also count the reverse complement.")

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        try:
            return data | {"patterns": list(search_of(data).patterns)}
        except PatternError as refusal:
            raise serializers.ValidationError(str(refusal)) from None


class PatternSettings(CountColumnSettings):
    patterns = serializers.ListField(
        child=serializers.CharField(max_length=MAX_LENGTH), min_length=1, max_length=MAX_PATTERNS
    )
    min_count = serializers.IntegerField(min_value=1, max_value=LARGEST_ID, default=None, allow_null=True)
    min_coverage = Number(0, 1, default=None, allow_null=True, help_text="A share of the text.")
    clusters = serializers.IntegerField(min_value=0, max_value=MAX_CLUSTERS, default=0)


class AnalysisOut(serializers.Serializer):
    status = serializers.CharField(help_text="idle, working, ready or failed.")
    id = serializers.IntegerField(allow_null=True)
    progress = serializers.FloatField()
    error = serializers.CharField(help_text="Why it failed, or what holds it up.")
    outdated = serializers.BooleanField(help_text="The records, columns or labels have changed since.")
    settings = serializers.DictField(allow_null=True)
    result = serializers.DictField(allow_null=True)


class QuestionWish(serializers.Serializer):
    conditions = RuleField(required=False)
    row = serializers.IntegerField(min_value=0, max_value=LARGEST_ID, required=False)
    label = serializers.CharField(default="", allow_blank=True)  # type: ignore[assignment]

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if ("conditions" in data) == ("row" in data):
            raise serializers.ValidationError("Give either conditions or a row.")
        return data


class RequestedQuestion(serializers.Serializer):
    id = serializers.IntegerField()
    label = serializers.CharField()  # type: ignore[assignment]
    matches = serializers.IntegerField()
