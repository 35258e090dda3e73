"""Label spreading (Zhou and others, 2004) over a small backbone graph that stands for the pool."""

import numpy as np
from scipy import sparse
from scipy.special import entr
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestNeighbors

from learners.columns import Floats
from learners.strategies.published.models import Examples

NODES = 120
LINKS = 3  # nodes that each record is tied to
ALPHA = 0.9  # how much of a node's label comes from its neighbours
DOUBT = 0.01  # labels that every node starts with, so that one far from all examples stays unsure


class Backbone:
    """Nodes are k-means centres, linked as far as they share records.

    Spreading is solved once in closed form, where scikit-learn's `LabelSpreading` would iterate for each of the
    hundreds of answers that `information_gain` imagines.
    """

    def __init__(self, rows: Floats, labels: int, seed: int) -> None:
        self._labels = labels
        count = min(NODES, len(np.unique(rows, axis=0)))
        centres = KMeans(count, n_init=1, random_state=seed % 2**32).fit(rows).cluster_centers_
        self._nearest = NearestNeighbors(n_neighbors=min(LINKS, count)).fit(centres)
        ties = self._ties(rows)
        self._masses = ties.sum(axis=0) + 1e-9
        links = (ties.T @ ties).toarray() / np.sqrt(np.outer(self._masses, self._masses))
        self._reach = np.linalg.inv(np.eye(count) - ALPHA * links).clip(0)

    def spread(self, examples: Examples) -> Floats:
        """Return how much of each label reaches each node."""
        seeds = np.eye(self._labels)[examples.labels] * examples.weights[:, None]
        arriving = self._ties(examples.rows).T @ seeds if len(seeds) else np.zeros((len(self._reach), self._labels))
        return DOUBT + self._reach @ arriving

    def predict(self, spread: Floats, rows: Floats) -> Floats:
        return self._ties(rows) @ _shares(spread)

    def information_gain(self, spread: Floats, rows: Floats) -> Floats:
        """Return the entropy over the pool that each record's label is expected to remove."""
        after = np.empty_like(spread)
        for label, added in enumerate(np.eye(self._labels)):
            after[:, label] = entr(_shares(spread + self._reach.T[:, :, None] * added)).sum(axis=2) @ self._masses
        before = entr(_shares(spread)).sum(axis=1) @ self._masses
        return self._ties(rows) @ (before - (_shares(spread) * after).sum(axis=1))

    def _ties(self, rows: Floats) -> sparse.csr_array:
        distances, nodes = self._nearest.kneighbors(rows)
        weights = _shares(np.exp(-2 * np.square(distances / (distances[:, -1:] + 1e-9))))
        starts = np.arange(len(rows) + 1) * nodes.shape[1]
        return sparse.csr_array((weights.ravel(), nodes.ravel(), starts), (len(rows), self._nearest.n_samples_fit_))


def _shares(amounts: Floats) -> Floats:
    return amounts / amounts.sum(axis=-1, keepdims=True)
