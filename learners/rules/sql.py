"""Rules as standard SQL, for a table whose numbers and dates are stored as such."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from learners.rules.conditions import Condition, Contains, Missing, Range, Value, Values
from learners.rules.rule import Rule

OPERATORS = {"gte": ">=", "gt": ">", "lte": "<=", "lt": "<"}


@dataclass(frozen=True)
class Storage:
    """How a column's cells differ from its values."""

    missing_codes: Sequence[Value] = ()
    spellings: Mapping[Value, Sequence[str]] = field(default_factory=dict)


def case_expression(
    lines: Sequence[tuple[Rule, str | None]], otherwise: str | None, storage: Mapping[str, Storage]
) -> str:
    whens = [f"  WHEN {predicate(rule, storage)} THEN {literal(label)}\n" for rule, label in lines]
    return f"CASE\n{''.join(whens)}  ELSE {literal(otherwise)}\nEND" if lines else literal(otherwise)


def predicate(rule: Rule, storage: Mapping[str, Storage]) -> str:
    return " AND ".join(_test(one, storage.get(one.column, Storage())) for one in rule.conditions) or "1 = 1"


def literal(value: Value | None) -> str:
    if isinstance(value, str):
        return _quoted(value, "'")
    return "NULL" if value is None else str(value).removesuffix(".0")


def _test(condition: Condition, storage: Storage) -> str:
    cell = _quoted(condition.column, '"')
    for code in storage.missing_codes:
        cell = f"NULLIF({cell}, {literal(code)})"
    match condition:
        case Range():
            return " AND ".join(f"{cell} {OPERATORS[key]} {literal(bound)}" for key, bound in condition.bounds.items())
        case Values(_, values, negated):
            spellings = [literal(text) for value in values for text in storage.spellings.get(value, [str(value)])]
            return f"CAST({cell} AS VARCHAR) {'NOT ' * negated}IN ({', '.join(spellings)})"
        case Contains(_, keyword):
            return f"REPLACE(LOWER({cell}), {literal(keyword.lower())}, '') <> LOWER({cell})"
        case Missing():
            return f"{cell} IS NULL"


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, 2 * mark) + mark
