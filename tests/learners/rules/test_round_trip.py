"""Every sentence that the product writes reads back as its rule, however awkward the table's words."""

import random
from datetime import date, timedelta

import pytest

from learners.rules import (
    Contains,
    Missing,
    Range,
    Reading,
    Rule,
    RuleError,
    Term,
    Values,
    check,
    describe,
    parse,
    question_text,
)
from learners.tables import Kind

WORDS = [
    *("and", "or", "not", "is", "with", "where", "but", "aged", "age", "Age", "missing", "contains", "over", "under"),
    *(
        "or more",
        "from",
        "to",
        "on",
        "exactly",
        "after",
        "records",
        "Records",
        "All records",
        "a",
        "no",
        "yes",
        "years",
    ),
    *("pain", "Pain", "knee pain", "knee_pain", "pain knee", "mild", "severe", "severe pain", "sever", "kg", "x", "x1"),
    *("<0", ">=7", "40-49", "40–49", "1", "2", "1.0", "1,5", "-1", "007", "30 kg", "over 30", "2024-03-01", "1e5"),
    *(",", ", ", '"', "'", "“", "”", "””", "„", "->", "→", "=>", "?", ".", "(", ")", "+", "-", "%", "\\", "\n", " "),
    *("<b>x</b>", "&amp;", "{}", "=1+1", "é", "e", "ß", "疼痛", "दर्द", "🙂", "True", "is missing", "non-", "²"),
]
NUMBERS = [
    0,
    1,
    2,
    30,
    50,
    65,
    1000,
    2024,
    12,
    -1,
    -5,
    0.5,
    1.125,
    -0.25,
    1e-7,
    -3e-20,
    1e22,
    2**62 + 1,
    30.0,
    0.1 + 0.2,
]
UNITS = ["", "", "", "years", "kg", "%", "mg/dL", "kg/m²", "10^9/L", "°C", "in", "or more", "pain", '"', "1", "e5"]
LABELS = ["other", "Other", "a -> b", "why?", "why", "“x”", '5"', " padded ", "<=50K", "+"]


def phrase(rng):
    return rng.choice([" ", " ", "", "-"]).join(rng.choices(WORDS, k=rng.choice([1, 1, 1, 2, 2, 3])))


def awkward_term(rng, name):
    kind = rng.choice([*Kind, Kind.NUMBER, Kind.CATEGORY, Kind.ORDERED])
    title = rng.choice([name, name, phrase(rng), "age"])
    if kind not in (Kind.CATEGORY, Kind.ORDERED):
        return Term(title, kind, rng.choice(UNITS) if kind == Kind.NUMBER else "")
    words = tuple(dict.fromkeys(phrase(rng) for _ in range(rng.randint(1, 6))))
    values = rng.choice([words, words, words, (False, True), (0, 1, 2), (-1.5, 1.0, 1e-7), ("mild", "severe")])
    names = {str(value): phrase(rng) for value in values if rng.random() < 0.2}
    return Term(title, kind, values=values, value_names=names)


def some_condition(rng, column, term):
    def some(values):
        return Values(column, tuple(rng.sample(values, rng.randint(1, min(3, len(values))))), rng.random() < 0.3)

    roll = rng.random()
    if roll < 0.1:
        return Missing(column)
    if term.kind in (Kind.NUMBER, Kind.DATE):
        if term.kind == Kind.NUMBER and roll < 0.3:
            return some(NUMBERS)
        days = [str(date(2024, 2, 27) + timedelta(days)) for days in (0, 2, 3, 400)]
        low, high = sorted(rng.choices(NUMBERS if term.kind == Kind.NUMBER else days, k=2))
        bounds = [(rng.choice(["gte", "gt"]), low), (rng.choice(["lte", "lt"]), high)]
        return Range(column, **dict(rng.sample(bounds, rng.randint(1, 2))))
    return Contains(column, phrase(rng)) if roll < 0.25 else some(term.values or [phrase(rng) for _ in range(3)])


def awkward_vocabulary(rng):
    return {name: awkward_term(rng, name) for name in (phrase(rng) for _ in range(rng.randint(1, 7)))}


@pytest.mark.parametrize("seed", range(4))
def test_every_question_reads_back_as_its_rule_and_label(seed):
    rng, tried = random.Random(seed), 0
    for _ in range(60):
        vocabulary = awkward_vocabulary(rng)
        for _ in range(8):
            columns = rng.choices(list(vocabulary), k=rng.choice([0, 1, 1, 1, 2, 2, 3, 4]))
            rule = Rule(tuple(some_condition(rng, column, vocabulary[column]) for column in columns))
            try:
                checked = check(rule, vocabulary)
            except RuleError as error:
                assert any(cause in str(error) for cause in ("contradict", "Nothing lies", "at once"))  # noqa: PT017
                continue
            label, tried = rng.choice(LABELS), tried + 1
            text = question_text(describe(rule, vocabulary), label)
            assert checked == rule
            assert parse(text, vocabulary, LABELS) == Reading(rule, label), (text, vocabulary)
    assert tried > 300


@pytest.mark.parametrize("seed", range(2))
def test_any_text_gives_a_rule_or_a_rule_error(seed, clinic):
    rng, read = random.Random(seed), 0
    known = [word for term in clinic.values() for word in (term.title, term.unit, *map(str, term.values))]
    odd = ["\0", "\ud800", "9" * 400, "1e999", "31/02/2024", "0000", "٣", "between", "older than", "at least", "İ", "_"]
    for _ in range(50):
        awkward = awkward_vocabulary(rng)
        for vocabulary, words in ((clinic, known * 3), (awkward, list(awkward) * 10), ({}, [])):
            for _ in range(20):
                text = rng.choice([" ", " ", " ", ""]).join(rng.choices(WORDS + words + odd, k=rng.randint(0, 6)))
                try:
                    rule = parse(text, vocabulary, LABELS).rule
                except RuleError:
                    continue
                read += 1
                assert parse(describe(rule, vocabulary), vocabulary).rule == rule, text
    assert read > 30
