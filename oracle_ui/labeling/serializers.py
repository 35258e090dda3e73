from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

import learners
from learners.rules import Rule, RuleError, question_text
from oracle_ui.labeling.answering import Verdict
from oracle_ui.labeling.groups import Group
from oracle_ui.labeling.models import Question

CONDITIONS = {"type": "array", "items": {"type": "object", "required": ["column"], "additionalProperties": {}}}


@extend_schema_field({"oneOf": [{"type": "string", "enum": list(learners.SHARES)}, {"type": "number"}]})
class ShareField(serializers.Field):
    def to_internal_value(self, data: Any) -> str | float:
        try:
            return learners.Answer("", data).share
        except (ValueError, OverflowError) as error:
            raise serializers.ValidationError(str(error)) from error

    def to_representation(self, value: str | float) -> str | float:
        return value


@extend_schema_field(CONDITIONS)
class RuleField(serializers.Field):
    def to_internal_value(self, data: Any) -> Rule:
        if not isinstance(data, list):
            raise serializers.ValidationError("Give a list of conditions.")
        try:
            return Rule.from_dicts(data)
        except RuleError as error:
            raise serializers.ValidationError(str(error)) from error

    def to_representation(self, value: Rule | list[dict[str, Any]]) -> list[dict[str, Any]]:
        return value.to_dicts() if isinstance(value, Rule) else value


class Keyed(serializers.Serializer):
    key = serializers.UUIDField(required=False, help_text="Sending the same key again stores nothing.")


class NewAnswer(Keyed):
    label = serializers.CharField(required=False, help_text="Its name. Give this or `label_id`.")  # type: ignore[assignment]
    label_id = serializers.IntegerField(min_value=1, max_value=2**53, required=False, help_text="From `labels/`.")
    share = ShareField(required=False, allow_null=True, help_text="Not needed for one record.")
    guess = serializers.BooleanField(default=False, help_text="A guess counts for less.")
    conditions = RuleField(required=False, help_text="Sharper conditions to answer in place of the question's.")
    seen_revision = serializers.IntegerField(
        min_value=0, required=False, help_text="Sent by the pages, so that a merge since they were drawn is known."
    )


def verdict_of(data: dict[str, Any]) -> Verdict:
    if "label_id" in data and data.get("label"):
        raise serializers.ValidationError({"label": ["Give `label` or `label_id`, not both."]})
    label = data.get("label_id") or data.get("label")
    if not label:
        raise serializers.ValidationError({"label": ["This field is required."]})
    return Verdict(label, data.get("share"), data["guess"], data.get("seen_revision"))


class RuleInput(serializers.Serializer):
    text = serializers.CharField(required=False, help_text="A rule in words.")
    conditions = RuleField(required=False)

    subjects: tuple[str, ...] = ("text", "conditions")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if sum(subject in attrs for subject in self.subjects) != 1:
            raise serializers.ValidationError(f"Give exactly one of {', '.join(self.subjects)}.")
        return attrs


class Statement(RuleInput, NewAnswer):
    label = serializers.CharField(required=False, help_text="May be left out if `text` ends in one.")
    row = serializers.IntegerField(min_value=0, max_value=2**31 - 1, required=False)

    subjects = ("text", "conditions", "row")


class Wish(serializers.Serializer):
    kind = serializers.ChoiceField(["question", "spot_check"], default="question")


class Turn(serializers.Serializer):
    turn = serializers.IntegerField(
        min_value=0, required=False, help_text="The question's, as it was seen. It rises with each undo."
    )


class Skip(Turn):
    reason = serializers.CharField(max_length=500, allow_blank=True, required=False)
    column = serializers.CharField(
        allow_blank=True, trim_whitespace=False, required=False, help_text="One that the caller can't judge."
    )


class QuestionOut(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.SerializerMethodField()
    label = serializers.SerializerMethodField(help_text="The proposed one. A spot check has none.")  # type: ignore[assignment]
    turn = serializers.IntegerField()
    conditions = RuleField()
    row = serializers.IntegerField(allow_null=True)
    matches = serializers.IntegerField()
    cells = serializers.DictField(child=serializers.CharField(), allow_null=True, help_text="Of a specific question.")

    def get_text(self, question: Question) -> str:
        return question_text(question.text, self.get_label(question) or "which label")

    def get_label(self, question: Question) -> str | None:
        return None if question.is_check else question.label.name


class AnswerOut(serializers.Serializer):
    id = serializers.IntegerField(source="answer.id")
    text = serializers.CharField()
    conditions = RuleField()
    row = serializers.IntegerField(source="answer.row", allow_null=True)
    matches = serializers.IntegerField(source="answer.matches")
    label = serializers.CharField(help_text="As it was answered.")  # type: ignore[assignment]
    answered_as = serializers.CharField(source="answer.label_name", help_text="The label's name at the time.")
    counts_as = serializers.CharField(help_text="The same label, or the one that it has been merged into.")
    share = ShareField(source="answer.share")
    guess = serializers.BooleanField(source="answer.is_guess")
    spot_check = serializers.BooleanField(source="answer.is_check")
    expert = serializers.CharField(source="answer.expert")
    created = serializers.DateTimeField(source="answer.created")
    set_aside = serializers.CharField(help_text="Why the answer doesn't count. Empty if it does.")


class StepOut(serializers.Serializer):
    detail = serializers.CharField(help_text="What happened, in words.")
    undo = serializers.CharField(help_text="A POST to this address undoes this very step.")


class StoredOut(StepOut):
    counts = serializers.BooleanField(help_text="False if the answer is set aside, or no longer stands.")


class StoredAnswerOut(AnswerOut, StoredOut):
    pass


class UndoneOut(serializers.Serializer):
    detail = serializers.CharField(help_text="What was undone and what holds now, in words.")
    undone = AnswerOut(allow_null=True, help_text="Null for a skip.")
    standing = AnswerOut(allow_null=True, help_text="The answer that holds in its place.")


class GroupOut(serializers.Serializer):
    text = serializers.CharField()
    conditions = RuleField(source="rule")
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    matches = serializers.IntegerField()
    corrections = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))
    dont_care = serializers.ListField(child=serializers.CharField())
    examples = serializers.SerializerMethodField()

    def get_examples(self, group: Group) -> list[dict[str, str]]:
        return [{column.name: cell for column, cell in cells} for cells in group.examples]
