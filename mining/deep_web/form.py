"""A search form: its inputs, the cells that their values span, and the outputs to survey."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learners.rules import Condition, Missing, Range, Rule, Values
from learners.rules.conditions import Mask
from learners.tables.errors import quoted
from mining.deep_web.errors import SurveyError

MAX_CELLS = 100_000

Query = Mapping[str, Any]  # by attribute: a value, a pandas Interval, or None for missing


class Source(Protocol):
    """Records behind a search form.

    Three attributes are optional: `max_results`, if only so many results of a search can be reached;
    `takes_offset = False`, if results always start at the first; and `wait_for_records(query)`, if the source may
    find nothing for a while, as a remote one does that is being rebuilt.
    """

    def count(self, query: Query) -> int: ...

    def fetch(self, query: Query, offset: int, limit: int) -> Sequence[Mapping[str, Any]]: ...


def bins(cuts: Iterable[float]) -> list[pd.Interval]:
    """Return the intervals that cuts make: `bins([25, 50])` is up to 25, over 25 up to 50, and over 50."""
    edges = [-math.inf, *sorted({float(cut) for cut in cuts}), math.inf]
    if len(edges) < 3 or not all(map(math.isfinite, edges[1:-1])):
        raise SurveyError("Bins need one or more cuts, each a finite number.")
    return [pd.Interval(low, high) for low, high in pairwise(edges)]


def is_missing(value: object) -> bool:
    return bool(pd.api.types.is_scalar(value) and pd.isna(value))


def condition_of(attribute: str, value: Any) -> Condition:
    """Return the test that one entry of a query stands for."""
    if is_missing(value):
        return Missing(attribute)
    if not isinstance(value, pd.Interval):
        return Values(attribute, (_plain(value),))
    ends = {"gte" if value.closed_left else "gt": value.left, "lte" if value.closed_right else "lt": value.right}
    return Range(attribute, **{key: _whole(end) for key, end in ends.items() if math.isfinite(end)})


def rule_of(query: Query) -> Rule:
    return Rule(tuple(condition_of(attribute, value) for attribute, value in query.items()))


class Input:
    """One field of the form, and what can be entered in it."""

    def __init__(self, name: str, values: Iterable[Any]) -> None:
        if isinstance(values, str) or not isinstance(values, Iterable) or not (listed := list(values)):
            raise SurveyError(f"Input {quoted(name)} needs a list of values.")
        self.name, self.values = name, listed
        self.conditions = [condition_of(name, value) for value in listed]
        intervals = [value for value in listed if isinstance(value, pd.Interval)]
        self.is_binned = bool(intervals)
        if intervals and len(intervals) < sum(not is_missing(value) for value in listed):
            raise SurveyError(f"Input {quoted(name)} mixes intervals with single values.")
        repeats = max(Counter(self.conditions).values()) > 1
        if repeats or any(first.overlaps(second) for first, second in pairwise(sorted(intervals))):
            raise SurveyError(f"The values of input {quoted(name)} repeat or overlap, so records would count twice.")

    @cached_property
    def series(self) -> pd.Series:
        """The values as a column that conditions can test. An interval is given by its lowest number."""
        return self._series("left")

    def meets(self, condition: Condition) -> Mask:
        """Return which values meet a condition."""
        inside = condition.test(self.series)
        if self.is_binned and not isinstance(condition, Missing):
            splits_a_bin = (inside != condition.test(self._series("right"))).any()
            if splits_a_bin or not inside.any() or not isinstance(condition, Range):
                raise SurveyError(f"Input {quoted(self.name)} is known only by its bins. Use their bounds.")
        return inside

    def _series(self, end: str) -> pd.Series:
        def point(value: Any) -> Any:
            if not isinstance(value, pd.Interval):
                return None if is_missing(value) else _plain(value)
            edge = float(getattr(value, end))
            return edge if getattr(value, f"closed_{end}") else np.nextafter(edge, np.inf if end == "left" else -np.inf)

        return pd.Series([point(value) for value in self.values])


class Form:
    """What to survey. A cell is one value of every input; cells are numbered with the last input running fastest."""

    def __init__(
        self,
        inputs: Mapping[str, Iterable[Any]],
        outputs: Iterable[str],
        cuts: Mapping[str, Iterable[float]] | None = None,
        kinds: Mapping[str, str] | None = None,
    ) -> None:
        """`cuts` bin numeric outputs. An output's kind is inferred from its values, unless `kinds` has it."""
        self.kinds = {name: str(kind) for name, kind in (kinds or {}).items()}
        self.inputs = {name: Input(name, values) for name, values in inputs.items()}
        self.outputs = [] if isinstance(outputs, str) else list(dict.fromkeys(outputs))
        self.cuts = {name: [float(cut) for cut in points] for name, points in (cuts or {}).items()}
        self.shape = tuple(len(field.values) for field in self.inputs.values())
        self.size = math.prod(self.shape)
        if not self.inputs or not self.outputs:
            raise SurveyError("A survey needs one or more inputs and a list of one or more outputs.")
        if both := [name for name in self.outputs if name in self.inputs]:
            raise SurveyError(f"{quoted(both[0])} can't be both an input and an output.")
        if unknown := [name for name in self.cuts if name not in self.outputs]:
            raise SurveyError(f"There are cuts for {quoted(unknown[0])}, which is not an output.")
        if self.size > MAX_CELLS:
            raise SurveyError(
                f"The inputs' values combine in {self.size:,} ways, and each takes a request to count. "
                f"The limit is {MAX_CELLS:,}: use fewer inputs or wider bins."
            )
        self.bins = {name: bins(points) for name, points in self.cuts.items()}

    @cached_property
    def positions(self) -> NDArray[np.intp]:
        """For each cell, the position of each input's value: cells × inputs."""
        return np.indices(self.shape).reshape(len(self.shape), -1).T

    def query(self, cell: int) -> dict[str, Any]:
        return {field.name: field.values[at] for field, at in self._entries(cell)}

    def rule(self, cell: int) -> Rule:
        return Rule(tuple(field.conditions[at] for field, at in self._entries(cell)))

    def cells_meeting(self, condition: Condition) -> Mask:
        axis = list(self.inputs).index(condition.column)
        return self.inputs[condition.column].meets(condition)[self.positions[:, axis]]

    def to_dict(self) -> dict[str, Any]:
        inputs = {name: [_stored(value) for value in field.values] for name, field in self.inputs.items()}
        # Pairs, because JSON stores need not keep the order of keys, and the cells' numbers depend on it.
        pairs = [list(pair) for pair in inputs.items()]
        return {"inputs": pairs, "outputs": self.outputs, "cuts": self.cuts, "kinds": self.kinds}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        inputs = {name: [_restored(value) for value in values] for name, values in stored["inputs"]}
        return cls(inputs, stored["outputs"], stored["cuts"], stored["kinds"])

    def _entries(self, cell: int) -> Iterable[tuple[Input, int]]:
        return zip(self.inputs.values(), self.positions[cell].tolist(), strict=True)


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, str | int | float) else str(value)


def _whole(number: float) -> float:
    return int(number) if float(number).is_integer() else float(number)


def _stored(value: Any) -> Any:
    if isinstance(value, pd.Interval):
        ends = [float(end) if math.isfinite(end) else None for end in (value.left, value.right)]
        return {"left": ends[0], "right": ends[1], "closed": value.closed}
    return None if is_missing(value) else _plain(value)


def _restored(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    left, right = value["left"], value["right"]
    return pd.Interval(-math.inf if left is None else left, math.inf if right is None else right, value["closed"])
