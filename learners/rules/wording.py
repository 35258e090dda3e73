"""Rules as plain sentences: "Records aged 50–65 with moderate or severe knee pain where sex is F"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learners.rules.conditions import Bound, Condition, Contains, Missing, Range, Values
from learners.rules.rule import Rule
from learners.rules.vocabulary import Term, Vocabulary
from learners.tables import Kind

OPENERS = ("aged", "with", "where")
NUMBER_BOUNDS = {"gte": "{} or more", "gt": "over {}", "lte": "{} or less", "lt": "under {}"}
AGE_BOUNDS = {**NUMBER_BOUNDS, "gte": "{} or over", "lte": "{} or under"}
DATE_BOUNDS = {"gte": "on or after {}", "gt": "after {}", "lte": "on or before {}", "lt": "before {}"}


class Part(NamedTuple):
    """A stretch of a sentence. The words that join conditions have no `condition`."""

    text: str
    condition: Condition | None = None


def describe(rule: Rule, vocabulary: Vocabulary) -> str:
    return "".join(part.text for part in sentence_parts(rule, vocabulary))


def question_text(subject: str, label: str) -> str:
    return f"{subject} → {label}?"


def sentence_parts(rule: Rule, vocabulary: Vocabulary) -> list[Part]:
    """Return the sentence in pieces, so that a page can mark each condition."""
    if not rule.conditions:
        return [Part("All records")]
    phrases = [(*_phrase(condition, vocabulary[condition.column]), condition) for condition in rule.conditions]
    parts, previous = [Part("Records")], ""
    for opener, words, condition in sorted(phrases, key=lambda phrase: OPENERS.index(phrase[0])):
        if opener == "aged":
            parts += [Part(" and " if previous else " "), Part(f"aged {words}", condition)]
        else:
            parts += [Part(" and " if opener == previous else f" {opener} "), Part(words, condition)]
        previous = opener
    return parts


def _phrase(condition: Condition, term: Term) -> tuple[str, str]:
    """Return the word that opens a condition's clause, and the rest of it."""
    match condition:
        case Range() if term.kind == Kind.DATE:
            return "with", f"{term.title} {_range(condition, DATE_BOUNDS)}"
        case Range() if term.title.casefold() == "age":
            return "aged", _range(condition, AGE_BOUNDS, "" if term.unit == "years" else term.unit)
        case Range():
            return "with", f"{term.title} {_range(condition, NUMBER_BOUNDS, term.unit)}"
        case Values(_, values, negated):
            names = [term.name_of(value) for value in values]
            if not negated and term.kind == Kind.ORDERED and all(map(_reads_as_adjective, names)):
                return "with", f"{_either(names)} {term.title}"
            return "where", f"{term.title} is {'not ' if negated else ''}{_either(names)}"
        case Contains(_, keyword):
            return "where", f"{term.title} contains “{keyword}”"
        case Missing():
            return "where", f"{term.title} is missing"


def _range(condition: Range, phrases: dict[str, str], unit: str = "") -> str:
    bounds = {key: _number(bound) for key, bound in condition.bounds.items()}
    unit = f" {unit}" if unit else ""
    if bounds.keys() != {"gte", "lte"}:
        return " but ".join(phrases[key].format(bound + unit) for key, bound in bounds.items())
    low, high = bounds["gte"], bounds["lte"]
    if low == high:
        return f"exactly {low}{unit}"
    return f"from {low} to {high}{unit}" if "-" in low + high else f"{low}–{high}{unit}"


def _number(bound: Bound) -> str:
    return np.format_float_positional(bound, trim="-") if isinstance(bound, float) else str(bound)


def _reads_as_adjective(name: str) -> bool:
    return name.replace(" ", "").isalpha() and name.casefold() not in ("none", "never", "always", "yes")


def _either(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} or {names[-1]}"
