from typing import Any

from rest_framework import serializers

import learners
from learners.tables import Kind
from oracle_ui.api import Number
from oracle_ui.datasets.models import Column, Label, Membership, Role, Use
from oracle_ui.known_input import check_objects


class NewLabel(serializers.Serializer):
    name = serializers.CharField(max_length=100)
    definition = serializers.CharField(max_length=2000, allow_blank=True, required=False)


class LabelChange(NewLabel):
    is_catch_all = serializers.BooleanField(required=False, help_text="One label can take what no answer reaches.")


class LabelMerge(serializers.Serializer):
    into = serializers.CharField(help_text="The name of the label that remains.")


class ColumnChange(serializers.Serializer):
    name = serializers.CharField(trim_whitespace=False, help_text="The column's header in the file.")
    kind = serializers.ChoiceField([kind.value for kind in Kind], required=False)
    use = serializers.ChoiceField(Use.values, required=False)
    title = serializers.CharField(max_length=200, allow_blank=True, required=False)
    unit = serializers.CharField(max_length=40, allow_blank=True, required=False)
    values = serializers.ListField(
        child=serializers.CharField(), required=False, help_text='In their order, each "value" or "value = name".'
    )
    value_names = serializers.DictField(child=serializers.CharField(), required=False, help_text="All, by value.")
    missing_codes = serializers.ListField(child=serializers.CharField(), max_length=100, required=False)
    add_missing_codes = serializers.ListField(
        child=serializers.CharField(), max_length=100, required=False, help_text="Beside those that it has."
    )
    reading = serializers.CharField(
        allow_blank=True, required=False, help_text="Settles an ambiguous column, or corrects it."
    )


class NewFile(serializers.Serializer):
    file = serializers.FileField()
    sheet = serializers.CharField(required=False, allow_blank=True, help_text="Of a workbook.")


class NewUpload(NewFile):
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)


def first_labels(labels: list[dict[str, str]], fields: dict[str, Any]) -> list[dict[str, str]]:
    """Refuse too few labels, unless `labels_later` says that it is meant. That field is taken out."""
    if not fields.pop("labels_later", False) and len(labels) < 2:
        raise serializers.ValidationError("Name at least two labels, such as “osteoarthritis” and “other”.")
    return labels


class NewDataset(NewUpload):
    labels = serializers.ListField(child=serializers.CharField(max_length=100), required=False)
    labels_later = serializers.BooleanField(default=False, help_text="Start without labels, and find groups first.")
    description = serializers.CharField(max_length=2000, required=False)
    columns = serializers.JSONField(required=False, binary=True, help_text="A JSON list of changes to columns.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs["labels"] = first_labels([{"name": name} for name in attrs.get("labels", [])], attrs)
        return attrs

    def validate_columns(self, changes: Any) -> list[dict[str, Any]]:
        check_objects(changes, ColumnChange)
        checker = ColumnChange(data=changes, many=True)
        checker.is_valid(raise_exception=True)
        return list(checker.validated_data)


class Prose(serializers.CharField):
    """Browsers send a line break as two characters, which would pass for a change and count twice to the limit."""

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(data).replace("\r\n", "\n")


class Settings(serializers.Serializer):
    name = serializers.CharField(max_length=200, required=False)
    description = Prose(max_length=2000, allow_blank=True, required=False)
    credit = Prose(max_length=2000, allow_blank=True, required=False)
    strategy = serializers.CharField(required=False)
    second_opinion_rate = Number(0, 1, required=False)
    check_rate = Number(0, 1, required=False)

    def to_internal_value(self, data: Any) -> Any:
        # A dataset that is sent back as it was read has most of these under `settings`.
        if isinstance(data, dict) and isinstance(data.get("settings"), dict):
            data = data["settings"] | data
        return super().to_internal_value(data)

    def validate_strategy(self, name: str) -> str:
        if name not in learners.STRATEGIES:
            raise serializers.ValidationError(f"Choose one of {', '.join(learners.STRATEGIES)}.")
        return name


class RoleChoice(serializers.Serializer):
    role = serializers.ChoiceField(Role.values)


class InvitationLink(serializers.Serializer):
    url = serializers.URLField()


class LabelOut(serializers.ModelSerializer):
    class Meta:
        model = Label
        fields = ["id", "name", "definition", "is_catch_all", "known_rate", "miss_cost"]


class ColumnOut(serializers.ModelSerializer):
    kind = serializers.CharField()
    values = serializers.ListField(source="format.levels", child=serializers.CharField())
    missing_codes = serializers.ListField(source="format.missing_codes", child=serializers.CharField())
    suspect_codes = serializers.ListField(source="format.suspect_codes", child=serializers.CharField())

    class Meta:
        model = Column
        fields = [
            *("name", "title", "unit", "kind", "use"),
            *("values", "value_names", "missing_codes", "suspect_codes", "profile"),
        ]


class MemberOut(serializers.ModelSerializer):
    user = serializers.CharField()

    class Meta:
        model = Membership
        fields = ["id", "user", "role"]
