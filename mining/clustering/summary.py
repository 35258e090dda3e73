"""What people are shown of a clustering: a description of each cluster, and a map."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from learners.rules import Rule
from mining.clustering.describing import Describer
from mining.clustering.features import Floats, Integers
from mining.clustering.space import Space

TYPICAL = 3
ON_THE_MAP = 1200


@dataclass(frozen=True)
class Group:
    """`precision` is the share of the rule's records that are in the cluster, and `coverage` the reverse."""

    cluster: int
    size: int
    rule: Rule
    precision: float
    coverage: float
    typical: list[int]  # row positions, the most central first


@dataclass(frozen=True)
class Summary:
    groups: list[Group]  # no empty ones
    mapped: Integers  # the row positions on the map
    places: Floats  # (len(mapped), 2), from 0 to 1


def summarize(space: Space, clusters: Integers) -> Summary:
    sizes = np.bincount(clusters)
    members = sparse.csr_array((np.ones(len(clusters), dtype=np.float32), (clusters, np.arange(len(clusters)))))
    centres = (members @ space.points) / np.maximum(sizes, 1)[:, None]
    describer = Describer(space)
    groups = []
    for cluster in np.flatnonzero(sizes).tolist():
        inside, size = clusters == cluster, int(sizes[cluster])
        rule = describer.rule_for(inside[space.sample])
        matches = rule.matches(space.frame)
        hits = int((matches & inside).sum())
        typical = _typical(space, np.flatnonzero(matches & inside), centres[cluster])
        groups.append(Group(cluster, size, rule, hits / int(matches.sum()), hits / size, typical))
    mapped = np.unique([*space.order[:ON_THE_MAP], *(row for group in groups for row in group.typical)])
    return Summary(groups, mapped, _places(space.points[mapped], centres, sizes))


def _typical(space: Space, rows: Integers, centre: Floats) -> list[int]:
    """Return the records nearest the centre, without repeats."""
    rows = rows[:: len(rows) // 20_000 + 1]
    nearest = rows[np.argsort(((space.points[rows] - centre) ** 2).sum(axis=1), kind="stable")[:200]]
    firsts = np.unique(space.points[nearest], axis=0, return_index=True)[1]
    return nearest[np.sort(firsts)[:TYPICAL]].tolist()


def _places(points: Floats, centres: Floats, sizes: Integers) -> Floats:
    """Project on the plane that keeps the centres farthest apart, and, where that leaves a choice, the records."""
    scatter = (centres.T * sizes) @ centres / sizes.sum() + 0.05 * points.T @ points / len(points)
    axes = np.linalg.eigh(scatter)[1][:, :-3:-1]
    # An eigenvector's sign is arbitrary; fixing it keeps the map from flipping between answers.
    places = points @ (axes * np.where(np.linspace(1, 2, len(axes)) @ axes < 0, -1, 1))
    places = np.pad(places, ((0, 0), (0, 2 - places.shape[1])))
    spans = np.ptp(places, axis=0)
    return np.where(spans > 1e-6, (places - places.min(axis=0)) / np.maximum(spans, 1e-6), 0.5)
