import json
from dataclasses import fields
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from learners.rules import Rule
from oracle_ui.api import Number
from oracle_ui.labeling.serializers import RuleField, RuleInput
from oracle_ui.records.models import Source
from oracle_ui.records.selection import View

PAGE_SIZE = 50


@extend_schema_field(str)
class RuleAsJson(RuleField):
    def to_internal_value(self, data: Any) -> Rule:
        try:
            return super().to_internal_value(json.loads(data))
        except (ValueError, RecursionError) as error:
            raise serializers.ValidationError("Give a JSON list of conditions.") from error


class ViewInput(serializers.Serializer):
    label = serializers.CharField(required=False, allow_blank=True)  # type: ignore[assignment]
    undetermined = serializers.BooleanField(required=False, help_text="Only records without a label.")
    q = serializers.CharField(required=False, allow_blank=True, help_text="A rule in words.")
    conditions = RuleAsJson(required=False, help_text="A JSON list of conditions.")
    subset = serializers.CharField(required=False, max_length=100, help_text="As a mining result gives it.")
    source = serializers.ChoiceField(Source.labels[1:], required=False)  # type: ignore[assignment]
    min_confidence = Number(0, 1, required=False)
    max_confidence = Number(0, 1, required=False)
    sort = serializers.CharField(
        required=False,
        trim_whitespace=False,
        help_text="row, confidence or column:NAME; a leading - descends. Without it, a subset keeps its ranking.",
    )


def view_of(data: dict[str, Any]) -> View:
    return View(**{field.name: data[field.name] for field in fields(View) if field.name in data})


class PageInput(ViewInput):
    after = serializers.IntegerField(min_value=0, required=False, help_text="Start after this row.")
    before = serializers.IntegerField(min_value=0, required=False, help_text="End before this row.")
    at = serializers.IntegerField(
        min_value=0, max_value=2**31, required=False, help_text="Where that row stood in the order, as `next` gives it."
    )
    page_size = serializers.IntegerField(min_value=1, max_value=1000, default=PAGE_SIZE)


class ExportInput(ViewInput):
    bom = serializers.BooleanField(default=False, help_text="Start a CSV with the mark by which Excel knows UTF-8.")


class RecordsToErase(RuleInput):
    expected = serializers.IntegerField(help_text="How many records the rule covers. Any other number erases none.")


class ErasureOut(serializers.Serializer):
    id = serializers.IntegerField()
    records = serializers.IntegerField()
    user = serializers.CharField()
    created = serializers.DateTimeField()
    finished = serializers.DateTimeField(allow_null=True, help_text="When the database's files held them no more.")
    detail = serializers.CharField()


class RecordOut(serializers.Serializer):
    row = serializers.IntegerField()
    cells = serializers.DictField(child=serializers.CharField(), help_text="By column, as they were typed.")
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    source = serializers.ChoiceField(Source.labels[1:], allow_null=True)  # type: ignore[assignment]
    confidence = serializers.FloatField(allow_null=True)


class RecordPage(serializers.Serializer):
    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    label_counts = serializers.DictField(child=serializers.IntegerField(), help_text="Under the other filters.")
    results = RecordOut(many=True)


class DatasetOut(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    description = serializers.CharField()
    role = serializers.CharField(help_text="The caller's.")
    status = serializers.ChoiceField(["importing", "ready", "failed"])
    error = serializers.CharField(allow_null=True, help_text="Why the latest file was refused.")
    notes = serializers.ListField(child=serializers.CharField(), help_text="What reading it left out or renamed.")
    appending = serializers.BooleanField()
    erasing = serializers.BooleanField(help_text="Whether the database's files may still hold erased records.")
    rows = serializers.IntegerField()
    label_counts = serializers.DictField(child=serializers.IntegerField())
    labels_current = serializers.BooleanField(help_text="Whether the label index reflects every answer.")
    settings = serializers.DictField()


class Effect(serializers.Serializer):
    changed = serializers.IntegerField(help_text="Records whose label changed.")
    answers = serializers.IntegerField(help_text="How many changes were folded into that pass.")
    text = serializers.CharField()
