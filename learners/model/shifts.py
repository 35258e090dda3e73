"""Moving a label's log-odds in whole groups of records, just far enough to bring its share there within bounds.

This is the projection of the model onto the bounds that is nearest in KL divergence, found by coordinate ascent on its
dual (Bregman's method). It keeps the order in which the model ranks the records of a group.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logsumexp

from learners.columns import Floats
from learners.model.link import softmax
from learners.rules import Rule, Values
from learners.rules.conditions import Mask

SWEEPS = 12
MAX_SHIFT = 15.0  # bounds that can't all hold stop here, and cancel
SETTLED = 1e-3
TINY = 1e-12


@dataclass(frozen=True)
class Region:
    """The records that one of the rules covers or, if `outside`, that none of them does."""

    rules: tuple[Rule, ...]
    outside: bool = False

    @property
    def columns(self) -> list[str]:
        return sorted({name for rule in self.rules for name in rule.columns})

    def to_dict(self) -> dict[str, Any]:
        return {"rules": [rule.to_dicts() for rule in self.rules], "outside": self.outside}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        rules = tuple(_also_as_text(Rule.from_dicts(conditions)) for conditions in stored["rules"])
        return cls(rules, bool(stored["outside"]))


@dataclass(frozen=True)
class Bounds:
    """The mean probability of the label at position `label` in a region should lie between `low` and `high`."""

    region: Region
    label: int
    low: float
    high: float


@dataclass(frozen=True)
class Shift:
    region: Region
    label: int
    log_odds: float

    def to_dict(self) -> dict[str, Any]:
        return {**self.region.to_dict(), "label": self.label, "log_odds": self.log_odds}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        return cls(Region.from_dict(stored), int(stored["label"]), float(stored["log_odds"]))


def members(regions: Iterable[Region], frame: pd.DataFrame) -> Iterator[Mask]:
    """Yield which of `frame`'s records lie in each region. Regions share rules, so each is matched once."""
    matches = cache(lambda rule: rule.matches(frame))
    for region in regions:
        covered = np.zeros(len(frame), dtype=bool)
        for rule in region.rules:
            covered |= matches(rule)
        yield ~covered if region.outside else covered


def shifted(probabilities: Floats, frame: pd.DataFrame, shifts: Sequence[Shift]) -> Floats:
    """Apply shifts to the probabilities of `frame`'s records, shaped (records, labels)."""
    if not shifts:
        return probabilities
    logits = np.log(probabilities.T.clip(TINY))
    for shift, inside in zip(shifts, members((shift.region for shift in shifts), frame), strict=True):
        logits[shift.label] += shift.log_odds * inside
    return softmax(logits).T


def fit_shifts(probabilities: Floats, frame: pd.DataFrame, wanted: Sequence[Bounds]) -> tuple[Shift, ...]:
    """Return the smallest shifts that meet the bounds on `frame`'s records, whose probabilities are given."""
    logits = np.log(probabilities.clip(TINY))
    regions = [np.flatnonzero(inside) for inside in members((bounds.region for bounds in wanted), frame)]
    amounts = np.zeros(len(wanted))
    for _ in range(SWEEPS):
        before = amounts.copy()
        for place, (bounds, rows) in enumerate(zip(wanted, regions, strict=True)):
            logits[rows, bounds.label] -= amounts[place]
            amounts[place] = _least_shift(logits[rows], bounds)
            logits[rows, bounds.label] += amounts[place]
        if np.allclose(before, amounts, atol=SETTLED):
            break
    return tuple(
        Shift(bounds.region, bounds.label, float(amount))
        for bounds, amount in zip(wanted, amounts, strict=True)
        if amount
    )


def _least_shift(logits: Floats, bounds: Bounds) -> float:
    if not len(logits):
        return 0.0
    log_odds = logits[:, bounds.label] - logsumexp(np.delete(logits, bounds.label, axis=1), axis=1)
    share = expit(log_odds).mean()
    if bounds.low <= share <= bounds.high:
        return 0.0
    target = np.clip(share, bounds.low, bounds.high)

    def excess(shift: float) -> float:
        return float(expit(log_odds + shift).mean() - target)

    limit = MAX_SHIFT if share < target else -MAX_SHIFT
    is_within_reach = excess(limit) * limit > 0
    return float(brentq(excess, 0, limit, xtol=SETTLED / 10)) if is_within_reach else limit


def _also_as_text(rule: Rule) -> Rule:
    """A category that held True or 3 in the pool holds "True" or "3" when it is read from a file."""
    conditions = [
        replace(one, values=tuple(dict.fromkeys([*one.values, *map(str, one.values)])))
        if isinstance(one, Values)
        else one
        for one in rule.conditions
    ]
    return Rule(tuple(conditions))
