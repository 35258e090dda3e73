"""Peculiarity rules across tables. Each table's rare values are carried along its keys, so nothing is joined."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import bdtrc

from learners.rules import Vocabulary, vocabulary_of
from learners.tables.errors import quoted
from mining.rules.findings import MiningError, Thresholds
from mining.rules.rare import Pair, RareValues, mostly_within, relevant_pairs, strength
from mining.rules.sentences import clause, figures
from mining.rules.significance import needed

MAX_TABLES = 20
_MOST_CARRIED = 50_000_000  # pairs of a rare value and a record that it reaches

Json = dict[str, Any]


@dataclass(frozen=True)
class Link:
    """Records of `table` and `other` belong together where `key` equals `other_key`."""

    table: str
    key: str
    other: str
    other_key: str

    def reversed(self) -> "Link":
        return Link(self.other, self.other_key, self.table, self.key)


@dataclass(frozen=True)
class _Step:
    """A link as two sparse matrices of records × the keys that both tables have."""

    link: Link
    near: sparse.csr_array
    far: sparse.csr_array

    def reversed(self) -> "_Step":
        return _Step(self.link.reversed(), self.far, self.near)

    @property
    def keys(self) -> int:
        return self.near.shape[1]


def linked_report(
    tables: Mapping[str, pd.DataFrame],
    links: Sequence[Link],
    thresholds: Thresholds | None = None,
    *,
    vocabularies: Mapping[str, Vocabulary] | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> Json:
    """Return the rules between every two tables that links connect, and the tables by their best rule.

    A rule counts keys: "of 14 patients with a lab record where…, 13 have a prescription where…".
    """
    thresholds = thresholds or Thresholds()
    _check(tables, links)
    steps = [_step(link, tables) for link in links]
    steps += [step.reversed() for step in steps]
    rare: dict[str, RareValues] = {}
    for name, frame in tables.items():
        own = [step for step in steps if step.link.table == name]
        reachable = any(step.keys for step in own)
        rare[name] = RareValues.of(frame.drop(columns=[step.link.key for step in own]) if reachable else frame[[]])
        progress(0.7 * len(rare) / len(tables))
    relevant = [name for name in tables if rare[name].conditions]
    enough = needed(sum(len(values.conditions) for values in rare.values()) ** 2)
    found = [
        entry
        for first, second in combinations(relevant, 2)
        if (path := _path(first, second, steps))
        for entry in _across(path, rare, thresholds, enough)
    ]
    found.sort(key=lambda entry: -_strength(entry[0]))
    words = vocabularies or {name: vocabulary_of(tables[name]) for name in relevant}
    rules = [_rule_report(*entry, words) for entry in found]
    summaries = [_table_report(name, rare[name], steps, rules) for name in tables]
    order = dict.fromkeys([*(name for rule in rules for name in (rule["table"], rule["other"])), *relevant, *tables])
    return {
        "tables": sorted(summaries, key=lambda summary: list(order).index(summary["table"])),
        "rules": rules[: thresholds.top],
    }


def _check(tables: Mapping[str, pd.DataFrame], links: Sequence[Link]) -> None:
    if not links:
        raise MiningError("Link the tables by at least one pair of key columns.")
    if len(tables) > MAX_TABLES:
        raise MiningError(f"There are more than {MAX_TABLES} tables, which is the limit.")
    for link in links:
        if link.table == link.other:
            raise MiningError(f"{quoted(link.table)} can't be linked to itself.")
        for table, key in ((link.table, link.key), (link.other, link.other_key)):
            if table not in tables:
                raise MiningError(f"There is no table {quoted(table)}. The tables: {', '.join(map(quoted, tables))}.")
            if key not in tables[table].columns:
                raise MiningError(f"{quoted(table)} has no column {quoted(key)}.")
    if len({frozenset((link.table, link.other)) for link in links}) < len(links):
        raise MiningError("Two tables can be linked by only one pair of key columns.")


def _step(link: Link, tables: Mapping[str, pd.DataFrame]) -> _Step:
    sides = [pd.factorize(tables[link.table][link.key]), pd.factorize(tables[link.other][link.other_key])]
    # One file may hold 120 where another has "00120" or "120.0", and "ab1" where another has "AB1".
    as_numbers = any(pd.api.types.is_numeric_dtype(values) for _, values in sides)
    spelled = [_spelled(pd.Series(np.asarray(values)), as_numbers) for _, values in sides]
    shared = pd.Index(spelled[0].dropna().unique()).intersection(spelled[1].dropna().unique())
    matrices = []
    for (codes, _), values in zip(sides, spelled, strict=True):
        keys = np.append(shared.get_indexer(values), -1)[codes]
        rows = np.flatnonzero(keys >= 0)
        cells = (np.ones(len(rows), np.int32), (rows, keys[rows]))
        matrices.append(sparse.csr_array(cells, shape=(len(keys), len(shared))))
    return _Step(link, *matrices)


def _spelled(values: pd.Series, as_numbers: bool) -> pd.Series:
    text = values.astype("str").str.strip().str.lower()
    return text.str.replace(r"^0*(\d+?)(?:\.0*)?$", r"\1", regex=True) if as_numbers else text


def _path(start: str, end: str, steps: list[_Step]) -> list[_Step] | None:
    paths: dict[str, list[_Step]] = {start: []}
    for table in (queue := [start]):
        for step in steps:
            if step.keys and step.link.table == table and step.link.other not in paths:
                paths[step.link.other] = [*paths[table], step]
                queue.append(step.link.other)
    return paths.get(end)


def _across(
    path: list[_Step], rare: dict[str, RareValues], thresholds: Thresholds, enough: float
) -> Iterator[tuple[Pair, str, str, Link]]:
    # Records that share a key aren't independent evidence, so the link with the fewest keys gives the unit.
    at = min(range(len(path)), key=lambda at: path[at].keys)
    routes = path[: at + 1], [step.reversed() for step in reversed(path[at:])]
    names = [route[0].link.table for route in routes]
    sides = [_carried(rare[name], route) for name, route in zip(names, routes, strict=True)]
    sizes = [_records_behind(route) for route in routes]
    pairs = [
        (pair, side)
        for side in (0, 1)
        for pair, _ in zip(
            relevant_pairs(sides[side], sides[1 - side], thresholds.confidence, enough), range(2_000), strict=False
        )
    ]
    kept: list[tuple[tuple[frozenset[str], ...], Pair]] = []
    for pair, side in sorted(pairs, key=lambda entry: (-_strength(entry[0]), entry[0].finding.covered)):
        columns = (pair.finding.when.columns, pair.finding.then.columns)[:: 1 - 2 * side]
        if any(columns == known and _overlap(pair, other) for known, other in kept):
            continue
        if _surprise_given_sizes(pair, sides[side].rows(pair.when), sizes[1 - side]) >= enough:
            kept.append((columns, pair))
            yield pair, names[side], names[1 - side], routes[side][-1].link
            if len(kept) == thresholds.top:
                return


def _carried(rare: RareValues, route: list[_Step]) -> RareValues:
    """Return which keys of the route's last link each rare value reaches."""
    reached = rare.holders
    for matrix in _hops(route):
        if np.diff(matrix.indptr)[reached.indices].sum(dtype=np.int64) > _MOST_CARRIED:
            raise MiningError("These links tie too many records to each other. Link by a more specific key.")
        reached = ((reached @ matrix) > 0).astype(np.int32)
    return RareValues(rare.conditions, reached)


def _records_behind(route: list[_Step]) -> NDArray[np.float64]:
    sizes = np.ones(route[0].near.shape[0])
    for matrix in _hops(route):
        sizes = sizes @ matrix
    return sizes


def _hops(route: list[_Step]) -> Iterator[sparse.csr_array]:
    for step in route[:-1]:
        yield step.near
        yield step.far.T.tocsr()
    yield route[-1].near


def _surprise_given_sizes(pair: Pair, covered: NDArray[np.integer], sizes: NDArray[np.float64]) -> float:
    """Allow for keys with many records, which have some of every rare value by chance alone."""
    distinct, counts = np.unique(sizes, return_counts=True)
    low, high = -40.0, 5.0
    for _ in range(30):  # find the rate a record at which as many keys have the value as do
        rate = np.exp(middle := (low + high) / 2)
        low, high = (middle, high) if -np.expm1(-rate * distinct) @ counts < pair.finding.concluded else (low, middle)
    chance = -np.expm1(-rate * sizes[covered]).mean()
    return float(-np.log(max(bdtrc(pair.finding.hits - 1, len(covered), chance), 1e-300)))


def _overlap(first: Pair, second: Pair) -> bool:
    return mostly_within(first.rows, second.rows) or mostly_within(second.rows, first.rows)


def _strength(pair: Pair) -> float:
    return float(strength(pair.finding.covered, pair.finding.concluded, pair.finding.hits))


def _rule_report(pair: Pair, table: str, other: str, link: Link, words: Mapping[str, Vocabulary]) -> Json:
    finding = pair.finding
    when, then = clause(finding.when, words[table]), clause(finding.then, words[other])
    return {
        **figures(finding),
        "table": table,
        "other": other,
        "key": link.key,
        "when_text": when,
        "then_text": then,
        "text": f"In {table}, {when} → in {other}, {then}",
    }


def _table_report(name: str, rare: RareValues, steps: list[_Step], rules: list[Json]) -> Json:
    own = [rule for rule in rules if name in (rule["table"], rule["other"])]
    linked = sum((np.diff(step.near.indptr) for step in steps if step.link.table == name), start=np.zeros(1))
    return {
        "table": name,
        "rows": rare.holders.shape[1],
        "linked": int(np.count_nonzero(linked)),
        "rare_values": len(rare.conditions),
        "rules": len(own),
        "relevance": own[0]["relevance"] if own else 0.0,
    }
