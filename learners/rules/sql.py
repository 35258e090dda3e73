"""Rules as SQL, for a table whose numbers and dates are stored as such.

sqlglot spells names, literals and functions for each database. What it leaves alone is how databases differ in
comparing texts, so that is evened out here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from sqlglot import exp

from learners.rules.conditions import Bound, Condition, Contains, Missing, Range, Value, Values
from learners.rules.rule import Rule
from learners.tables import Kind

COMPARISONS = {"gte": exp.GTE, "gt": exp.GT, "lte": exp.LTE, "lt": exp.LT}
LIKE_ESCAPE = "!"  # a backslash would itself need escaping in some databases

# A column of only these words may be stored as booleans, whose text is "true" in some databases and "1" in others.
TRUE_WORDS = {"true", "t", "yes", "y", "1"}
FALSE_WORDS = {"false", "f", "no", "n", "0"}


@dataclass(frozen=True)
class Dialect:
    title: str
    sqlglot_name: str
    lowers_only_ascii: bool = False
    casts_to_date: bool = True
    ignores_accents: bool = False  # under its usual collations, "Müller" equals "Muller"


DIALECTS = {
    "postgresql": Dialect("PostgreSQL", "postgres"),
    "mysql": Dialect("MySQL", "mysql", ignores_accents=True),
    "mariadb": Dialect("MariaDB", "mysql", ignores_accents=True),
    "sqlite": Dialect("SQLite", "sqlite", lowers_only_ascii=True),
    "duckdb": Dialect("DuckDB", "duckdb"),
    "standard": Dialect("Standard SQL", "", lowers_only_ascii=True, casts_to_date=False),
}


@dataclass(frozen=True)
class Storage:
    """How a column's cells differ from its values."""

    kind: Kind
    missing_codes: Sequence[Value] = ()
    spellings: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of each listed value
    is_yes_or_no: bool = False  # its numbers are 0 and 1, so it may be stored as booleans


def case_expression(
    lines: Sequence[tuple[Rule, str | None]], otherwise: str | None, storage: Mapping[str, Storage], dialect: Dialect
) -> str:
    """Return a CASE with a line for each rule. A label of None is NULL."""

    def written(expression: exp.Expr) -> str:
        return expression.sql(dialect.sqlglot_name)

    fallback = written(exp.convert(otherwise))
    if not lines:
        return fallback
    whens = []
    for rule, label in lines:
        tests = [_Cell(one.column, storage[one.column], dialect).test(one) for one in rule.conditions]
        whens.append(f"  WHEN {written(exp.and_(*tests, wrap=False))} THEN {written(exp.convert(label))}")
    return "\n".join(["CASE", *whens, f"  ELSE {fallback}", "END"])


@dataclass(frozen=True)
class _Cell:
    name: str
    storage: Storage
    dialect: Dialect

    def test(self, condition: Condition) -> exp.Expr:
        """Return a test that can be joined to others by AND as it is."""
        is_quantity = self.storage.kind in (Kind.NUMBER, Kind.DATE)
        match condition:
            case Range():
                return exp.and_(*(self._compared(key, bound) for key, bound in condition.bounds.items()))
            case Values(_, values, negated) if is_quantity:
                is_listed = self._quantity().isin(*values)
                return exp.not_(is_listed) if negated else is_listed
            case Values(_, values, negated=True):
                return exp.not_(self._is_among(self._spellings(values) + self._missing_texts()))
            case Values(_, values):
                return self._is_among(self._spellings(values))
            case Contains(_, keyword):
                return self._contains(keyword.lower())
            case Missing() if is_quantity:
                return self._quantity().is_(exp.null())
            case Missing():
                return exp.paren(exp.or_(self._column().is_(exp.null()), self._is_among(self._missing_texts())))

    def _column(self) -> exp.Expr:
        return exp.column(self.name, quoted=True)

    def _quantity(self) -> exp.Expr:
        cell = self._column()
        if self.storage.is_yes_or_no:
            cell = exp.cast(cell, "INT")
        if self.storage.kind == Kind.DATE and self.dialect.casts_to_date:
            cell = exp.cast(cell, "DATE")
        for code in self.storage.missing_codes:
            cell = exp.Nullif(this=cell, expression=_literal(code))
        return cell

    def _compared(self, key: str, bound: Bound) -> exp.Expr:
        if isinstance(bound, str) and key in ("lte", "gt") and not self.dialect.casts_to_date:
            # "Up to 1 March" includes that afternoon.
            bound = str(date.fromisoformat(bound) + timedelta(days=1))
            key = "lt" if key == "lte" else "gte"
        return COMPARISONS[key](this=self._quantity(), expression=_literal(bound))

    def _text(self) -> exp.Expr:
        if not self.dialect.ignores_accents:
            return exp.cast(self._column(), "VARCHAR")
        unicode = exp.DataType(this=exp.DataType.Type.CHARACTER_SET, kind=exp.var("utf8mb4"))
        return exp.Collate(this=exp.Cast(this=self._column(), to=unicode), expression=exp.var("utf8mb4_bin"))

    def _is_among(self, texts: list[str]) -> exp.Expr:
        listed: dict[str, exp.Expr] = {}
        for text in (text.strip(" ") for text in texts):
            if text.isascii():
                listed[text.lower()] = exp.convert(text.lower())
            else:  # databases differ in which other letters they lower, so each does both sides
                listed[text] = exp.Lower(this=exp.convert(text))
        return exp.Lower(this=exp.Trim(this=self._text())).isin(*listed.values())

    def _contains(self, keyword: str) -> exp.Expr:
        text: exp.Expr = exp.Lower(this=self._text())
        if self.dialect.lowers_only_ascii:
            for letter in dict.fromkeys(keyword):
                if not letter.isascii() and letter.upper() != letter and len(letter.upper()) == 1:
                    text = exp.func("REPLACE", text, exp.convert(letter.upper()), exp.convert(letter))
        pattern = "".join(LIKE_ESCAPE + sign if sign in "%_" + LIKE_ESCAPE else sign for sign in keyword)
        found: exp.Expr = text.like(f"%{pattern}%")
        if pattern != keyword or "\\" in keyword:
            found = exp.Escape(this=found, expression=exp.convert(LIKE_ESCAPE))
        codes = [code for code in self._missing_texts() if keyword in code.lower()]
        return exp.and_(found, exp.not_(self._is_among(codes))) if codes else found

    def _missing_texts(self) -> list[str]:
        return ["", *map(str, self.storage.missing_codes)]

    def _spellings(self, values: Sequence[Value]) -> list[str]:
        """Return the values as the file typed them, and as a database gives them back from booleans or numbers."""
        spellings = self.storage.spellings
        typed = [text for value in values for text in spellings.get(str(value), [str(value)])]
        levels = {level.lower() for level in spellings}
        is_boolean = len(levels) == bool(levels & TRUE_WORDS) + bool(levels & FALSE_WORDS)
        converted = []
        for value in (str(value).lower() for value in values if str(value) in spellings):
            if is_boolean:
                converted += ["true", "1"] if value in TRUE_WORDS else ["false", "0"]
            if value.isascii() and value.isdecimal():
                number = value.lstrip("0") or "0"
                converted += [number, f"{number}.0"]
        return typed + [text for text in converted if text not in levels]


def _literal(value: Value) -> exp.Expr:
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return exp.convert(int(value) if is_whole else value)
