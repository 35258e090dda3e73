"""A vocabulary, indexed so that typed words can be looked up in it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from learners.rules.conditions import RuleError, Value
from learners.rules.keywords import ANSWERS, NO_AND_YES, UNSURE, YEARS, YEARS_OLD
from learners.rules.literals import read_number
from learners.rules.names import MAX_SUGGESTIONS, Name, Names
from learners.rules.vocabulary import Term, Vocabulary
from learners.tables import Kind

MAX_BARE_VALUES = 20_000  # a column with more is a list of ids in all but name, and indexing it would slow every rule


class Lexicon:
    def __init__(self, terms: Vocabulary) -> None:
        self.terms = terms
        self.columns = Names(self._column_names())
        self.units = Names(self._unit_names())
        self._values: dict[str, Names[Value]] = {}

    def values(self, column: str) -> Names[Value]:
        if column not in self._values:
            self._values[column] = Names(_value_names(self.terms[column]))
        return self._values[column]

    @cached_property
    def bare_values(self) -> Names[str]:
        """The values of all columns, each standing for its column."""
        terms = [(column, term) for column, term in self.terms.items() if len(term.values) <= MAX_BARE_VALUES]
        return Names(Name(name.spelling, column) for column, term in terms for name in _value_names(term))

    def owners(self, text: str) -> list[str]:
        """Return the columns that have `text` as a value."""
        names = self.bare_values.alike(text) or self.bare_values.mended(text)
        return list(dict.fromkeys(name.meaning for name in names))

    def find_value(self, column: str, text: str, *, quoted: bool = False) -> list[Name[Value]]:
        if found := self.values(column).find(text, quoted=quoted):
            return found
        values, word = self.terms[column].values, text.casefold()
        if word in ANSWERS:
            none = [name.meaning for name in self.values(column).alike("none")][:1] if word == "no" else []
            return [Name(text, value) for value in self.flag_values(column, ANSWERS[word]) or none]
        with suppress(RuleError):
            number = read_number(text)
            return [Name(text, value) for value in values if value == number]
        return []

    def flag_values(self, column: str, yes: bool) -> list[Value]:
        """Return the values that say yes, or no; none unless the column is plainly of that sort."""
        term = self.terms[column]
        if len(term.values) > 8:
            return []
        words = {value: term.name_of(value).casefold() for value in term.values}
        pair = next((pair for pair in NO_AND_YES if set(words.values()) - UNSURE <= set(pair)), None)
        return [value for value, word in words.items() if pair and word == pair[yes]]

    def titles(self, columns: Iterable[str]) -> list[str]:
        """Return a few of the columns, by name where titles wouldn't tell them apart."""
        columns = list(dict.fromkeys(columns))[:MAX_SUGGESTIONS]
        titles = [self.terms[column].title for column in columns]
        return titles if len(set(titles)) == len(titles) else list(map(str, columns))

    def suggest(self, text: str) -> list[str]:
        columns = self.titles(name.meaning for name in self.columns.nearest(text))
        values = [name.spelling for name in self.bare_values.nearest(text)]
        return list(dict.fromkeys(columns + values))[:MAX_SUGGESTIONS]

    def suggest_values(self, column: str, text: str = "") -> list[str]:
        term = self.terms[column]
        values = [*(name.meaning for name in self.values(column).nearest(text)), *term.values[:MAX_SUGGESTIONS]]
        return list(dict.fromkeys(map(term.name_of, values)))[:MAX_SUGGESTIONS]

    @cached_property
    def ages(self) -> list[str]:
        named = [name.meaning for spelling in ("age", "age in years") for name in self.columns.alike(spelling)]
        return [column for column, term in self.terms.items() if term.is_age] or list(dict.fromkeys(named))

    def _column_names(self) -> Iterator[Name[str]]:
        for column, term in self.terms.items():
            yield Name(term.title, column)
            yield Name(str(column), column, stored=True)
            if short := re.fullmatch(r"(.+) [(\[][^(\[]+[)\]]", term.title):  # "Weight (kg)"
                yield Name(short[1] + " ", column)  # the space lets a column that is spelled just so come first

    def _unit_names(self) -> Iterator[Name[str]]:
        for column, term in self.terms.items():
            units: list[str] = [term.unit] if term.unit else re.findall(r" [(\[]([^(\[]+)[)\]]$", term.title)
            in_years = units[0].casefold() in YEARS if units else column in self.ages
            if in_years:
                units.extend(YEARS + YEARS_OLD if column in self.ages else YEARS)
            if term.kind == Kind.NUMBER or term.is_listed:
                yield from (Name(unit, column) for unit in units)


def _value_names(term: Term) -> Iterator[Name[Value]]:
    for value in term.values if term.is_listed or term.value_names else ():
        yield Name(term.name_of(value), value)
        yield Name(str(value), value, stored=True)


class FixedVocabulary(dict[str, Term]):
    """One that its owner won't change, so that many rules can be checked without going through its columns again."""

    @cached_property
    def lexicon(self) -> Lexicon:
        return lexicon_of(dict(self))


def lexicon_of(vocabulary: Vocabulary) -> Lexicon:
    """Return the index of a vocabulary, reusing the last few, since callers build equal ones afresh."""
    if isinstance(vocabulary, FixedVocabulary):
        return vocabulary.lexicon
    return _lexicon(tuple(map(_frozen, vocabulary.items())))


def _frozen(item: tuple[str, Term]) -> tuple[Any, ...]:
    column, term = item
    types = tuple(map(type, term.values))  # or (0, 1) would pass for (False, True)
    return column, term.title, term.kind, term.unit, tuple(term.values), tuple(term.value_names.items()), types


@lru_cache(maxsize=8)
def _lexicon(terms: tuple[tuple[Any, ...], ...]) -> Lexicon:
    return Lexicon(
        {column: Term(title, kind, unit, values, dict(names)) for column, title, kind, unit, values, names, _ in terms}
    )
