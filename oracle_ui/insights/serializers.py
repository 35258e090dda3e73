from rest_framework import serializers

from oracle_ui.api import Number
from oracle_ui.insights.dashboard import Dashboard
from oracle_ui.labeling.serializers import AnswerOut


class ExpertOut(serializers.Serializer):
    id = serializers.IntegerField(source="user.id")
    name = serializers.CharField(source="user")
    answers = serializers.IntegerField()
    pairs = serializers.IntegerField()
    kappa = serializers.FloatField(allow_null=True)
    weight = serializers.FloatField(allow_null=True, help_text="How far the model trusts them, from 0 to 1.")
    withdrawn = serializers.BooleanField()


class Disagreement(serializers.Serializer):
    first = AnswerOut()
    second = AnswerOut()


class AgreementOut(serializers.Serializer):
    pairs = serializers.IntegerField(help_text="Questions with two comparable answers.")
    kappa = serializers.FloatField(allow_null=True, help_text="Cohen's, with quadratic weights.")
    experts = ExpertOut(many=True)
    disagreements = Disagreement(many=True)
    contradictions = AnswerOut(many=True)


class Withdrawal(serializers.Serializer):
    withdrawn = serializers.BooleanField()


class ContrastOut(serializers.Serializer):
    column = serializers.CharField(source="column.name")
    difference = serializers.FloatField(help_text="Total variation distance, from 0 to 1.")
    groups = serializers.ListField(child=serializers.DictField())


class IntervalOut(serializers.Serializer):
    estimate = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class LabelQualityOut(serializers.Serializer):
    name = serializers.CharField(source="label")
    count = serializers.IntegerField()
    rate = serializers.FloatField(help_text="Among the labeled records.")
    checked_rate = IntervalOut(allow_null=True, help_text="Among the spot checks.")
    precision = IntervalOut(allow_null=True)
    recall = IntervalOut(allow_null=True)


class QualityOut(serializers.Serializer):
    records = serializers.IntegerField()
    checks = serializers.IntegerField()
    undetermined = serializers.IntegerField(help_text="Checks on which the model gives no label.")
    accuracy = IntervalOut(allow_null=True, help_text="With its 95% interval. Null until it is measured.")
    baseline = serializers.FloatField(allow_null=True, help_text="What always guessing the commonest label scores.")
    labels = LabelQualityOut(many=True)


class GroupQualityOut(QualityOut):
    name = serializers.CharField()


class OverallQualityOut(QualityOut):
    declined = serializers.IntegerField()
    taken_back = serializers.IntegerField(help_text="Checks that were answered, then taken back or withdrawn.")
    not_blind = serializers.IntegerField(help_text="Records drawn for someone who had been shown their label.")
    groups = GroupQualityOut(many=True, required=False, help_text="Only with `by`.")


class ByColumn(serializers.Serializer):
    by = serializers.CharField(required=False, trim_whitespace=False, help_text="The name of any column.")


class AdviceOut(serializers.Serializer):
    action = serializers.ChoiceField(["go_on", "spot_check", "stop"])
    reason = serializers.CharField()


class ConcernOut(serializers.Serializer):
    kind = serializers.CharField()
    text = serializers.CharField()
    column = serializers.CharField(source="column.name", allow_null=True)
    answer = AnswerOut(source="entry", allow_null=True)


class WeightyOut(serializers.Serializer):
    answer = AnswerOut(source="entry")
    reach = serializers.FloatField(help_text="The share of labels that would differ without it.")
    rows = serializers.ListField(child=serializers.IntegerField(), help_text="A few of its records to check.")


class DashboardOut(serializers.Serializer):
    is_current = serializers.BooleanField(help_text="False while a job brings it up to date; ask again.")
    advice = AdviceOut()
    changes = serializers.ListField(child=serializers.FloatField(), help_text="The share of labels, by answer.")
    confidences = serializers.ListField(child=serializers.IntegerField(), help_text="Records, by twentieths.")
    columns = serializers.SerializerMethodField(help_text="Each one's share of the influence.")
    concerns = ConcernOut(many=True)
    weighty = WeightyOut(many=True)

    def get_columns(self, dashboard: Dashboard) -> dict[str, float]:
        return {column.name: share for column, share in dashboard.columns}


class PushOut(serializers.Serializer):
    answer = AnswerOut(source="entry")
    points = serializers.FloatField(help_text="The label's probability, less what it would be without this answer.")
    covers = serializers.BooleanField()


class EffectOut(serializers.Serializer):
    column = serializers.CharField(source="column.name")
    cell = serializers.CharField()
    log_odds = serializers.FloatField(help_text="For the label, against a typical cell.")


class WhyOut(serializers.Serializer):
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    summary = serializers.CharField()
    against_every_rule = serializers.BooleanField()
    pushes_for = PushOut(many=True)
    pushes_against = PushOut(many=True)
    effects = EffectOut(many=True)


class LabelDecision(serializers.Serializer):
    name = serializers.CharField()
    known_rate = Number(0.0001, 0.9999, required=False, allow_null=True, help_text="Its share of all records.")
    miss_cost = Number(0.001, 1000, required=False, help_text="How many times worse a miss is than a false alarm.")


class Decisions(serializers.Serializer):
    labels = LabelDecision(many=True, required=False)
    confidence_floor = Number(0, 1, required=False)


class MergePreviewOut(serializers.Serializer):
    answers = serializers.IntegerField(help_text="How many count now.")
    set_aside = AnswerOut(many=True, help_text="Those that would no longer count.")
    drops_known_rate = serializers.BooleanField(help_text="Only one of the two has a rate, so their sum is unknown.")


class MergeChoice(serializers.Serializer):
    into = serializers.IntegerField(help_text="The id of the label that remains.")


class ShiftOut(serializers.Serializer):
    label = serializers.CharField(allow_null=True, help_text="Null for undetermined.")  # type: ignore[assignment]
    now = serializers.IntegerField()
    then = serializers.IntegerField()
    note = serializers.CharField(help_text="Why its known rate isn't met, or its cost has no effect.")
