"""The one `Rule` type, behind questions, experts' own rules and filters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from learners.rules.conditions import Condition, Mask, RuleError, condition_from_dict
from learners.rules.vocabulary import vocabulary_of


@dataclass(frozen=True, eq=False)
class Rule:
    """Conditions joined by "and", in any order. Every other column is don't-care; no conditions means all records."""

    conditions: tuple[Condition, ...] = ()

    @classmethod
    def from_dicts(cls, conditions: Iterable[Mapping[str, Any]]) -> Self:
        if not isinstance(conditions, Iterable) or isinstance(conditions, str | Mapping):
            raise RuleError("The conditions must be a list.")
        return cls(tuple(map(condition_from_dict, conditions)))

    @staticmethod
    def parse(text: str, frame: pd.DataFrame) -> "Rule":
        """Read a rule in words about the columns of `frame`, such as "bmi over 30 and not smoker"."""
        from learners.rules.parsing import parse  # which imports this module

        return parse(text, vocabulary_of(frame)).rule

    def to_dicts(self) -> list[dict[str, Any]]:
        return [condition.to_dict() for condition in self.conditions]

    @property
    def columns(self) -> frozenset[str]:
        return frozenset(condition.column for condition in self.conditions)

    def matches(self, frame: pd.DataFrame) -> Mask:
        """Return, for each record of `frame`, whether it meets every condition."""
        mask = np.ones(len(frame), dtype=bool)
        for condition in self.conditions:
            if condition.column not in frame.columns:
                raise RuleError(f"There is no column “{condition.column}”.")
            mask &= condition.test(frame[condition.column])
        return mask

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and set(self.conditions) == set(other.conditions)

    def __hash__(self) -> int:
        return hash(frozenset(self.conditions))
