from rest_framework import serializers

from learners.rules.sql import DIALECTS
from oracle_ui.api import Detail
from oracle_ui.labeling.serializers import AnswerOut

MOST_PREDICTED = 10_000


class NewRelease(serializers.Serializer):
    name = serializers.CharField(max_length=100)


class ReleaseOut(NewRelease):
    id = serializers.IntegerField()
    created = serializers.DateTimeField()
    created_by = serializers.CharField()
    report = serializers.DictField()


class CompareInput(serializers.Serializer):
    to = serializers.IntegerField(min_value=0, required=False, help_text="Another release; else today's labels.")
    after = serializers.IntegerField(min_value=-1, max_value=2**31, default=-1, help_text="List from this row on.")


class ChangeOut(serializers.Serializer):
    before = serializers.CharField(allow_null=True)
    after = serializers.CharField(allow_null=True)
    count = serializers.IntegerField()


class RecordChangeOut(serializers.Serializer):
    row = serializers.IntegerField()
    before = serializers.CharField(allow_null=True)
    after = serializers.CharField(allow_null=True)


class ComparisonOut(serializers.Serializer):
    compared = serializers.IntegerField()
    differing = serializers.IntegerField()
    only_in_one = serializers.IntegerField(help_text="Records added in between.")
    changes = ChangeOut(many=True)
    records = RecordChangeOut(many=True)
    next_after = serializers.IntegerField(allow_null=True, help_text="The `after` of the next page.")


class CaseInput(serializers.Serializer):
    dialect = serializers.ChoiceField(list(DIALECTS), default="standard", help_text="MySQL misreads standard SQL.")


class CasePageInput(serializers.Serializer):
    dialect = serializers.ChoiceField(list(DIALECTS), required=False)
    revision = serializers.IntegerField(min_value=0, required=False, help_text="The dataset's, when the page opened.")


class LabelFitOut(serializers.Serializer):
    label = serializers.CharField(allow_null=True, help_text="Null for undetermined.")  # type: ignore[assignment]
    records = serializers.IntegerField(help_text="To how many the model gives it.")
    given = serializers.IntegerField(help_text="To how many the SQL gives it.")
    recall = serializers.FloatField(allow_null=True, help_text="Against the model.")
    precision = serializers.FloatField(allow_null=True, help_text="Against the model.")
    measured_on = serializers.IntegerField(help_text="How many of its records.")
    held_out = serializers.BooleanField(source="is_held_out", help_text="Whether the SQL was fitted without those.")


class CaseRefused(Detail):
    labels = LabelFitOut(many=True, required=False)


class CaseOut(serializers.Serializer):
    sql = serializers.CharField()
    dialect = serializers.CharField()
    labels = LabelFitOut(many=True)
    rules = serializers.IntegerField()
    agreement = serializers.FloatField(help_text="The share of records that it labels as the model does.")
    records = serializers.IntegerField()


class Unlabeled(serializers.Serializer):
    records = serializers.ListField(
        child=serializers.DictField(), min_length=1, max_length=MOST_PREDICTED, help_text="Cells by column name."
    )


class Prediction(serializers.Serializer):
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    confidence = serializers.FloatField(allow_null=True)


class EventOut(serializers.Serializer):
    created = serializers.DateTimeField(source="event.created")
    user = serializers.CharField(source="event.user")
    action = serializers.CharField(source="event.action")
    detail = serializers.CharField()
    conditions = serializers.ListField(
        source="event.conditions", child=serializers.DictField(), help_text="Of an export's filter."
    )
    answer = AnswerOut(source="entry", allow_null=True)
