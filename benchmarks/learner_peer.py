"""Record the learning curves of scikit-activeml's margin sampling. Needs `pip install scikit-activeml`.

python -m benchmarks.learner_peer DATA_FOLDER PEER_FILE [--sets a b]

It is given true labels, one at a time up to 60 and then in small batches.
"""

import argparse
import json
import warnings
from pathlib import Path

import numpy as np
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.learner_sets import ALL_SETS, load
from learners.simulation import Split

SCORED = [*range(5, 60, 5), *range(60, 200, 10), *range(200, 401, 25)]
FITTED = [*range(1, 60), *range(60, 200, 5), *range(200, 401, 25)]
SETUPS = [("logistic", "random"), ("logistic", "k-means"), ("forest", "k-means")]
UNKNOWN = -1


def curve(data: Split, model: str, opening: str, seed: int) -> list[list[float]]:
    """Return accuracy and balanced accuracy at each of `SCORED`."""
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    others = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encoder = ColumnTransformer([("numbers", numbers, list(data.pool.select_dtypes("number")))], remainder=others)
    pool, test = encoder.fit_transform(data.pool), encoder.transform(data.test)
    labels, truth = np.unique(data.truth, return_inverse=True)
    if opening == "k-means":
        first = KMeans(10, n_init=3, random_state=seed).fit_transform(pool).argmin(axis=0)
    else:
        first = np.random.default_rng(seed).choice(len(pool), 2, replace=False)
    queue, given, scores = list(dict.fromkeys(first)), np.full(len(pool), UNKNOWN), []
    estimator = RandomForestClassifier(50, random_state=seed) if model == "forest" else LogisticRegression()
    classifier = SklearnClassifier(estimator, classes=range(len(labels)), missing_label=UNKNOWN, random_state=seed)
    sampler = UncertaintySampling("margin_sampling", missing_label=UNKNOWN, random_state=seed)
    for count in FITTED:
        if batch := min(count, len(pool)) - int((given != UNKNOWN).sum()):
            rows = queue.pop() if queue else sampler.query(pool, given, classifier, fit_clf=False, batch_size=batch)
            given[rows] = truth[rows]
            classifier.fit(pool, given)
        if count in SCORED:
            predicted = labels[classifier.predict(test)]
            scores.append([score(data.test_truth, predicted) for score in (accuracy_score, balanced_accuracy_score)])
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--sets", nargs="+", default=ALL_SETS.split())
    parser.add_argument("--splits", type=int, default=5)
    args = parser.parse_args()
    curves = {
        name: [[curve(load(args.folder, name, seed), *setup, seed) for seed in range(args.splits)] for setup in SETUPS]
        for name in args.sets
    }
    args.output.write_text(json.dumps({"setups": SETUPS, "steps": SCORED, "curves": curves}))


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # a fit to one label warns
        main()
