from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from oracle_ui.groups import history
from oracle_ui.groups.grouping import Groups
from oracle_ui.groups.marks import Search
from oracle_ui.groups.models import MAX_GROUPS
from oracle_ui.labeling.serializers import Keyed, RuleField, ShareField, StoredOut

LAST_ROW = 2**31 - 1


class GroupCount(serializers.Serializer):
    count = serializers.IntegerField(min_value=2, max_value=MAX_GROUPS, allow_null=True, help_text="Null: suggested.")


class Naming(serializers.Serializer):
    label = serializers.CharField(max_length=100, help_text="A new name becomes a label.")  # type: ignore[assignment]
    share = ShareField(help_text="Of the records that fit the group's description.")
    guess = serializers.BooleanField(default=False)
    conditions = RuleField(required=False, help_text="The description as it was seen, in case the groups have shifted.")
    typical = serializers.IntegerField(
        min_value=0, max_value=LAST_ROW, required=False, help_text="The first typical row as it was seen."
    )


class Sameness(serializers.Serializer):
    same = serializers.BooleanField()

    def to_internal_value(self, data: Any) -> Any:
        # A form that leaves a boolean out would otherwise say no.
        if hasattr(data, "getlist") and "same" not in data:
            raise serializers.ValidationError({"same": ["This field is required."]})
        return super().to_internal_value(data)


class NewPairAnswer(Sameness, Keyed):
    pass


class PairStatement(Sameness):
    rows = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=LAST_ROW), min_length=2, max_length=2
    )


class MarkInput(serializers.Serializer):
    row = serializers.IntegerField(min_value=0, max_value=LAST_ROW)
    interesting = serializers.BooleanField(allow_null=True, help_text="Null removes the mark.")


class PairCellsOut(serializers.Serializer):
    column = serializers.CharField(source="column.name")
    first = serializers.CharField()
    second = serializers.CharField()
    differs = serializers.BooleanField()


class PairQuestionOut(serializers.Serializer):
    id = serializers.IntegerField()
    turn = serializers.IntegerField()
    rows = serializers.ListField(child=serializers.IntegerField())
    cells = PairCellsOut(many=True)


class PairAnswerOut(serializers.Serializer):
    id = serializers.IntegerField(source="answer.id")
    rows = serializers.ListField(child=serializers.IntegerField(), source="answer.rows")
    same = serializers.BooleanField(source="answer.same")
    expert = serializers.CharField()
    created = serializers.DateTimeField(source="answer.created")
    withdrawn = serializers.BooleanField(source="is_withdrawn")


class StoredPairOut(StoredOut):
    answer = PairAnswerOut()


class PairUndoneOut(serializers.Serializer):
    detail = serializers.CharField(help_text="What was undone and what holds now, in words.")
    undone = PairAnswerOut(allow_null=True, help_text="Null for a skip.")
    standing = PairAnswerOut(allow_null=True, help_text="The answer that holds in its place.")


class PairContradictionOut(serializers.Serializer):
    left_out = PairAnswerOut()
    against = PairAnswerOut(many=True)


class ResultOut(serializers.Serializer):
    status = serializers.CharField(source="freshness.status", help_text="ready, working or failed.")
    progress = serializers.FloatField(source="freshness.progress")
    detail = serializers.CharField(source="freshness.trouble", help_text="What is wrong, if anything.")


class ClusterOut(serializers.Serializer):
    number = serializers.IntegerField()
    size = serializers.IntegerField()
    text = serializers.CharField()
    conditions = RuleField(source="rule")
    precision = serializers.FloatField(help_text="The share of the rule's records that are in the group.")
    coverage = serializers.FloatField(help_text="The share of the group's records that meet the rule.")
    typical = serializers.ListField(child=serializers.IntegerField())
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]


class GroupsOut(ResultOut):
    count = serializers.IntegerField(source="stored.chosen_count", allow_null=True)
    suggested_count = serializers.IntegerField(source="stored.suggested_count", allow_null=True)
    groups = ClusterOut(many=True, source="clusters")
    points = serializers.ListField(child=serializers.ListField(), help_text="The map: row, group, x, y.")
    contradictions = serializers.SerializerMethodField()

    @extend_schema_field(PairContradictionOut(many=True))
    def get_contradictions(self, groups: Groups) -> Any:
        return PairContradictionOut(history.contradictions(groups.member, groups.stored), many=True).data


class RankedOut(serializers.Serializer):
    row = serializers.IntegerField()
    score = serializers.FloatField()


class SearchOut(ResultOut):
    marks = MarkInput(many=True)
    results = serializers.SerializerMethodField()
    subset = serializers.CharField(allow_null=True, help_text="For `records/?subset=` and exports.")

    @extend_schema_field(RankedOut(many=True))
    def get_results(self, search: Search) -> list[dict[str, float]]:
        return [{"row": row, "score": score} for row, score in search.best]
