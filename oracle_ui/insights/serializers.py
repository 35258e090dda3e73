from rest_framework import serializers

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
