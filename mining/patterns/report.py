"""What the Sequences page, its API and `agq patterns` all show."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mining.patterns.counting import Counts, count_patterns, spans_of
from mining.patterns.strands import PatternError, strands_of

MAX_CLUSTERS = 20
EXCERPT = 600  # characters
_CLUSTER_CELLS = 2_000_000

Json = dict[str, Any]


@dataclass(frozen=True)
class Search:
    """Patterns, how to read them, and the thresholds of which a record must reach one to be flagged.

    With no threshold, one match flags a record.
    """

    patterns: tuple[str, ...]
    iupac: bool = False
    both_strands: bool = False
    min_count: int | None = None
    min_coverage: float | None = None
    clusters: int = 0

    def __post_init__(self) -> None:
        strands_of(self.patterns, iupac=self.iupac, both_strands=self.both_strands)
        # Letter case doesn't count, so the same pattern in another case would count every match twice.
        distinct: dict[str, str] = {}
        for pattern in self.patterns:
            distinct.setdefault(pattern.lower(), pattern)
        object.__setattr__(self, "patterns", tuple(distinct.values()))
        if self.min_count is not None and self.min_count < 1:
            raise PatternError("The count that flags a record must be 1 or more.")
        if self.min_coverage is not None and not 0 < self.min_coverage <= 1:
            raise PatternError("The coverage that flags a record must be above 0 and at most 1.")
        if self.clusters and not 2 <= self.clusters <= MAX_CLUSTERS:
            raise PatternError(f"Ask for 2 to {MAX_CLUSTERS} clusters, or none.")

    def count(self, cells: pd.Series, progress: Callable[[float], None] = lambda done: None) -> Counts:
        return count_patterns(cells, self.patterns, iupac=self.iupac, both_strands=self.both_strands, progress=progress)

    def flags(self, counts: Counts) -> NDArray[np.bool_]:
        by_count = counts.totals >= (self.min_count or (np.inf if self.min_coverage else 1))
        return by_count | (counts.coverage >= (self.min_coverage or np.inf))

    def cluster(self, counts: Counts) -> NDArray[np.intp] | None:
        """Cluster records by k-means on their counts, if asked. Clusters count from 1 by size; an empty cell gets 0."""
        return _k_means(counts, self.clusters) if self.clusters else None


def longest_column(frame: pd.DataFrame) -> str:
    """Return the column whose texts are longest, to judge by the first records."""
    texts = frame.head(1_000).select_dtypes(exclude=["number", "datetime"])
    if texts.columns.empty:
        raise PatternError("No column holds text to search.")
    return max(texts.columns, key=lambda name: texts[name].astype("str").str.len().sum())


def pattern_report(
    cells: pd.Series, search: Search, counts: Counts, clusters: NDArray[np.intp] | None = None, *, top: int = 20
) -> Json:
    """Sum up `counts`: each pattern, the `top` flagged records with their matches marked, and the clusters."""
    totals, coverage = counts.totals, counts.coverage
    flagged = np.flatnonzero(search.flags(counts))
    by = (totals, coverage) if search.min_coverage and not search.min_count else (coverage, totals)
    rows = flagged[np.lexsort([-measure[flagged] for measure in by])[:top]]
    shown = cells.iloc[rows].astype("str")
    spans = spans_of(shown, search.patterns, iupac=search.iupac, both_strands=search.both_strands)
    return {
        "column": cells.name,
        "rows": len(cells),
        "flagged": len(flagged),
        "patterns": [
            {"pattern": pattern, "matches": int(each.sum()), "records": int((each > 0).sum()), "most": int(each.max())}
            for pattern, each in zip(search.patterns, counts.matches.T if len(cells) else [], strict=False)
        ],
        "records": [
            {
                "row": int(row),
                "matches": int(totals[row]),
                "coverage": round(float(coverage[row]), 4),
                "length": len(text),
                "cluster": None if clusters is None else int(clusters[row]) or None,
                "excerpt": _excerpt(text, covered),
            }
            for row, text, covered in zip(rows, shown, spans, strict=True)
        ],
        "clusters": [] if clusters is None else _cluster_summaries(clusters, counts, search),
    }


def _k_means(counts: Counts, clusters: int) -> NDArray[np.intp]:
    from sklearn.cluster import KMeans  # which takes a second to load

    numbers = np.zeros(len(counts.matches), np.intp)
    filled = np.flatnonzero(counts.lengths)
    if not len(filled):
        return numbers
    step = max(1_000, _CLUSTER_CELLS // max(20, counts.matches.shape[1]))
    sample = np.random.default_rng(0).permutation(filled)[:step]
    distinct, weights = np.unique(counts.matches[sample], axis=0, return_counts=True)
    # The square root gives counts an even spread, so that the commonest pattern doesn't decide alone.
    model = KMeans(min(clusters, len(distinct)), n_init=4, random_state=0).fit(np.sqrt(distinct), sample_weight=weights)
    parts = np.split(filled, range(step, len(filled), step))
    found = np.concatenate([model.predict(np.sqrt(counts.matches[part])) for part in parts])
    numbers[filled] = np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found] + 1
    return numbers


def count_columns(cells: pd.Series, search: Search, counts: Counts) -> pd.DataFrame:
    """Return one column of counts a pattern, named "TATA count". A missing cell has no count."""
    names = [f"{pattern} count" for pattern in search.patterns]
    columns = pd.DataFrame(counts.matches, columns=names, index=cells.index).astype("Int32")
    columns.loc[cells.isna().to_numpy()] = pd.NA
    return columns


def _cluster_summaries(clusters: NDArray[np.intp], counts: Counts, search: Search) -> list[Json]:
    flags = search.flags(counts)
    return [
        {
            "cluster": number,
            "records": int(members.sum()),
            "flagged": int(flags[members].sum()),
            "mean_matches": counts.matches.mean(axis=0, where=members[:, None]).round(2).tolist(),
        }
        for number in range(1, clusters.max(initial=0) + 1)
        if (members := clusters == number).any()
    ]


def _excerpt(text: str, spans: list[tuple[int, int]]) -> list[Json]:
    """Cut a text, from a little before its first match, into pieces that match and pieces that don't."""
    first = max(0, min(spans[0][0] - 30, len(text) - EXCERPT))
    last = min(len(text), first + EXCERPT)
    cuts = [first, *(min(place, last) for span in spans if span[0] < last for place in span), last]
    pieces = [(text[start:end], at % 2 == 1) for at, (start, end) in enumerate(pairwise(cuts))]
    pieces = [("…" * (first > 0), False), *pieces, ("…" * (last < len(text)), False)]
    return [{"text": piece, "match": match} for piece, match in pieces if piece]
