"""A mined rule with its counts, and the thresholds that it met."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from learners.rules import Rule
from mining.peculiarity.relevance import Relation

MOST_CONDITIONS = 3
FEWEST_RECORDS = 5

RuleKind = Literal["association", "exception", "peculiarity"]


class MiningError(ValueError):
    """A search that can't be run. The message is written for the person who asked for it."""


@dataclass(frozen=True)
class Thresholds:
    """`support` is the least share of records in which a common rule holds; `top` limits the rules of each kind."""

    support: float = 0.02
    confidence: float = 0.7
    top: int = 30

    def __post_init__(self) -> None:
        if not 0 < self.support <= 1:
            raise MiningError("The support must be above 0 and at most 1.")
        if not 0.5 <= self.confidence <= 1:
            raise MiningError("The confidence must be from 0.5 to 1.")
        if not 1 <= self.top <= 200:
            raise MiningError("Ask for 1 to 200 rules of each kind.")


@dataclass(frozen=True)
class Finding:
    """Of `total` records, `covered` meet `when`, `concluded` meet `then`, and `hits` meet both.

    An exception counts only among the records of the rule that it breaks.
    """

    kind: RuleKind
    when: Rule
    then: Rule
    total: int
    covered: int
    concluded: int
    hits: int
    exceptions: tuple["Finding", ...] = ()
    relation: Relation | None = None

    @classmethod
    def counted(cls, kind: RuleKind, when: Rule, then: Rule, frame: pd.DataFrame) -> "Finding":
        covered, concluded = when.matches(frame), then.matches(frame)
        hits = int((covered & concluded).sum())
        return cls(kind, when, then, len(frame), int(covered.sum()), int(concluded.sum()), hits)

    @property
    def confidence(self) -> float:
        return self.hits / max(1, self.covered)

    @property
    def elsewhere(self) -> float:
        """How often the conclusion holds in the records that the rule doesn't cover."""
        return (self.concluded - self.hits) / max(1, self.total - self.covered)

    @property
    def lift(self) -> float:
        return self.confidence * self.total / max(1, self.concluded)

    @property
    def relevance(self) -> float:
        return self.confidence * self.hits / max(1, self.concluded)
