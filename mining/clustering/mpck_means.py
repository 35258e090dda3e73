"""MPCK-Means: k-means that pays for each broken constraint and learns a diagonal metric."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from mining.clustering.constraints import Constraints, Link, Pair

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]

# A column that is constant within every cluster would otherwise get an infinite weight.
LEAST_SPREAD = 0.05


class MPCKMeans(ClusterMixin, BaseEstimator):
    """Metric pairwise constrained k-means (Bilenko, Basu and Mooney, 2004), with one diagonal metric A.

    It minimises Σ (‖x − μ‖²_A − log det A), plus `weight` × ‖x_i − x_j‖²_A for each broken must-link, plus `weight` ×
    (the largest squared distance − ‖x_i − x_j‖²_A) for each broken cannot-link, over their transitive closure.

    Parameters
    ----------
    n_clusters : the number of clusters.
    weight : the price of a broken constraint.
    max_iter : the most rounds of assignment, means and metric.
    warm_start : whether `fit` starts from the previous centres and metric, which is quick after a few new constraints.
    random_state : seeds the first centres and the order of assignment.

    Attributes
    ----------
    labels_ : (n_samples,)
    cluster_centers_ : (n_clusters, n_features)
    metric_ : (n_features,), the diagonal of A.
    contradictions_ : the cannot-links left out because must-links join their records.
    n_iter_ : the rounds run.
    """

    cluster_centers_: Floats

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        weight: float = 1.0,
        max_iter: int = 200,
        warm_start: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.weight = weight
        self.max_iter = max_iter
        self.warm_start = warm_start
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: None = None, must_link: Iterable[Pair] = (), cannot_link: Iterable[Pair] = ()
    ) -> Self:
        """Cluster X, of shape (n_samples, n_features). Each constraint is a pair of row positions."""
        warm = self.warm_start and hasattr(self, "metric_")
        points = validate_data(self, X, dtype=np.float64, reset=not warm)
        if not 1 <= self.n_clusters <= len(points):
            raise ValueError(f"n_clusters={self.n_clusters} must be from 1 to n_samples={len(points)}.")
        given = ((must_link, True), (cannot_link, False))
        constraints = Constraints(Link((int(i), int(j)), same) for pairs, same in given for i, j in pairs)
        if not all(0 <= row < len(points) for row in constraints.component):
            raise ValueError(f"Constraints must name rows from 0 to {len(points) - 1}.")
        self.contradictions_ = constraints.contradictions
        random = check_random_state(self.random_state)
        variances = np.where(np.ptp(points, axis=0) > 0, points.var(axis=0), 1)
        if not warm or len(self.cluster_centers_) != self.n_clusters:
            self.metric_ = np.ones(points.shape[1]) / variances.mean()
            self.cluster_centers_ = _first_centres(points, constraints, self.n_clusters, random)
        penalties, seen = _Penalties(points, constraints, self.weight, random), set()
        for self.n_iter_ in range(1, self.max_iter + 1):  # noqa: B020
            self.labels_ = self._assign(points, penalties)
            members = np.eye(self.n_clusters)[self.labels_]
            self.cluster_centers_ = members.T @ points / members.sum(axis=0)[:, None]
            scatter = ((points - self.cluster_centers_[self.labels_]) ** 2).sum(axis=0) + penalties.scatter(
                self.labels_
            )
            self.metric_ = 1 / np.maximum(scatter / len(points), LEAST_SPREAD * variances)
            if (state := hash(self.labels_.tobytes())) in seen:  # settled, or going round in a circle
                break
            seen.add(state)
        return self

    def predict(self, X: ArrayLike) -> Integers:
        """Return the nearest centre under the learned metric."""
        check_is_fitted(self)
        return self._distances(validate_data(self, X, dtype=np.float64, reset=False)).argmin(axis=1)

    def _distances(self, points: Floats) -> Floats:
        scale = np.sqrt(self.metric_)
        return euclidean_distances(points * scale, self.cluster_centers_ * scale, squared=True)

    def _assign(self, points: Floats, penalties: "_Penalties") -> Integers:
        distances = self._distances(points)
        labels = distances.argmin(axis=1)
        labels[penalties.rows] = penalties.assign(distances[penalties.rows], self.metric_)
        for empty in np.setdiff1d(range(self.n_clusters), labels):
            can_leave = np.bincount(labels)[labels] > 1
            labels[np.where(can_leave, distances.min(axis=1), -1).argmax()] = empty
        return labels


class _Penalties:
    """The closure as matrices over the constrained records alone."""

    def __init__(self, points: Floats, constraints: Constraints, weight: float, random: np.random.RandomState) -> None:
        self.points, self.weight = points, weight
        self.rows = random.permutation(np.array(list(constraints.component), dtype=int))
        names = list(constraints.members)
        places = {name: place for place, name in enumerate(names)}
        place = np.array([places[constraints.component[row]] for row in self.rows], dtype=int)
        apart = np.zeros((len(names), len(names)), dtype=bool)
        for name in names:
            apart[places[name], [places[other] for other in constraints.apart[name]]] = True
        self.must, self.cannot = place[:, None] == place, apart[np.ix_(place, place)]
        self.widest: Floats = np.zeros(points.shape[1])
        self.labels: Integers | None = None

    def assign(self, distances: Floats, metric: Floats) -> Integers:
        """Move each constrained record in turn to where it costs least, given where the others are."""
        if not len(self.rows):
            return np.empty(0, dtype=int)
        scaled = self.points[self.rows] * np.sqrt(metric)
        between = euclidean_distances(scaled, squared=True)
        self.widest = _widest_gap(self.points, metric)
        largest = max(self.widest @ metric, between.max())
        # Leaving a must-link's partner costs the same everywhere else, so it counts as a reward for staying.
        sharing = self.weight * (self.cannot * (largest - between) - self.must * between)
        members = np.eye(distances.shape[1])
        # Each component starts where it fits best as a whole. Else its first record, perhaps a stray, drags it along.
        placed = members[(self.must @ distances).argmin(axis=1) if self.labels is None else self.labels]
        for row, costs in enumerate(distances):
            placed[row] = members[(costs + sharing[row] @ placed).argmin()]
        self.labels = placed.argmax(axis=1)
        return self.labels

    def scatter(self, labels: Integers) -> Floats:
        """Return what the broken constraints cost per unit of each column's weight."""
        together = labels[self.rows][:, None] == labels[self.rows]
        must, cannot = self.must & ~together, self.cannot & together
        cost = self._gaps(must) + np.maximum(self.widest * cannot.sum() / 2 - self._gaps(cannot), 0)
        return self.weight * cost

    def _gaps(self, pairs: NDArray[np.bool_]) -> Floats:
        """Σ (x_i − x_j)² by column, over the pairs that a symmetric matrix marks."""
        points = self.points[self.rows]
        return pairs.sum(axis=1) @ points**2 - (points * (pairs @ points)).sum(axis=0)


def _widest_gap(points: Floats, metric: Floats) -> Floats:
    """Return the squared differences of two very distant records, found in two sweeps and not among all pairs."""
    far = points[((points - points.mean(axis=0)) ** 2 @ metric).argmax()]
    gaps = (points - far) ** 2
    return gaps[(gaps @ metric).argmax()]


def _first_centres(points: Floats, constraints: Constraints, count: int, random: np.random.RandomState) -> Floats:
    """Take the neighbourhoods' means, and fill up with the centres of plain k-means that lie farthest from them."""
    centres = [points[constraints.members[name]].mean(axis=0) for name in constraints.neighbourhoods(count)]
    if len(centres) == count:
        return np.array(centres)
    distinct = len(np.unique(points, axis=0))
    spare = KMeans(min(count, distinct), n_init=3, random_state=random).fit(points).cluster_centers_
    centres = centres or [spare[0]]
    while len(centres) < count:
        centres.append(spare[euclidean_distances(spare, centres).min(axis=1).argmax()])
    return np.array(centres)
