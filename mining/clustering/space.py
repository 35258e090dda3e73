"""A table's records as points, and the graph along which evidence about one record reaches those near it."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches
from sklearn.utils.extmath import randomized_svd

from learners.tables import Kind, kind_of
from mining.clustering.features import FEATURES, ClusteringError, Floats, Integers

SAMPLE = 3000  # records that all fitting and searching is done on
MAX_DIMENSIONS = 64
CHUNK = 20_000
ANCHORS = 300
ANCHORS_A_RECORD = 8
# The chance that a walk takes another step, and the share of such walks. Long ones follow thin shapes to their end.
WALKS = {0.9: 0.9, 0.999: 0.1}
MAX_SUGGESTED = 10


class Space:
    """`points` has shape (records, dimensions). Ids are left out, and so are text columns not named in `text`."""

    def __init__(
        self, frame: pd.DataFrame, seed: int = 0, ignore: Collection[str] = (), text: Collection[str] = ()
    ) -> None:
        self.frame, self.seed = frame.rename(columns=str), seed
        if not self.frame.columns.is_unique:
            raise ClusteringError("Two columns have the same name.")
        if unknown := [name for name in (*ignore, *text) if str(name) not in self.frame.columns]:
            raise ClusteringError(f"There is no column “{unknown[0]}”.")
        if len(frame) < 2:
            raise ClusteringError("Finding groups takes at least two records.")
        self.order = np.random.default_rng(seed).permutation(len(frame))
        self.sample = np.sort(self.order[:SAMPLE])
        self.sample_frame = self.frame.iloc[self.sample]
        kinds = {name: kind_of(self.frame[name]) for name in self.frame.columns.drop(list(map(str, ignore)))}
        kinds = {name: kind for name, kind in kinds.items() if kind not in (Kind.ID, Kind.TEXT)}
        kinds |= dict.fromkeys(map(str, text), Kind.TEXT)
        features = (FEATURES[kind](self.sample_frame[name]) for name, kind in kinds.items())
        self.features = [feature for feature in features if np.ptp(feature.encode(feature.sample), axis=0).any()]
        if not self.features:
            raise ClusteringError("No column in use tells the records apart. Ids and free text are left out.")
        self.points = self._points()

    def __len__(self) -> int:
        return len(self.frame)

    def k_means(self, count: int) -> Floats:
        """Return up to `count` centres, the largest cluster's first."""
        if count not in self._centres:
            fitted = KMeans(min(count, self._distinct), n_init=4, random_state=self.seed).fit(self.points[self.sample])
            sizes = np.bincount(fitted.labels_, minlength=fitted.n_clusters)
            self._centres[count] = fitted.cluster_centers_[np.argsort(-sizes, kind="stable")]
        return self._centres[count]

    @cached_property
    def suggested_count(self) -> int:
        """The number of k-means clusters with the best silhouette."""
        points = self.points[self.order[:1000]]
        distances = np.sqrt(squared_distances(points, points))
        np.fill_diagonal(distances, 0)
        scores = {}
        for count in range(2, min(MAX_SUGGESTED, self._distinct, len(points) // 3) + 1):
            labels = squared_distances(points, self.k_means(count)).argmin(axis=1)
            if np.ptp(labels):
                scores[count] = silhouette_score(distances, labels, metric="precomputed")
        return max(scores, key=scores.__getitem__, default=2)

    @cached_property
    def graph(self) -> "Graph":
        return Graph(self.points, self.sample, self._anchors(), self.order[: 2 * SAMPLE])

    @cached_property
    def _centres(self) -> dict[int, Floats]:
        return {}

    @cached_property
    def _distinct(self) -> int:
        return len(np.unique(self.points[self.sample], axis=0))

    def _anchors(self) -> Floats:
        points = np.unique(self.points[self.sample], axis=0)
        if len(points) <= ANCHORS:
            return points
        return KMeans(ANCHORS, init="random", n_init=1, max_iter=5, random_state=self.seed).fit(points).cluster_centers_

    def _encoded(self, frame: pd.DataFrame) -> Floats:
        return np.hstack([feature.encode(frame[feature.name]) for feature in self.features], dtype=np.float32)

    def _points(self) -> Floats:
        sample = self._encoded(self.sample_frame)
        mean, varying = sample.mean(axis=0), np.flatnonzero(np.ptp(sample, axis=0))
        axes = None
        if len(varying) > MAX_DIMENSIONS:
            axes = randomized_svd(sample - mean, min(MAX_DIMENSIONS, len(sample)), n_iter=3, random_state=self.seed)[2]
        points = np.empty((len(self), len(varying) if axes is None else len(axes)), dtype=np.float32)
        for chunk in gen_batches(len(self), max(CHUNK * 200 // len(mean), 1000)):
            centred = self._encoded(self.frame.iloc[chunk]) - mean
            points[chunk] = centred[:, varying] if axes is None else centred @ axes.T
        return points


class Graph:
    """An anchor graph (Liu, He and Chang, 2010): records meet only through near anchors, so nothing is n × n."""

    def __init__(self, points: Floats, sample: Integers, anchors: Floats, needed_soon: Integers) -> None:
        near = min(ANCHORS_A_RECORD, max(len(anchors) // 4, 1))
        self._points, self._search = points, NearestNeighbors(n_neighbors=near, algorithm="brute").fit(anchors)
        self._nearest = np.zeros((len(points), near), dtype=np.int32)
        self._weights = np.zeros((len(points), near), dtype=np.float32)
        self._link(needed_soon)
        sampled = self.links(sample)
        scale = 1 / np.sqrt(np.maximum(sampled.sum(axis=0), 0.1))
        step = scale[:, None] * (sampled.T @ sampled).toarray() * scale
        stay = np.eye(len(anchors))
        walks = sum(share * (1 - onward) * np.linalg.inv(stay - onward * step) for onward, share in WALKS.items())
        self._walks = len(sample) * np.maximum(scale[:, None] * walks * scale, 0)

    def links(self, rows: Integers) -> sparse.csr_array:
        """Return weights of shape (records, anchors). They are found on first use, so no question waits for all."""
        self._link(rows[self._weights[rows, 0] == 0])
        starts = np.arange(len(rows) + 1) * self._nearest.shape[1]
        entries = self._weights[rows].ravel(), self._nearest[rows].ravel(), starts
        return sparse.csr_array(entries, shape=(len(rows), self._search.n_samples_fit_))

    def spread(self, rows: Integers, weights: Floats) -> Floats:
        """Return how much of the records' `weights` reaches each anchor; `links(…) @` that gives it for records.

        A weight of 1 reaches the average record with strength 1.
        """
        return self._walks @ (self.links(rows).T @ weights)

    def _link(self, rows: Integers) -> None:
        if len(rows):
            distances, self._nearest[rows] = self._search.kneighbors(self._points[rows])
            weights = np.exp(-2 * (distances / (distances[:, -1:] + 1e-6)) ** 2, dtype=np.float32)
            self._weights[rows] = weights / weights.sum(axis=1, keepdims=True)


def squared_distances(points: Floats, others: Floats) -> Floats:
    """As scikit-learn's, without the input checks, which take longer than a question's arithmetic."""
    return np.maximum((points**2).sum(axis=1)[:, None] - 2 * points @ others.T + (others**2).sum(axis=1), 0)
