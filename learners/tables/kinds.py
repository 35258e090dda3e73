"""What a column holds, and how identifiers, free text and categories are told apart."""

import re
from enum import StrEnum

import numpy as np
import pandas as pd

from learners.tables.limits import MAX_LEVELS

# The entry of DataFrame.attrs that holds the kinds which a dtype can't express.
KINDS_ATTRIBUTE = "agq_kinds"

_ID_NAME = re.compile(
    r"(^| )(id|uuid|guid|identifier|mrn|ssn|phone|telephone|email)$|^id( |$)|^(patient|subject|user|record|customer)id$"
)
_DATE_NAME = re.compile(r"^(date|datum|fecha|dob|birthdate|birthday)( |$)|(?<! to)(?<!since) date$|datum$")
_COUNTER_NAME = re.compile(r"(^| )(no|nr|num|number|nummer|key|index|row|record|case|#)$|^unnamed 0$|^column 1$")


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    ORDERED = "ordered"
    DATE = "date"
    TEXT = "text"
    ID = "id"


def kind_of(cells: pd.Series) -> Kind:
    """Return the kind of a column of any DataFrame."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return Kind.ORDERED if cells.dtype.ordered else Kind.CATEGORY
    if pd.api.types.is_datetime64_any_dtype(cells):
        return Kind.DATE
    if pd.api.types.is_bool_dtype(cells):
        return Kind.CATEGORY
    name, numeric = str(cells.name), pd.api.types.is_numeric_dtype(cells)
    declared = cells.attrs.get(KINDS_ATTRIBUTE, {}).get(name)
    if declared and (declared == Kind.NUMBER) == numeric:
        return Kind(declared)
    if numeric and not may_name_an_id(name):
        return Kind.NUMBER
    present = cells.dropna()
    if numeric:
        return Kind.ID if numbers_are_ids(name, present.unique().astype(float), len(present)) else Kind.NUMBER
    distinct = present.astype(str).unique()
    return kind_of_words(name, list(distinct[:200]), len(distinct), len(present))


def may_name_an_id(name: str) -> bool:
    return bool(_ID_NAME.search(words_of(name)) or _COUNTER_NAME.search(words_of(name)))


def names_a_date(name: str) -> bool:
    return bool(_DATE_NAME.search(words_of(name)))


def numbers_are_ids(name: str, distinct: np.ndarray, filled: int) -> bool:
    """Tell whether a column's distinct numbers name its records rather than measure them."""
    if not may_name_an_id(name) or not len(distinct) or (distinct != np.floor(distinct)).any():
        return False
    if _ID_NAME.search(words_of(name)):
        return _too_varied_for_groups(len(distinct), filled)
    # "record no" and "platelet number" are named alike, so the numbers must run on or be of one length.
    low, high = distinct.min(), distinct.max()
    running = high - low < 2 * len(distinct)
    one_length = low >= 10_000 and len(f"{low:.0f}") == len(f"{high:.0f}")
    return len(distinct) >= max(2, 0.95 * filled) and bool(running or one_length)


def kind_of_words(name: str, sample: list[str], distinct: int, filled: int) -> Kind:
    """Return the kind of a column of neither numbers nor dates, given a sample of its distinct values."""
    if not sample:
        return Kind.CATEGORY
    if _ID_NAME.search(words_of(name)) and _too_varied_for_groups(distinct, filled):
        return Kind.ID
    words = np.mean([len(value.split()) for value in sample])
    prose = words >= 3 or np.mean([len(value) for value in sample]) > 40
    if distinct <= filled / 2 and distinct <= MAX_LEVELS:
        return Kind.TEXT if prose and distinct > 200 else Kind.CATEGORY
    if prose:
        return Kind.TEXT
    if distinct < 20 or (distinct <= 100 and distinct < 0.9 * filled):
        return Kind.CATEGORY
    return Kind.TEXT if words > 1.5 else Kind.ID


def _too_varied_for_groups(distinct: int, filled: int) -> bool:
    # A "patient id" may repeat from visit to visit, but a "site id" with a few values is a grouping.
    return distinct > 50 or distinct > filled / 2


def words_of(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
