"""Association rules without their redundant variants, each with the exceptions that overturn it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd

from learners.rules import Condition, Missing, Range, Rule
from mining.itemsets import Bits, count, pack
from mining.peculiarity.columns import Quantity, columns_of
from mining.rules.candidates import WIDEST_CONCLUSION, Candidates
from mining.rules.findings import FEWEST_RECORDS, Finding, Thresholds
from mining.rules.items import cuts_of, items_of, opposite
from mining.rules.significance import information, surprise

SAMPLE = 32_768
_CUTS, _CUTS_FOR_LABELS, _FINE_CUTS = 5, 25, 100  # few conclusions leave room to search more cuts
_MOST_EXCEPTIONS = 2
_MOST_ON_SAME_COLUMNS = 4
_MOST_ERRORS_LEFT = 0.6  # by a rule, of those among the records that it leaves out
_MOST_ERRORS_LEFT_BY_A_CONDITION = 0.8


def common_rules(
    frame: pd.DataFrame,
    thresholds: Thresholds,
    *,
    label: str | None = None,
    known: Sequence[Finding] = (),
    progress: Callable[[float], None] = lambda done: None,
) -> list[Finding]:
    """Search a sample for rules that conclude `label`, or else any column, and count them in the whole frame.

    Variants of the `known` rules are left out.
    """
    size = min(len(frame), int(np.clip(SAMPLE * (50 / max(1, frame.shape[1])) ** 2, 2_048, SAMPLE)))
    sample = frame.iloc[np.sort(np.random.default_rng(0).choice(len(frame), size, replace=False))]
    columns = list(columns_of(sample))
    if len(columns) < 2:
        return []
    least = max(FEWEST_RECORDS, thresholds.support * size)
    items = items_of(columns, _CUTS if label is None else _CUTS_FOR_LABELS)
    candidates = Candidates(sample, items, label, least, thresholds.confidence)
    selection = _Selection(candidates, sample, {c.name: c for c in columns if isinstance(c, Quantity)})
    selection.kept += [selection.draft(then, one.when.conditions) for one in known for then in one.then.conditions]
    findings: list[Finding] = []
    for numbers in candidates.ranked(lambda done: progress(0.8 * done)):
        then, *when = (candidates.items[number] for number in numbers)
        if (draft := selection.consider(then, when)) and (finding := _counted(draft, frame, thresholds)):
            findings.append(finding)
            if len(findings) == thresholds.top:
                break
    return findings


@dataclass(frozen=True)
class _Draft:
    then: Condition
    when: tuple[Condition, ...]
    concluded: Bits
    cover: Bits
    columns: frozenset[str]
    exceptions: tuple["_Draft", ...] = ()

    @cached_property
    def is_equivalence(self) -> bool:
        return len(self.when) == 1 and np.array_equal(self.cover, self.concluded)


def _counted(draft: _Draft, frame: pd.DataFrame, thresholds: Thresholds) -> Finding | None:
    finding = Finding.counted("association", _rule_of(draft.when, frame), Rule((draft.then,)), frame)
    if finding.confidence < thresholds.confidence or finding.hits < thresholds.support * len(frame):
        return None
    exceptions = []
    for each in draft.exceptions:
        covered = frame.loc[finding.when.matches(frame), list(each.columns)]
        when = Rule((*finding.when.conditions, each.when[-1]))
        exceptions.append(Finding.counted("exception", when, Rule((each.then,)), covered))
    return replace(finding, exceptions=tuple(e for e in exceptions if e.confidence >= thresholds.confidence))


def _rule_of(conditions: Sequence[Condition], frame: pd.DataFrame) -> Rule:
    """Join conditions, with a column's two bounds as one range: "9–12" for whole numbers."""
    joined: dict[str, Condition] = {}
    for condition in conditions:
        if isinstance(condition, Range) and isinstance(other := joined.get(condition.column), Range):
            bounds = other.bounds | condition.bounds
            if pd.api.types.is_integer_dtype(frame[condition.column]):
                bounds["lte"] = int(np.ceil(float(bounds.pop("lt")))) - 1
            condition = Range(condition.column, **bounds)
        joined[condition.column] = condition
    return Rule(tuple(joined.values()))


class _Selection:
    """Keeps a rule if each of its conditions matters, and the rules kept before it don't account for it."""

    def __init__(self, candidates: Candidates, sample: pd.DataFrame, quantities: dict[str, Quantity]) -> None:
        self.candidates, self.quantities = candidates, quantities
        self.kept: list[_Draft] = []
        self._bits = cache(lambda condition: pack(condition.test(sample[condition.column])))
        self._ladder = cache(self._cuts_and_covers)

    def consider(self, then: Condition, when: Sequence[Condition]) -> _Draft | None:
        if not self._is_new(draft := self.draft(then, when)) or not self._is_sound(draft):
            return None
        draft = self._sharpened(draft, self.candidates.everything, self.candidates.least, range(len(when) + 1))
        if not self._is_new(draft) or not self._is_sound(draft):
            return None
        draft = replace(draft, exceptions=self._exceptions(draft))
        self.kept += [draft, *draft.exceptions]
        return draft

    def draft(self, then: Condition, when: Sequence[Condition]) -> _Draft:
        columns = frozenset(condition.column for condition in (then, *when))
        return _Draft(then, tuple(when), self._bits(then), self._cover(when), columns)

    def _cover(self, conditions: Sequence[Condition]) -> Bits:
        return np.bitwise_and.reduce([self.candidates.everything, *map(self._bits, conditions)])

    def _is_sound(self, draft: _Draft) -> bool:
        # Other records don't speak for a rule merely by having no value where it concludes one.
        blank = self._bits(Missing(draft.then.column)) & ~draft.concluded & ~draft.cover
        total, covered, concluded, hits = _table(self.candidates.everything & ~blank, draft.cover, draft.concluded)
        # The rule must remove a good part of the doubt that there is without it.
        if (covered - hits) * (total - covered) > _MOST_ERRORS_LEFT * (total - covered - concluded + hits) * covered:
            return False
        needed = self.candidates.needed(len(draft.when))
        for at in range(len(draft.when)):
            wider = self._cover(draft.when[:at] + draft.when[at + 1 :]) & ~blank
            wider &= draft.cover | ~self._bits(Missing(draft.when[at].column))  # nor by having none to test
            before, _, hits_before, _ = table = _table(wider, draft.cover, draft.concluded)
            errors_before = (before - hits_before) / before
            if surprise(*table) < needed or 1 - hits / covered > _MOST_ERRORS_LEFT_BY_A_CONDITION * errors_before:
                return False
        return True

    def _is_new(self, draft: _Draft) -> bool:
        """Whether a rule still holds once the records of related rules are set aside."""
        rest, alike = self.candidates.everything, 0
        for other in self.kept:
            alike += other.columns == draft.columns
            if other.is_equivalence and other.then in (draft.then, *draft.when):
                return False  # it can be said with the other's condition
            if other.then.column == draft.then.column:
                is_simpler = len(draft.when) < len(other.when) and len(other.columns & draft.columns) == 1
                related = not is_simpler and bool((other.concluded & draft.concluded).any())
            elif len(other.when) > 1 and other.then.column in draft.columns and draft.columns <= other.columns:
                return False  # the same tie between these columns, read backwards
            else:
                related = len(other.columns & draft.columns) > 1
            rest = rest & ~other.cover if related else rest
        total, covered, concluded, hits = _table(rest, draft.cover, draft.concluded)
        return bool(
            alike < _MOST_ON_SAME_COLUMNS
            and hits >= max(self.candidates.confidence * covered, count(draft.cover & draft.concluded) / 3)
            and surprise(total, covered, concluded, hits) >= self.candidates.needed(len(draft.when))
        )

    def _sharpened(self, draft: _Draft, among: Bits, least: float, places: Sequence[int]) -> _Draft:
        """Move each bound to the cut that tells most. Place 0 is the conclusion, and the conditions follow."""
        parts = [draft.then, *draft.when]
        for at in reversed(places):
            if not isinstance(bound := parts[at], Range):
                continue
            options, covers = self._ladder(bound.column, bound.lt is None)
            others = self._cover(parts[1:at] + parts[at + 1 :] if at else parts[1:])
            sides = (others & covers, self._bits(parts[0])) if at else (others, covers)
            total, covered, concluded, hits = _table(among, *sides)
            allowed = hits >= np.maximum(least, self.candidates.confidence * covered)
            if not at:
                allowed &= count(covers) <= WIDEST_CONCLUSION * len(self.quantities[bound.column].ascending)
            telling = np.where(allowed, information(total, covered, concluded, hits), 0)
            # A move must gain more than chance would, or round cuts would give way to arbitrary ones.
            now = information(*_table(among, self._cover(parts[1:]), self._bits(parts[0])))
            if telling.max(initial=0) > now + 2:
                parts[at] = options[telling.argmax()]
        return self.draft(parts[0], parts[1:])

    def _cuts_and_covers(self, name: str, upwards: bool) -> tuple[list[Range], Bits]:
        column = self.quantities[name]
        cuts = cuts_of(column, _FINE_CUTS)
        ranges = [Range(name, **{"gte" if upwards else "lt": column.bound(cut)}) for cut in cuts]
        return ranges, pack((np.greater_equal if upwards else np.less)(column.values, np.array(cuts)[:, None]))

    def _exceptions(self, rule: _Draft) -> tuple[_Draft, ...]:
        candidates, rest = self.candidates, rule.cover
        free = np.array([item.column not in rule.columns for item in candidates.items])
        # A column that only restates the conclusion would overturn every rule.
        apart, concluded = count(candidates.covers ^ rule.concluded), count(rule.concluded)
        restates = np.minimum(apart, candidates.size - apart) <= min(concluded, candidates.size - concluded) / 100
        free &= ~np.isin(candidates.columns, candidates.columns[restates])
        found: list[_Draft] = []
        while len(found) < _MOST_EXCEPTIONS:
            strengths = candidates.overturning(candidates.extensions(rest[None], rule.concluded[None]))[0] * free
            if not strengths.any():
                break
            when = (*rule.when, candidates.items[strengths.argmax()])
            if (then := self._instead(rule, self._cover(when))) is None:
                break
            exception = self._sharpened(self.draft(then, when), rest, FEWEST_RECORDS, [len(when)])
            if surprise(*_table(rest, exception.cover, exception.concluded)) < candidates.for_exception:
                break
            found.append(exception)
            rest = rest & ~exception.cover
        return tuple(found)

    def _instead(self, rule: _Draft, cover: Bits) -> Condition | None:
        """Return what holds in place of a rule's conclusion: one other value if confident, else the opposite."""
        others = [item for item in self.candidates.items if item.column == rule.then.column]
        others = [
            item for item in others if not isinstance(item, Range) and not (self._bits(item) & rule.concluded).any()
        ]
        enough = self.candidates.confidence * count(cover)
        options = filter(None, [*others, opposite(rule.then)])
        return next((item for item in options if count(self._bits(item) & cover) >= enough), None)


def _table(among: Bits, cover: Bits, concluded: Bits) -> tuple[np.ndarray, ...]:
    return count(among), count(among & cover), count(among & concluded), count(among & cover & concluded)
