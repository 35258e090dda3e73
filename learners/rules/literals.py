"""Numbers and dates as people type them."""

import calendar
import re
from contextlib import suppress
from datetime import date

from learners.rules.conditions import RuleError

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = "(?:" + "|".join(f"{month}|{month[:3]}" for month in MONTHS) + ")"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
DATE = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d{4}-(?:0[1-9]|1[0-2])"
    rf"|(?:{_DAY}\ )?{_MONTH}\ \d{{4}}|{_MONTH}\ {_DAY},?\ \d{{4}})(?!\d)"
)
NUMBER = r"(?:(?<![\w%])[-−])?(?:\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)(?:e[-+]?\d+)?"


def read_number(text: str) -> int | float:
    digits = text.replace("−", "-")
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", digits):
        readings = [digits.replace(",", ""), digits.replace(",", ".")]
        raise RuleError(f"“{text}” could be {readings[0]} or {readings[1]}. Write one of those.", readings)
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"-?[1-9]\d{0,2}(\.\d{3})+,\d+", digits):
        digits = digits.replace(".", "")
    if re.fullmatch(NUMBER, digits, re.IGNORECASE):
        with suppress(ValueError):
            number = float(digits.replace(",", "."))
            if abs(number) < 1e308:
                return int(digits) if digits.lstrip("-").isdecimal() and abs(number) < 2**63 else number
    raise RuleError(f"“{text}” isn't a number.")


def read_period(text: str) -> tuple[str, str]:
    """Return the first and the last day of a year, a month or a single day."""
    if parts := re.fullmatch(r"(0?[1-9]|1[0-2])[-/](0?[1-9]|1[0-2])[-/](\d{4})", text):
        one, other, year = map(int, parts.groups())
        if one != other:
            readings = [f"{year}-{other:02}-{one:02}", f"{year}-{one:02}-{other:02}"]
            raise RuleError(f"“{text}” could be {readings[0]} or {readings[1]}. Write one of those.", readings)
    if re.fullmatch(rf"{DATE}|\d{{4}}", text, re.IGNORECASE):
        with suppress(ValueError):
            match _year_first(text):
                case [year]:
                    return str(date(year, 1, 1)), str(date(year, 12, 31))
                case [year, month]:
                    return str(date(year, month, 1)), str(date(year, month, calendar.monthrange(year, month)[1]))
                case [year, month, day]:
                    return str(date(year, month, day)), str(date(year, month, day))
    raise RuleError(f"“{text}” isn't a date. Write it like 2024-03-01.")


def _year_first(text: str) -> list[int]:
    digits = re.findall(r"\d+", text)
    numbers = list(map(int, digits))
    if named := [number for number, month in enumerate(MONTHS, 1) if month[:3] in text.casefold()]:
        return [numbers[-1], *named, *numbers[:-1]]
    if len(digits[0]) == 4:
        return numbers
    day, month, year = numbers
    return [year, day, month] if month > 12 else [year, month, day]
