"""Holding a rule from outside against a table's vocabulary."""

import re
from contextlib import suppress
from datetime import date
from typing import Any

from learners.rules.conditions import (
    COMPARISONS,
    Bound,
    Condition,
    Contains,
    Missing,
    Range,
    RuleError,
    Value,
    Values,
    condition_from_dict,
)
from learners.rules.lexicon import Lexicon, lexicon_of
from learners.rules.rule import Rule
from learners.rules.vocabulary import Term, Vocabulary
from learners.tables import Kind

MAX_CONDITIONS = 20
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def check(rule: Rule, vocabulary: Vocabulary) -> Rule:
    """Return `rule` with its values as the columns spell them, or raise `RuleError` if it doesn't suit the table."""
    if len(rule.conditions) > MAX_CONDITIONS:
        raise RuleError(f"A rule can have at most {MAX_CONDITIONS} conditions; this one has {len(rule.conditions)}.")
    lexicon = lexicon_of(vocabulary)
    checked = Rule(tuple(dict.fromkeys(_checked(condition, lexicon) for condition in rule.conditions)))
    for column in dict.fromkeys(condition.column for condition in checked.conditions):
        _refuse_contradiction([c for c in checked.conditions if c.column == column], vocabulary[column])
    return checked


def refuse_unstorable(text: str) -> None:
    if UNSTORABLE.search(text):
        raise RuleError("A rule can't hold NUL or broken characters.")


def _checked(condition: Condition, lexicon: Lexicon) -> Condition:
    column = condition.column
    refuse_unstorable(str(column))
    if column not in lexicon.terms:
        suggestions = [str(name.meaning) for name in lexicon.columns.nearest(str(column)[:200])]
        raise RuleError(f"There is no column “{str(column)[:200]}”.", suggestions)
    term = lexicon.terms[column]
    condition_from_dict(condition.to_dict() | {"column": term.title})  # a rule built in Python hasn't been through it
    match condition:
        case Range() if term.kind in (Kind.NUMBER, Kind.DATE):
            read = _number if term.kind == Kind.NUMBER else _day
            return Range(column, **{key: read(bound, term) for key, bound in condition.bounds.items()})
        case Range():
            raise RuleError(f"{term.title} holds neither numbers nor dates, so it takes no bounds.")
        case Values() if term.kind == Kind.DATE:
            raise RuleError(f"{term.title} holds dates, so it takes bounds, not a list of values.")
        case Values(_, values, negated):
            own = dict.fromkeys(_value(value, column, lexicon) for value in values)
            return Values(column, tuple(v for v in term.values if v in own) if term.is_listed else tuple(own), negated)
        case Contains() if term.kind in (Kind.NUMBER, Kind.DATE):
            raise RuleError(f"{term.title} doesn't hold text, so “contains” doesn't apply.")
        case Contains(_, keyword):
            refuse_unstorable(keyword)
    return condition


def _number(bound: Value, term: Term) -> int | float:
    if isinstance(bound, bool | str):
        raise RuleError(f"{term.title} holds numbers, and {bound!r:.40} isn't one.")
    return bound if abs(bound) < 2**63 else float(bound)  # arrays hold no larger integer


def _day(bound: Bound, term: Term) -> str:
    if isinstance(bound, str) and re.fullmatch(r"\d{4}-\d\d-\d\d([T ]00:00(:00)?)?", bound):
        with suppress(ValueError):
            return date.fromisoformat(bound[:10]).isoformat()
    raise RuleError(f"{term.title} holds dates such as 2024-03-01, and {bound!r:.40} isn't one.")


def _value(value: Value, column: str, lexicon: Lexicon) -> Value:
    term, text = lexicon.terms[column], str(value)
    refuse_unstorable(text)
    if term.kind == Kind.NUMBER:
        return _number(value, term)
    if not term.is_listed:
        return text
    found = lexicon.find_value(column, text, quoted=True)
    if not found and isinstance(value, float) and value.is_integer():
        found = lexicon.find_value(column, str(int(value)), quoted=True)
    if len(found) != 1:
        raise RuleError(f"“{text[:200]}” isn't a value of {term.title}.", lexicon.suggest_values(column, text[:200]))
    return found[0].meaning


def _refuse_contradiction(conditions: list[Condition], term: Term) -> None:
    """Refuse conditions on one column that no cell could ever meet."""
    if len(conditions) > 1 and any(isinstance(condition, Missing) for condition in conditions):
        raise RuleError(f"{term.title} can't be missing and have a value at once.")
    bounds: list[tuple[str, Any]] = [item for c in conditions if isinstance(c, Range) for item in c.bounds.items()]
    for low_key, low in (item for item in bounds if item[0] in ("gte", "gt")):
        for high_key, high in (item for item in bounds if item[0] in ("lte", "lt")):
            strict = (low_key == "gt") + (high_key == "lt")
            if term.kind == Kind.DATE:
                empty = (date.fromisoformat(high) - date.fromisoformat(low)).days < strict
            else:
                empty = low > high or (low == high and strict > 0)
            if empty:
                raise RuleError(
                    f"Nothing lies between the lower bound {low} and the upper bound {high} of {term.title}."
                )
    lists = [condition for condition in conditions if isinstance(condition, Values)]
    if wanted := [set(condition.values) for condition in lists if not condition.negated]:
        left = set.intersection(*wanted).difference(*(condition.values for condition in lists if condition.negated))
        if not any(all(COMPARISONS[key](value, bound) for key, bound in bounds) for value in left):
            raise RuleError(f"The conditions on {term.title} contradict each other. To allow either value, use “or”.")
