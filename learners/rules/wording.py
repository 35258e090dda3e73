"""Rules as plain sentences: "Records aged 50–65 with moderate or severe knee pain where sex is F"."""

from collections.abc import Sequence
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from learners.rules.conditions import Bound, Condition, Contains, Missing, Range, RuleError, Value, Values
from learners.rules.lexicon import Lexicon, lexicon_of
from learners.rules.parsing import MAX_LENGTH, read_rule
from learners.rules.rule import Rule
from learners.rules.scanning import quote, scan
from learners.rules.vocabulary import Term, Vocabulary
from learners.tables import Kind

OPENERS = ("aged", "with", "where")
NUMBER_BOUNDS = {"gte": "{} or more", "gt": "over {}", "lte": "{} or less", "lt": "under {}"}
AGE_BOUNDS = {**NUMBER_BOUNDS, "gte": "{} or over", "lte": "{} or under"}
DATE_BOUNDS = {"gte": "on or after {}", "gt": "after {}", "lte": "on or before {}", "lt": "before {}"}


class Style(IntEnum):
    """Ways to word a condition, from the most natural to the one that can't be misread."""

    PLAIN = auto()
    COLUMN_FIRST = auto()
    QUOTED_VALUES = auto()
    QUOTED_TITLE = auto()
    QUOTED = auto()
    AS_STORED = auto()  # for columns that share a title, or values that share a name


QUOTING_VALUES = (Style.QUOTED_VALUES, Style.QUOTED, Style.AS_STORED)
QUOTING_TITLE = (Style.QUOTED_TITLE, Style.QUOTED, Style.AS_STORED)


class Part(NamedTuple):
    """A stretch of a sentence. The words that join conditions have no `condition`."""

    text: str
    condition: Condition | None = None


def describe(rule: Rule, vocabulary: Vocabulary) -> str:
    return "".join(part.text for part in sentence_parts(rule, vocabulary))


def question_text(subject: str, label: str) -> str:
    return f"{subject} → {label}?"


def sentence_parts(rule: Rule, vocabulary: Vocabulary) -> list[Part]:
    """Return the sentence in pieces, so that a page can mark each condition.

    The parser judges where quotes are needed: each condition gets the plainest style that reads back as itself.
    """
    if not rule.conditions:
        return [Part("All records")]
    plain = _sentence(dict.fromkeys(rule.conditions, Style.PLAIN), vocabulary)
    if sum(len(part.text) for part in plain) > MAX_LENGTH:
        return plain
    lexicon = lexicon_of(vocabulary)
    if _reads_back(plain, lexicon):
        return plain
    styles = {condition: _plainest_style(condition, lexicon) for condition in rule.conditions}
    for least in Style:  # phrases that are clear alone can still run into each other
        parts = _sentence({condition: max(style, least) for condition, style in styles.items()}, vocabulary)
        if _reads_back(parts, lexicon):
            return parts
    return plain  # the rule doesn't suit this vocabulary, and no quotes would help


def _plainest_style(condition: Condition, lexicon: Lexicon) -> Style:
    clear = (style for style in Style if _reads_back(_sentence({condition: style}, lexicon.terms), lexicon))
    return next(clear, Style.PLAIN)


def _reads_back(parts: list[Part], lexicon: Lexicon) -> bool:
    meant = Rule(tuple(part.condition for part in parts if part.condition))
    return _reads_as("".join(part.text for part in parts), meant, lexicon)


@lru_cache(maxsize=2048)  # a history page words the same rules at every visit
def _reads_as(text: str, meant: Rule, lexicon: Lexicon) -> bool:
    try:
        pieces, label = scan(text)
        return label is None and read_rule(text, pieces, lexicon) == (meant, [])
    except RuleError:
        return False


def _sentence(styles: dict[Condition, Style], vocabulary: Vocabulary) -> list[Part]:
    phrases = [(*_phrase(c, vocabulary[c.column], style), c) for c, style in styles.items()]
    parts, previous = [Part("Records")], ""
    for opener, words, condition in sorted(phrases, key=lambda phrase: OPENERS.index(phrase[0])):
        if opener == "aged":
            parts += [Part(" and " if previous else " "), Part(f"aged {words}", condition)]
        else:
            parts += [Part(" and " if opener == previous else f" {opener} "), Part(words, condition)]
        previous = opener
    return parts


def _phrase(condition: Condition, term: Term, style: Style) -> tuple[str, str]:
    """Return the word that opens a condition's clause, and the rest of it."""
    title = str(condition.column) if style == Style.AS_STORED else term.title
    unit = "" if style in QUOTING_VALUES else term.unit  # a unit can't be quoted, but it can be left out
    if style in QUOTING_TITLE:
        title = quote(title)
    match condition:
        case Range() if term.kind == Kind.DATE:
            return "with", f"{title} {_range(condition, DATE_BOUNDS)}"
        case Range() if term.is_age and style == Style.PLAIN:
            return "aged", _range(condition, AGE_BOUNDS, "" if unit == "years" else unit)
        case Range():
            return "with", f"{title} {_range(condition, NUMBER_BOUNDS, unit)}"
        case Values(_, values, negated):
            names = [_value(value, term, style, in_list=len(values) > 1) for value in values]
            adjectives = term.kind == Kind.ORDERED and all(map(_reads_as_adjective, names))
            if adjectives and not negated and style == Style.PLAIN:
                return "with", f"{_either(names)} {title}"
            return "where", f"{title} is {'not ' if negated else ''}{_either(names)}"
        case Contains(_, keyword):
            return "where", f"{title} contains {quote(keyword)}"
        case Missing():
            return "where", f"{title} is missing"


def _value(value: Value, term: Term, style: Style, *, in_list: bool) -> str:
    name = str(value) if style == Style.AS_STORED else term.name_of(value)
    if term.kind == Kind.NUMBER and name == str(value):
        return _number(value)
    misleading = in_list and (", " in name or " or " in name)  # the parser copes, but a reader would see two values
    return quote(name) if misleading or style in QUOTING_VALUES else name


def _range(condition: Range, phrases: dict[str, str], unit: str = "") -> str:
    bounds = {key: _number(bound) for key, bound in condition.bounds.items()}
    unit = f" {unit}" if unit else ""
    if bounds.keys() != {"gte", "lte"}:
        return " but ".join(phrases[key].format(bound + unit) for key, bound in bounds.items())
    low, high = bounds["gte"], bounds["lte"]
    if low == high:
        return f"on {low}" if phrases is DATE_BOUNDS else f"exactly {low}{unit}"
    return f"from {low} to {high}{unit}" if "-" in low + high else f"{low}–{high}{unit}"


def _number(bound: Bound) -> str:
    positional = isinstance(bound, float) and (bound == 0 or 1e-12 < abs(bound) < 1e15)
    return np.format_float_positional(float(bound), trim="-") if positional else str(bound)


def _reads_as_adjective(name: str) -> bool:
    return name.replace(" ", "").isalpha() and name.casefold() not in ("none", "never", "always", "yes")


def _either(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} or {names[-1]}"
