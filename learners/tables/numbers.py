"""Numbers as people type them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

CONVENTIONS = ("point", "comma")

_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_UNIT = r"[\p{Sc}%]"
_SPACE = r"[ \x{a0}\x{202f}\x{2009}]"


def are_plain(texts: pa.Array) -> bool:
    """Tell whether all texts are numbers as a program writes them."""
    return bool(pc.all(pc.match_substring_regex(texts, _PLAIN), min_count=0).as_py())


def look_like_codes(texts: pa.Array) -> bool:
    """Tell whether reading the texts as numbers would lose leading zeros, digits or units."""
    if pc.any(pc.match_substring_regex(texts, r"^(0\d{2,}|\d{16,})$")).as_py():
        return True
    with_unit = texts.filter(pc.match_substring_regex(texts, _UNIT))
    return len(pc.unique(pc.replace_substring_regex(with_unit, r"[^\p{Sc}%]+", ""))) > 1


def parse(texts: pa.Array, convention: str) -> np.ndarray:
    """Return the number that each text spells with the given decimal mark, or NaN."""
    if convention != "point" or not are_plain(texts):
        texts = _plain(texts, *((".", ",") if convention == "point" else (",", ".")))
    numbers = texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def show(number: float) -> str:
    return f"the number {number:.15g}"


def suspects(numbers: np.ndarray, counts: np.ndarray) -> list[float]:
    """Return those of a column's numbers that stand so far apart that they probably mean missing."""
    distinct = np.unique(numbers)
    nines = [10.0**digits - less for digits in range(2, 8) for less in (1, 2)] + [999.9, 888, 8888]
    codes = np.isin(distinct, [0, -1, -2, -7, -8, -9, *nines, *np.negative(nines)])
    usual = distinct[~codes]
    if len(usual) < 2 or not codes.any():
        return []
    low, high, step = usual[0], usual[-1], max(np.median(np.diff(usual)), np.median(np.diff(usual[:11])))

    def stands_apart(code: float) -> bool:
        if code == 0:  # where most cells are 0, it is an amount
            return len(usual) >= 10 and low > 5 * step and 1 < counts[numbers == 0].sum() < 0.6 * counts.sum()
        if code < 0:
            return (low > 0 and len(usual) >= 4) or code < low - 2 * (high - low)
        return code > high + (high - low) / 2 and code > high + 5 * step

    return [code for code in distinct[codes] if stands_apart(code)]


def _plain(texts: pa.Array, decimal: str, group: str) -> pa.Array:
    """Return the texts as a program would write them, and null for those that are no number."""
    full_width = pc.match_substring_regex(texts, r"[\x{ff10}-\x{ff19}]")
    texts = pc.if_else(full_width, pc.utf8_normalize(texts, "NFKC"), texts)
    texts = pc.replace_substring_regex(texts, rf"^([-+−(]?){_UNIT}{_SPACE}?|{_SPACE}?{_UNIT}(\)?)$", r"\1\2")
    texts = pc.replace_substring_regex(texts, r"^[−–](.+)$|^\((.+)\)$|^(.+)-$", r"-\1\2\3")
    mark = rf"(?:[{group}'’]|{_SPACE})"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{mark}\d{{3}})+|[1-9]\d?(?:{mark}\d\d)+{mark}\d{{3}}"  # the last as in India
    fits = pc.match_substring_regex(texts, rf"^[+-]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?$")
    return pc.replace_substring(pc.replace_substring_regex(pc.if_else(fits, texts, None), mark, ""), decimal, ".")
