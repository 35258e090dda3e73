"""Dates and times as people type them."""

import re
from datetime import date, datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

CONVENTIONS = ("day_first", "month_first")

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_MONTHS = {
    name[:length]: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for length in (3, 4, None)
    if name[:length] != "jui"
}
_CLOCK = (
    r"(?i)^(?P<day>.{5,40}?)(?:(?:T|,? +)(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:\.\d+)?))?[ \x{202f}]?(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<zone_hour>[01]\d):?(?P<zone_minute>[0-5]\d)?)?)?$"
)
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})[-/.年](?P<month>\d\d?|[^\W\d]+)(?:[-/.月](?P<day>\d\d?)日?)?")
_YEAR_LAST = re.compile(r"(\d\d?)(?:[-/]|\. ?)(\d\d?)(?:[-/]|\. ?)(\d{4}|\d\d)")
_VERSION = re.compile(r"(\d\.\d+|\d+\.\d)\.\d\d|\d{4}\.\d+|\d{4}-\d")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_NAMED = [
    re.compile(rf"(?:[a-z]+,? )?{day_and_month},?[-/ ]?(?P<year>\d{{4}}|(?<!\d)\d\d)")
    for day_and_month in (rf"{_DAY}[-/ ]?(?P<month>[^\W\d]+)\.?", rf"(?P<month>[^\W\d]+)\.?[- ]{_DAY}(?!\d)")
]
_COMPACT = re.compile(r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)")
_SERIAL = re.compile(r"[1-7]\d{4}(\.\d+)?")  # a spreadsheet's count of days, here from 1927 to 2119
_SERIAL_ZERO = datetime(1899, 12, 30)
_LAST_SHORT_YEAR = 39  # 39 is 2039, and 40 is 1940


def parse(texts: pa.Array, convention: str) -> np.ndarray:
    """Return the moment that each text spells, or NaT. A time with a zone comes back in UTC."""
    parts = pc.extract_regex(texts, _CLOCK)

    def part(name: str) -> pa.Array:
        return pc.struct_field(parts, name).fill_null("")

    def number(name: str) -> np.ndarray:
        return pc.utf8_lpad(part(name), 1, "0").cast(pa.float64()).to_numpy()

    def holds(name: str, text: str) -> np.ndarray:
        return pc.equal(pc.ascii_lower(part(name)), text).to_numpy(zero_copy_only=False)

    # A million timestamps fall on a few thousand days, so only the days are read in Python.
    days = part("day").dictionary_encode()
    midnights = np.array([_day(text.lower(), convention) for text in days.dictionary.to_pylist()], "datetime64[us]")
    hours = np.where(holds("half", ""), number("hour"), number("hour") % 12 + 12 * holds("half", "pm"))
    zone = np.where(holds("sign", "-"), -1, 1) * (60 * number("zone_hour") + number("zone_minute"))
    seconds = 60 * (60 * hours + number("minute") - zone) + number("second")
    moments = midnights[days.indices.to_numpy()] + np.round(seconds * 1e6).astype("timedelta64[us]")
    return moments.clip(np.datetime64(datetime.min), np.datetime64(datetime.max))  # a zone can lead out of the calendar


def show(moment: np.datetime64) -> str:
    day = moment.astype("datetime64[D]").item()
    return f"{day.day} {day:%B %Y}" if isinstance(day, date) else str(moment)


def _day(text: str, convention: str) -> date | None:
    if _SERIAL.fullmatch(text):
        return _SERIAL_ZERO + timedelta(seconds=round(float(text) * 86_400))
    if _VERSION.fullmatch(text):
        return None
    if match := _YEAR_LAST.fullmatch(text):
        day, month, year = match.group(1, 2, 3) if convention == "day_first" else match.group(2, 1, 3)
    elif match := next(filter(None, (form.fullmatch(text) for form in (_YEAR_FIRST, _COMPACT, *_NAMED))), None):
        day, month, year = match.group("day", "month", "year")
    else:
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) <= _LAST_SHORT_YEAR else 1900
    try:
        return date(century + int(year), _MONTHS.get(month) or int(month), int(day or 1))
    except ValueError:
        return None
