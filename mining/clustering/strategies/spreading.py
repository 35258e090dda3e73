"""The default: treat neighbourhoods as labels, spread them over the graph, and sharpen them with a learned metric.

It is a pure function of the records, the seed and the answers in their order.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import log_softmax, softmax
from sklearn.utils import gen_batches

from mining.clustering.features import Floats, Integers
from mining.clustering.knowledge import Knowledge
from mining.clustering.space import CHUNK, Space, squared_distances
from mining.clustering.strategies.base import Strategy, information_per_question

ROUNDS = 2
SHRINKAGE = 0.15  # of the shared covariance, towards a sphere
METRIC_WEIGHT = 0.7  # of the Gaussians' log-likelihood, beside the graph's
ANSWER_WEIGHT = 3  # of a placed record in the Gaussians, beside one that is only inferred
SIZE_DAMPING = 0.75  # questions go where the doubt is, so a neighbourhood's size says little about its cluster's
FAINT = 1e-3
NOVELTY = 0.3  # the evidence, everywhere, for a kind that no answer has shown yet
SOFTENING = 2  # the model is too sure of itself to choose questions by


@dataclass(frozen=True)
class Model:
    at_anchors: Floats  # (anchors, clusters)
    slopes: Floats  # (dimensions, clusters)
    offsets: Floats

    def scores(self, space: Space, rows: Integers) -> Floats:
        """Return log-probabilities, but for a constant in each row."""
        spread = np.log(space.graph.links(rows) @ self.at_anchors + FAINT)
        return spread + space.points[rows] @ self.slopes + self.offsets


class Spreading(Strategy):
    def learn(self, knowledge: Knowledge) -> None:
        super().learn(knowledge)
        space, rows = self.space, knowledge.rows
        distances = squared_distances(space.points[rows], space.k_means(knowledge.count))
        self._region, self._depth = distances.argmin(axis=1), distances.min(axis=1)
        self._guesses, self._leftovers = self._guess_unseen_clusters()
        self.count = knowledge.chosen or len(knowledge.neighbourhoods) + len(self._guesses)
        self._places = knowledge.placed
        self._model = self._fit()
        if len(self._places) < len(knowledge.constraints.members):
            self._places = knowledge.settle(log_softmax(self._model.scores(space, knowledge.mentioned), axis=1))
            self._model = self._fit()
        # Clusters take the order of the k-means regions that they overlap most, so that they keep their numbers.
        overlap = np.zeros((self.count, knowledge.count))
        np.add.at(overlap, (self._model.scores(space, rows).argmax(axis=1), self._region), 1)
        self._numbers = linear_sum_assignment(overlap, maximize=True)[1].argsort().argsort()

    def clusters(self, rows: Integers) -> Integers:
        labels = np.zeros(len(self.space), dtype=int)
        for chunk in gen_batches(len(rows), CHUNK):
            labels[rows[chunk]] = self._model.scores(self.space, rows[chunk]).argmax(axis=1)
        placed, places = self.knowledge.rows_of(self._places)
        labels[placed] = places
        for cluster, row in self._leftovers.items():
            labels[row] = cluster
        return self._numbers[labels[rows]]

    def affinity(self, rows: Integers) -> Floats:
        scores = self._model.scores(self.space, rows)[:, : len(self.knowledge.neighbourhoods)]
        return softmax(scores / SOFTENING, axis=1)

    def choose(self, free: Integers, busy: list[int]) -> int:
        knowledge = self.knowledge
        known = np.array([*knowledge.mentioned, *busy], dtype=int)
        # Open with the most central record of each k-means region.
        visited = self._region[np.isin(knowledge.rows, known)]
        unvisited = np.flatnonzero(np.isin(knowledge.rows, free) & ~np.isin(self._region, visited))
        if len(unvisited):
            return int(knowledge.rows[unvisited[np.lexsort((self._depth[unvisited], self._region[unvisited]))[0]]])
        coverage = self._coverage(known, free)
        if not knowledge.neighbourhoods:
            return int(free[coverage.argmin()])
        chances = self.affinity(free)
        if not knowledge.is_complete:
            unseen = NOVELTY * max(1 - len(knowledge.neighbourhoods) / knowledge.count, 0.1)
            new = unseen / (unseen + coverage[:, None])
            chances = np.hstack([chances * (1 - new), new])
        return int(free[(information_per_question(chances, last_is_free=True) / (1 + coverage)).argmax()])

    def _coverage(self, known: Integers, rows: Integers) -> Floats:
        """Return how strongly the `known` records reach each of `rows`."""
        graph = self.space.graph
        return graph.links(rows) @ graph.spread(known, np.ones(len(known)))

    def _guess_unseen_clusters(self) -> tuple[dict[int, tuple[Integers, float]], dict[int, int]]:
        """Stand in for each cluster that has no neighbourhood yet, with some records and their total weight.

        That is a k-means region without a placed record. When all regions have one, the answers suggest
        that there are no more kinds. If more clusters were chosen, a remote record starts a small one of leftovers.
        """
        knowledge, rows = self.knowledge, self.knowledge.rows
        unseen = range(len(knowledge.neighbourhoods), knowledge.count)
        known, _ = knowledge.rows_of(knowledge.placed)
        regions = np.setdiff1d(self._region, self._region[np.isin(rows, known)]).tolist()
        guesses, leftovers = {}, {}
        for cluster in unseen:
            if regions:
                guesses[cluster] = rows[self._region == regions.pop(0)], 1.0
            elif knowledge.chosen and len(free := np.setdiff1d(rows, [*knowledge.mentioned, *known])):
                row = free[self._coverage(known, free).argmin()]
                guesses[cluster], leftovers[cluster], known = (np.array([row]), 0.01), int(row), np.append(known, row)
        return guesses, leftovers

    def _fit(self) -> Model:
        space, knowledge = self.space, self.knowledge
        placed, places = knowledge.rows_of(self._places)
        certain = np.eye(self.count)[places]
        at_anchors = space.graph.spread(placed, certain / np.maximum(certain.sum(axis=0), 1) ** SIZE_DAMPING)
        for cluster, (rows, weight) in self._guesses.items():
            at_anchors[:, cluster] += space.graph.spread(rows, np.full(len(rows), weight / len(rows)))
        rows = np.concatenate([placed, knowledge.rows[~np.isin(knowledge.rows, placed)]])
        points = space.points[rows].astype(float)
        scores = spread = np.log(space.graph.links(rows) @ at_anchors + FAINT)
        for _ in range(ROUNDS):
            weights = softmax(2 * scores, axis=1)
            weights[: len(placed)] = ANSWER_WEIGHT * certain
            slopes, offsets = _discriminants(points, weights)
            scores = spread + METRIC_WEIGHT * (points @ slopes + offsets)
        return Model(at_anchors, METRIC_WEIGHT * slopes, METRIC_WEIGHT * offsets)


def _discriminants(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Fit one Gaussian a column of `weights`, all with one covariance, and return their log-densities' linear parts."""
    sizes = weights.sum(axis=0) + 1e-9
    means = weights.T @ points / sizes[:, None]
    covariance = ((points.T * weights.sum(axis=1)) @ points - (means.T * sizes) @ means) / sizes.sum()
    sphere = np.eye(len(covariance)) * (np.trace(covariance) / len(covariance) + FAINT)
    slopes = np.linalg.solve((1 - SHRINKAGE) * covariance + SHRINKAGE * sphere, means.T)
    return slopes, np.log(sizes) - (means * slopes.T).sum(axis=1) / 2
