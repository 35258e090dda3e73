"""The published ways to choose pairs, each over MPCK-Means."""

from collections.abc import Collection
from itertools import combinations

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier

from mining.clustering.constraints import Pair
from mining.clustering.features import Floats, Integers
from mining.clustering.knowledge import Knowledge
from mining.clustering.mpck_means import MPCKMeans
from mining.clustering.space import Space, squared_distances
from mining.clustering.strategies.base import Strategy, information_per_question

TREES = 50


class OverMPCKMeans(Strategy):
    """Re-clusters incrementally: from the previous centres and metric, unless an answer shows those to be wrong."""

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        self._clusterer = MPCKMeans(random_state=space.seed)
        self._labels: dict[int, int] = {}

    def learn(self, knowledge: Knowledge) -> None:
        super().learn(knowledge)
        self._is_fitted = False

    def clusters(self, rows: Integers) -> Integers:
        clusterer = self._fitted()
        labels = clusterer.predict(self.space.points)
        labels[self.knowledge.rows] = clusterer.labels_
        return labels[rows]

    def _fitted(self) -> MPCKMeans:
        if not self._is_fitted:
            knowledge, constraints = self.knowledge, self.knowledge.constraints
            at = {row: position for position, row in enumerate(knowledge.mentioned.tolist())}
            must = [(at[name], at[row]) for name, members in constraints.members.items() for row in members[1:]]
            cannot = [(at[name], at[other]) for name, apart in constraints.apart.items() for other in sorted(apart)]
            warm = bool(self._labels) and self._still_fits(must, cannot)
            self._clusterer.set_params(n_clusters=knowledge.count, warm_start=warm)
            self._clusterer.fit(self.space.points[knowledge.rows], must_link=must, cannot_link=cannot)
            self._is_fitted = True
            self._labels = dict(zip(knowledge.rows.tolist(), self._clusterer.labels_.tolist(), strict=True))
        return self._clusterer

    def _still_fits(self, must: list[Pair], cannot: list[Pair]) -> bool:
        labels = [self._labels.get(row) for row in self.knowledge.mentioned.tolist()]
        return all(labels[i] == labels[j] for i, j in must) and all(labels[i] != labels[j] for i, j in cannot)


class NPU(OverMPCKMeans):
    """Normalized point-based uncertainty (Xiong, Azimi and Fern, 2014)."""

    _forest: RandomForestClassifier | None = None

    def choose(self, free: Integers, busy: list[int]) -> int:
        if len(self.knowledge.neighbourhoods) < 2:
            return super().choose(free, busy)
        self._grow_forest()
        return int(free[information_per_question(self.affinity(free)).argmax()])

    def affinity(self, rows: Integers) -> Floats:
        """The mean share of trees that put a record in one leaf with a member, from counts of members by leaf."""
        if self._forest is None:
            return super().affinity(rows)
        members, places = self.knowledge.rows_of({name: at for at, name in enumerate(self.knowledge.neighbourhoods)})
        shares = np.eye(places.max() + 1)[places] / np.bincount(places)
        similarity = self._leaves(rows) @ (self._leaves(members).T @ shares) + 1e-9
        return similarity / similarity.sum(axis=1, keepdims=True)

    def _grow_forest(self) -> None:
        if self._forest is None or self._grown_for is not self.knowledge:
            forest = RandomForestClassifier(TREES, random_state=self.space.seed)
            self._forest = forest.fit(self.space.points[self.knowledge.rows], self._fitted().labels_)
            self._grown_for: Knowledge = self.knowledge

    def _leaves(self, rows: Integers) -> sparse.csr_array:
        assert self._forest
        trees, points = self._forest.estimators_, self.space.points[rows]
        starts = np.cumsum([0, *(tree.tree_.node_count for tree in trees)])
        leaves = (np.column_stack([tree.apply(points, check_input=False) for tree in trees]) + starts[:-1]).ravel()
        return sparse.csr_array(
            (np.ones(len(leaves)), leaves, np.arange(len(rows) + 1) * TREES), (len(rows), starts[-1])
        )


class MinMax(OverMPCKMeans):
    """Place the record that is least like any placed one (Mallapragada, Jin and Jain, 2008)."""

    def choose(self, free: Integers, busy: list[int]) -> int:
        if not (known := [*self.knowledge.mentioned, *busy]):
            return super().choose(free, busy)
        return int(free[squared_distances(self.space.points[free], self.space.points[known]).min(axis=1).argmax()])


class RandomPairs(OverMPCKMeans):
    """Any pair whose answer doesn't follow from the others."""

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        self._random = np.random.default_rng(space.seed)

    def propose(self, waiting: Collection[Pair], skipped: Collection[Pair]) -> Pair | None:
        taken = {frozenset(pair) for pair in (*waiting, *skipped)}
        drawn = self._random.choice(self.knowledge.rows, (100, 2)).tolist()
        for pairs in (drawn, combinations(self.knowledge.rows.tolist(), 2)):
            for first, second in pairs:
                if self.knowledge.constraints.implied(first, second) is None and {first, second} not in taken:
                    return first, second
        return None
