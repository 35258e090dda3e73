"""The order of a column's values, where they form a scale."""

import math
import re
from collections.abc import Callable, Sequence

# Steps from low to high; "/" joins the names of one step.
_SCALES = (
    "none/no/absent/normal, minimal/trace, slight, mild, moderate, marked, severe, very severe, extreme/critical",
    "none, very low/vlow, low, medium/med/mid/moderate/normal/average/intermediate, high, very high/vhigh, critical",
    "tiny/very small, small, medium/med, large/big, very large/extra large/huge",
    "xxs, xs, s, m, l, xl, xxl",
    "never, almost never, rarely/seldom, occasionally, sometimes, often/frequently, very often, usually, "
    "almost always, always",
    "never, yearly, quarterly, monthly, weekly, daily",
    "very poor/very bad, poor/bad, fair/average/ok, good, very good, excellent",
    "unacceptable/unacc, acceptable/acc, good, very good/vgood",
    "strongly disagree, disagree, somewhat disagree, neutral/neither agree nor disagree, somewhat agree, agree, "
    "strongly agree",
    "very dissatisfied, dissatisfied, somewhat dissatisfied, neutral, somewhat satisfied, satisfied, very satisfied",
    "very unlikely, unlikely, neutral/possible, likely, very likely",
    "not at all, a little/slightly, somewhat, moderately, quite a bit, very/very much, extremely",
    "absent, reduced/decreased, normal, increased/elevated",
    "underweight, normal/normal weight, overweight, obese",
    "much worse, worse, same/unchanged, better, much better",
    "cold, cool, mild/normal, warm, hot",
    "first/1st, second/2nd, third/3rd, fourth/4th, fifth/5th",
    "0, i, ii, iii, iv, v, vi",
)
_RANKS = [{name: rank for rank, step in enumerate(scale.split(", ")) for name in step.split("/")} for scale in _SCALES]
_NUMBER = r"(-?\d+(?:\.\d+)?)"
_UNIT = r"(?: ?(?:%|years?|yrs?|months?|weeks?|days?|hours?|kg|cm|mm))?"
_BETWEEN = re.compile(rf"[\[(]?{_NUMBER} ?(?:[-–,]|to|<=? ?\w+ ?<=?) ?{_NUMBER}[\])]?{_UNIT}")
_BELOW = re.compile(rf"(?:<=?|≤|under|below|less than|up to) ?{_NUMBER}{_UNIT}")
_ABOVE = re.compile(rf"(?:>=?|≥|over|above|more than) ?{_NUMBER}{_UNIT}|{_NUMBER} ?(?:\+|more|or more|and over){_UNIT}")
_EXACTLY = re.compile(rf"{_NUMBER}{_UNIT}")

Span = tuple[float, float]


def in_order(levels: Sequence[str]) -> list[str] | None:
    """Return the levels from low to high if they form a known scale or ranges that don't overlap."""
    if not 2 <= len(levels) <= 100:
        return None
    names = [re.sub(r"^(stage|grade|class) ", "", re.sub(r"_|(?<=[a-z])-", " ", level.lower())) for level in levels]
    # Two letters such as M and S are more often initials than sizes.
    ranks = _RANKS if len(levels) > 2 or min(map(len, names)) > 2 else []
    placings: list[Callable[[str], Span | int | None]] = [*(scale.get for scale in ranks), _span]
    for place in placings:
        places = [place(name) for name in names]
        if None not in places and len(set(places)) == len(places) and _apart(places):
            return [level for _, level in sorted(zip(places, levels, strict=True))]
    return None


def _span(name: str) -> Span | None:
    if match := _BETWEEN.fullmatch(name):
        return float(match[1]), float(match[2])
    if match := _BELOW.fullmatch(name):
        return -math.inf, float(match[1])
    if match := _ABOVE.fullmatch(name):
        return float(match[1] or match[2]), math.inf
    if match := _EXACTLY.fullmatch(name):
        return float(match[1]), float(match[1])
    return None


def _apart(places: Sequence[Span | int | None]) -> bool:
    ends = [end for span in sorted(place for place in places if isinstance(place, tuple)) for end in span]
    return ends == sorted(ends)
