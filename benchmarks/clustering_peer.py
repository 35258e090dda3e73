"""The peer's side of benchmarks/clustering.py: NPU over PCK-Means from active-semi-supervised-clustering.

It runs in a process of its own, because importing the peer changes NumPy's error mode. Each command prints JSON.

    clustering_peer.py curve FILE SEED    the clusters after 20 to 100 questions
    clustering_peer.py time FILE          CPU seconds a question, of the package as shipped
    clustering_peer.py check FILE SEED    whether `curve` asks what the package as shipped asks

As shipped, a question on 3,000 records takes many seconds. `curve` therefore does two of its Python loops with NumPy.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
from active_semi_clustering.active.pairwise_constraints import NPU, ExampleOracle
from active_semi_clustering.exceptions import EmptyClustersException
from active_semi_clustering.semi_supervised.pairwise_constraints import PCKMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import StandardScaler

BUDGETS = (20, 40, 50, 60, 80, 100)


class QuickPCKMeans(PCKMeans):
    def _assign_clusters(self, X, centres, ml, cl, w):
        labels = np.full(len(X), -1)
        order = list(range(len(X)))
        np.random.shuffle(order)
        for row in order:
            if ml[row] or cl[row]:
                costs = [self._objective_function(X, row, centres, c, labels, ml, cl, w) for c in range(len(centres))]
                labels[row] = np.argmin(costs)
        free = labels < 0
        labels[free] = ((X[free, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        if len(set(labels)) < self.n_clusters:
            raise EmptyClustersException
        return labels


class QuickNPU(NPU):
    def _most_informative(self, X, clusterer, neighborhoods):
        if len(neighborhoods) <= 1:
            return super()._most_informative(X, clusterer, neighborhoods)
        leaves = RandomForestClassifier(n_estimators=50).fit(X, clusterer.labels_).apply(X)
        p = np.column_stack([((leaves[:, None] == leaves[rows]).sum(2) / 50).mean(1) for rows in neighborhoods])
        p[p.sum(axis=1) == 0] = 1
        p /= p.sum(axis=1, keepdims=True)
        entropy = -(p * np.log2(np.where(p > 0, p, 1))).sum(axis=1)
        worth = entropy / (p * (p > 0).cumsum(axis=1)).sum(axis=1)
        worth[np.concatenate(neighborhoods)] = 0
        return worth.argmax(), p[worth.argmax()]


class Recorder(ExampleOracle):
    """Stands in for both the oracle and the clusterer, to keep the constraints that NPU held at each budget."""

    def __init__(self, truth, budget, clusterer):
        super().__init__(truth, budget)
        self.clusterer, self.asked, self.constraints = clusterer, [], {}

    def fit(self, X, ml, cl):
        self.ml, self.cl = ml, cl
        self.labels_ = self.clusterer.fit(X, ml=ml, cl=cl).labels_

    def query(self, i, j):
        self.constraints[self.queries_cnt] = list(self.ml), list(self.cl)
        self.asked.append((int(i), int(j)))
        return super().query(i, j)


def load(path):
    table = pd.read_csv(path)
    values = pd.get_dummies(table.iloc[:, :-1]).astype(float)
    return StandardScaler().fit_transform(values.fillna(values.mean())), pd.factorize(table.iloc[:, -1])[0]


def run(X, truth, seed, budget, asker, clusterer):
    np.random.seed(seed)
    recorder = Recorder(truth, budget, clusterer(n_clusters=truth.max() + 1))
    asker(clusterer=recorder).fit(X, oracle=recorder)
    return recorder


def curve(X, truth, seed):
    recorder = run(X, truth, seed, max(BUDGETS), QuickNPU, QuickPCKMeans)
    clusters = {}
    for budget in BUDGETS:
        while budget not in clusters:
            try:
                recorder.fit(X, *recorder.constraints[budget])
            except EmptyClustersException:
                continue
            clusters[budget] = recorder.labels_.tolist()
    return clusters


def seconds_a_question(X, truth):
    # The first record placed is drawn at random, with no forest, so a short run flatters the peer.
    questions = 20 if len(X) < 1000 else 3
    started = time.process_time()
    run(X, truth, 0, questions, NPU, PCKMeans)
    return (time.process_time() - started) / (questions + 1)


def asks_the_same(X, truth, seed):
    return run(X, truth, seed, 30, NPU, PCKMeans).asked == run(X, truth, seed, 30, QuickNPU, QuickPCKMeans).asked


if __name__ == "__main__":
    command = {"curve": curve, "time": seconds_a_question, "check": asks_the_same}[sys.argv[1]]
    print(json.dumps(command(*load(sys.argv[2]), *map(int, sys.argv[3:]))))
