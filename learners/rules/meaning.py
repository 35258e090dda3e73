"""From clauses to conditions: which column each is about, and what its words mean for that column."""

import re
from contextlib import suppress
from dataclasses import replace

from learners.rules.conditions import COMPARISONS, Bound, Condition, Contains, Missing, Range, RuleError, Value, Values
from learners.rules.grammar import NO_OR, Clause, Operand
from learners.rules.keywords import ANSWERS
from learners.rules.lexicon import Lexicon
from learners.rules.literals import DATE, read_number, read_period
from learners.rules.names import was_mended
from learners.rules.tagging import Tag
from learners.tables import Kind

OPPOSITE = {"gte": "lt", "gt": "lte", "lte": "gt", "lt": "gte"}


class Interpreter:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.terms = lexicon, lexicon.terms
        self.corrections: list[tuple[str, str]] = []

    def conditions(self, clauses: list[Clause]) -> list[Condition]:
        conditions: list[Condition] = []
        for clause in clauses:
            previous = conditions[-1] if conditions else None
            condition = self._condition(clause, previous)
            if clause.alternative:
                conditions[-1] = _either(conditions[-1], condition)
            elif clause.column is None and previous and (joined := _both(previous, condition)):
                conditions[-1] = joined
            else:
                conditions.append(condition)
        return conditions

    def _condition(self, clause: Clause, previous: Condition | None) -> Condition:
        if clause.column is None:
            column, clause = self._implied_column(clause, previous)
        else:
            column = clause.column.meaning
        term = self.terms[column]
        for unit in (operand.unit for operand in clause.operands if operand.unit):
            if column not in self._measured_in(unit):
                known = f": it is in {term.unit}" if term.unit else ""
                raise RuleError(f"“{unit.text}” isn't the unit of {term.title}{known}.", filter(None, [term.unit]))
        match clause.test:
            case "missing" | "contains" if clause.negated:
                raise RuleError(
                    f"A rule can say “{clause.test}” but not the opposite. Say what {term.title} is instead."
                )
            case "missing":
                return Missing(column)
            case "contains":
                return Contains(column, clause.operands[0].tag.text)
            case "values" if term.kind != Kind.DATE and not (term.kind == Kind.NUMBER and _is_aged_exactly(clause)):
                tags = [part for operand in clause.operands for part in self._split(column, operand.tag)]
                return Values(column, tuple(self._value(column, tag) for tag in tags), clause.negated)
            case "values" if len(clause.operands) > 1:
                raise RuleError(f"{term.title} takes one date or one range. State a rule for each side of “or”.")
            case "values":
                return self._bounded(column, replace(clause, operands=clause.operands * 2, bounds=("gte", "lte")))
            case "bounds":
                return self._bounded(column, clause)
        return self._on_its_own(column, clause)

    def _implied_column(self, clause: Clause, previous: Condition | None) -> tuple[str, Clause]:
        """Find the column of a clause that names none: by its unit, the clause before, its values or its dates."""
        tags = [operand.tag for operand in clause.operands]
        units = [operand.unit for operand in clause.operands if operand.unit]
        numeric = bool(tags) and all(tag.type == "NUMBER" for tag in tags)
        columns: list[str] = []
        if units:
            columns = self._measured_in(units[0])
        elif numeric and all(_is_date(tag.text) for tag in tags):
            columns = [column for column, term in self.terms.items() if term.kind == Kind.DATE]
        elif not numeric and clause.test in ("values", "bounds"):
            columns = self._owners(tags)
        if previous and self._carries_on(clause, previous, columns, numeric):
            return previous.column, clause
        if numeric and not columns and clause.test == "bounds" and (columns := self.lexicon.owners(clause.typed)):
            clause = Clause("values", (Operand(Tag("VALUE", clause.typed)),))  # "40-49" is a value
        if len(columns) == 1 and not any(tag.text.casefold() in ANSWERS for tag in tags):
            return columns[0], clause
        if len(columns) > 1:
            raise RuleError(f"“{clause.typed}” fits more than one column. Name one.", self.lexicon.titles(columns))
        kinds = (Kind.NUMBER,) if numeric else (Kind.TEXT,) if clause.test == "contains" else tuple(Kind)
        likely = columns or [column for column, term in self.terms.items() if term.kind in kinds]
        raise RuleError(f"It isn't clear which column “{clause.typed}” is about. Name it.", self.lexicon.titles(likely))

    def _carries_on(self, clause: Clause, previous: Condition, columns: list[str], numeric: bool) -> bool:
        """Whether a clause finishes the one before, as in "over 50 but under 65" or "not mild and not severe"."""
        if clause.alternative:
            return not columns or previous.column in columns
        if isinstance(previous, Range):
            sides = {key[:2] for key in (*previous.bounds, *clause.bounds)}
            fits = numeric and (not columns or previous.column in columns)
            return fits and len(previous.bounds) == len(clause.bounds) == 1 and len(sides) == 2
        return False

    def _owners(self, tags: list[Tag]) -> list[str]:
        owners = [self.lexicon.owners(tag.text) for tag in tags]
        for tag, columns in zip(tags, owners, strict=True):
            if not columns and tag.text.casefold() not in ANSWERS:
                raise RuleError(
                    f"“{tag.text}” isn't a column or a value of this table.", self.lexicon.suggest(tag.text)
                )
        shared = set(owners[0]).intersection(*owners[1:])
        if not shared and len(tags) > 1:
            raise RuleError(f"“{tags[0].text}” and “{tags[-1].text}” belong to different columns. {NO_OR}")
        return [column for column in owners[0] if column in shared]

    def _measured_in(self, unit: Tag) -> list[str]:
        names = self.lexicon.units.alike(unit.text) or self.lexicon.units.mended(unit.text)
        if names and was_mended(unit.text, names[0]):  # "mmol" and "nmol" differ a millionfold
            raise RuleError(f"“{unit.text}” isn't a unit of this table.", [name.spelling for name in names])
        return list(dict.fromkeys(name.meaning for name in names))

    def _on_its_own(self, column: str, clause: Clause) -> Condition:
        """Read "smoker" or "not smoker"."""
        assert clause.column is not None
        typed, term = clause.column.text, self.terms[column]
        values = self.lexicon.flag_values(column, not clause.negated)
        owners = list(dict.fromkeys(name.meaning for name in self.lexicon.bare_values.alike(typed)))
        if values and owners:
            raise RuleError(
                f"“{typed}” is both a column and a value. Name the column and its value.",
                self.lexicon.titles([column, *owners]),
            )
        if values:
            return Values(column, tuple(values))
        if owners:
            return self._condition(
                Clause("values", (Operand(Tag("VALUE", typed)),), negated=clause.negated, typed=typed), None
            )
        if term.is_listed:
            suggestions = [f"{term.title} is {name}" for name in self.lexicon.suggest_values(column)]
            raise RuleError(f"It isn't clear which values “{clause.typed}” means. Name them.", suggestions)
        example = {Kind.NUMBER: "over 10", Kind.DATE: "after 2024-03-01"}.get(term.kind, "contains …")
        raise RuleError(f"“{clause.typed}” needs a test, such as “{term.title} {example}”.")

    def _split(self, column: str, tag: Tag) -> list[Tag]:
        """In "grade is 1,2" the comma makes a list, since the column has no such value."""
        kind = self.terms[column].kind
        listed = self.terms[column].is_listed and tag.type == "NUMBER" and not self.lexicon.find_value(column, tag.text)
        if listed or (kind == Kind.ID and not tag.quoted):
            return [replace(tag, text=text) for text in tag.text.split(",")]
        return [tag]

    def _value(self, column: str, tag: Tag) -> Value:
        term = self.terms[column]
        if term.kind in (Kind.TEXT, Kind.ID):
            return tag.text
        found = self.lexicon.find_value(column, tag.text, quoted=tag.quoted)
        if not found and term.kind == Kind.NUMBER:
            return read_number(tag.text)
        if len(found) > 1:
            names = [term.name_of(name.meaning) for name in found]
            suggestions = names if len(set(names)) == len(names) else [str(name.meaning) for name in found]
            raise RuleError(f"“{tag.text}” could be more than one value of {term.title}.", suggestions)
        if not found:
            others = self.lexicon.titles(self.lexicon.owners(tag.text))
            elsewhere = f" but of {others[0]}" if len(others) == 1 else ""
            suggestions = self.lexicon.suggest_values(column, tag.text)
            raise RuleError(f"“{tag.text}” isn't a value of {term.title}{elsewhere}.", suggestions)
        if was_mended(tag.text, found[0]):
            self.corrections.append((tag.text, found[0].spelling))
        return found[0].meaning

    def _bounded(self, column: str, clause: Clause) -> Condition:
        term = self.terms[column]
        tags = {key: operand.tag for key, operand in zip(clause.bounds, clause.operands, strict=True)}
        if term.is_listed:
            return Values(column, self._values_within(column, tags, clause.typed), clause.negated)
        if term.kind not in (Kind.NUMBER, Kind.DATE):
            raise RuleError(f"{term.title} has no order, so “{clause.typed}” can't be tested. Use “is” or “contains”.")
        if clause.negated:
            if len(tags) > 1:
                raise RuleError(f"“{clause.typed}” leaves two ranges. State a rule for each.")
            tags = {OPPOSITE[key]: tag for key, tag in tags.items()}
        # "After 2024" starts where that year ends, and "before 2024" ends where it starts.
        bounds: dict[str, Bound] = {
            key: read_number(tag.text) if term.kind == Kind.NUMBER else read_period(tag.text)[key in ("gt", "lte")]
            for key, tag in tags.items()
        }
        return Range(column, **bounds)

    def _values_within(self, column: str, tags: dict[str, Tag], typed: str) -> tuple[Value, ...]:
        term = self.terms[column]
        ranks: dict[Value, float] = {}
        if all(tag.text[-1:].isdigit() for tag in tags.values()):
            with suppress(RuleError):  # values that are all numbers have an order, whatever the column's kind
                limits = {key: read_number(tag.text) for key, tag in tags.items()}
                ranks = {value: read_number(str(value)) for value in term.values}
        if not ranks and term.kind != Kind.ORDERED:
            raise RuleError(
                f"The values of {term.title} have no order, so “{typed}” can't be tested. Name them.",
                self.lexicon.suggest_values(column),
            )
        if not ranks:
            ranks = {value: rank for rank, value in enumerate(term.values)}
            limits = {key: ranks[self._value(column, tag)] for key, tag in tags.items()}
        within = [value for value, rank in ranks.items() if all(COMPARISONS[key](rank, limits[key]) for key in limits)]
        if not within:
            raise RuleError(f"No value of {term.title} fits “{typed}”.", self.lexicon.suggest_values(column))
        return tuple(within)


def _either(one: Condition, other: Condition) -> Condition:
    match one, other:
        case Values(column, first, False), Values(same, second, False) if column == same:
            return Values(column, first + second)
    raise RuleError(NO_OR)


def _both(one: Condition, other: Condition) -> Condition | None:
    """Return the one condition that says as much as two on the same column, if there plainly is one."""
    match one, other:
        case _ if one.column != other.column:
            return None
        case Range() as low, Range() as high if not {key[:2] for key in low.bounds} & {key[:2] for key in high.bounds}:
            return Range(one.column, **low.bounds, **high.bounds)
        case Values(column, first, True), Values(_, second, True):
            return Values(column, first + second, negated=True)
        case Values(column, first, False), Values(_, second, negated):
            kept = tuple(value for value in first if (value in second) != negated)
            return Values(column, kept) if kept else None
    return None


def _is_aged_exactly(clause: Clause) -> bool:
    aged = clause.column is not None and not clause.column.quoted and clause.column.text.casefold() == "aged"
    return aged and len(clause.operands) == 1 and not clause.negated


def _is_date(text: str) -> bool:
    return bool(re.fullmatch(DATE, text, re.IGNORECASE))
