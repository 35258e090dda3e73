"""The inputs with which an expert sharpens a rule. static/js/sharpen.js reads them back as conditions."""

from dataclasses import dataclass, field

from learners.rules import Condition, Contains, Range, Rule, Values, describe
from learners.tables import Kind
from oracle_ui.datasets.models import Column

MOST_CHOICES = 200
INPUTS = {Kind.NUMBER: "range", Kind.DATE: "range", Kind.CATEGORY: "values", Kind.ORDERED: "values"}
SPELLED_BY: dict[str, type] = {"range": Range, "values": Values, "keyword": Contains}


@dataclass(frozen=True)
class Editor:
    column: Column
    inputs: str  # range, values, keyword, or none for a condition that can only be dropped
    given: dict[str, object] = field(default_factory=dict)  # the condition that it starts from
    choices: list[tuple[str, str, bool]] = field(default_factory=list)  # value, name, whether ticked
    bounds: list[tuple[str, str]] = field(default_factory=list)  # low then high: comparison, value
    words: str = ""


def editor_for(column: Column, condition: Condition | None = None) -> Editor:
    given = condition.to_dict() if condition else {}
    inputs = INPUTS.get(column.kind, "keyword")
    if condition and not isinstance(condition, SPELLED_BY[inputs]):
        return Editor(column, "none", given, words=describe(Rule((condition,)), {column.name: column.term}))
    if inputs == "values":
        return Editor(column, inputs, given, choices=_choices(column, condition))
    bounds = condition.bounds if isinstance(condition, Range) else {}
    sides = [strict if strict in bounds else f"{strict}e" for strict in ("gt", "lt")]
    return Editor(column, inputs, given, bounds=[(side, str(bounds.get(side, ""))) for side in sides])


def _choices(column: Column, condition: Condition | None) -> list[tuple[str, str, bool]]:
    term, counts = column.term, column.profile["values"]
    named, negated = (set(condition.values), condition.negated) if isinstance(condition, Values) else (set(), False)
    shown = named | set(sorted(term.values, key=lambda value: -counts.get(value, 0))[:MOST_CHOICES])
    return [(str(value), term.name_of(value), (value in named) != negated) for value in term.values if value in shown]
