"""Peculiarity scores: ROC-AUC on public sets, and speed beside PyOD's ECOD. Needs `pip install pyod`.

python benchmarks/peculiar_records.py [DATA_FOLDER]

Without a folder it measures speed only.
"""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from pyod.models.ecod import ECOD
from scipy.stats import spearmanr
from sklearn import datasets
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors

from learners import read_table
from mining import peculiarity_scores
from mining.peculiarity.columns import columns_of
from mining.peculiarity.records import Space

# Each set's rare classes, or after "not" its one common class.
NATURAL = {
    "mammography": ["c1"],
    "hypothyroid": ["not", "negative"],
    "breast-w": ["malignant"],
    "ionosphere": ["b"],
    "new-thyroid": ["not", "c1"],
    "glass": ["tableware", "containers"],
    "lymph": ["normal", "fibrosis"],
}
# In these one class is thinned to 5% of the rest, or to 10 records.
THINNED = (
    "adult breast-cancer car colic credit-a credit-g diabetes digits-389 heart-statlog hepatitis kr-vs-kp mushroom "
    "seeds segment sonar vote wine"
)
PEERS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "isolation forest": lambda x: -IsolationForest(random_state=0).fit(x).score_samples(x),
    "LOF": lambda x: -LocalOutlierFactor().fit(x).negative_outlier_factor_,
    "10 nearest": lambda x: NearestNeighbors(n_neighbors=10).fit(x).kneighbors()[0].mean(axis=1),
    "ECOD": lambda x: ECOD().fit(x).decision_scores_,
}

Case = tuple[str, pd.DataFrame, np.ndarray]


def natural(folder: Path) -> Iterator[Case]:
    for name, classes in NATURAL.items():
        table = read_table(folder / f"{name}.csv")
        yield name, table.iloc[:, :-1], table.iloc[:, -1].isin(classes).to_numpy() != (classes[0] == "not")


def thinned(folder: Path, rank: int) -> Iterator[Case]:
    for name in THINNED.split():
        table = read_table(folder / f"{name}.csv").head(6_000)
        classes = table.iloc[:, -1].astype(str)
        yield thin(name, table.iloc[:, :-1], (classes == classes.value_counts().index[rank]).to_numpy())


def further(folder: Path) -> Iterator[Case]:
    ecoli = read_table(folder / "ecoli.csv")
    sizes = ecoli.iloc[:, -1].astype(str).pipe(lambda classes: classes.map(classes.value_counts()))
    yield "ecoli", ecoli.iloc[:, :-1], (sizes <= 5).to_numpy()
    for name, load in {"wdbc": datasets.load_breast_cancer, "iris": datasets.load_iris}.items():
        frame, classes = load(return_X_y=True, as_frame=True)
        yield thin(name, frame, (classes == classes.iloc[0]).to_numpy())
    frame, digits = datasets.load_digits(return_X_y=True, as_frame=True)
    yield thin("optical digits", frame, (digits == 0).to_numpy())
    frame, progression = datasets.load_diabetes(return_X_y=True, as_frame=True)
    yield "progression", frame, (progression > progression.quantile(0.95)).to_numpy()


def thin(name: str, frame: pd.DataFrame, rare: np.ndarray) -> Case:
    kept = ~rare
    kept[np.random.default_rng(0).permutation(np.flatnonzero(rare))[: max(10, kept.sum() // 20)]] = True
    return name, frame[kept], rare[kept]


def encoded(frame: pd.DataFrame) -> np.ndarray:
    numbers = frame.select_dtypes("number").astype(float)
    numbers = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
    others = frame.drop(columns=numbers.columns)
    return np.hstack([numbers, *(pd.get_dummies(cells, dummy_na=True) for _, cells in others.items())]).astype(float)


def accuracy(title: str, cases: Iterator[Case]) -> None:
    rows = {}
    for name, frame, rare in cases:
        scores = {"AGQ": peculiarity_scores(frame)} | {peer: score(encoded(frame)) for peer, score in PEERS.items()}
        rows[name] = {method: roc_auc_score(rare, values) for method, values in scores.items()}
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    print(title, table.round(3), sep="\n", end="\n\n")


def speed() -> None:
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.lognormal(size=(1_000_000, 15)))
    mixed = numbers.iloc[:, :10].assign(**{name: pd.Categorical(rng.integers(0, 8, len(numbers))) for name in "abcde"})
    for name, score in {
        "AGQ, 100,000 × 15": lambda: peculiarity_scores(numbers.head(100_000)),
        "AGQ, 1,000,000 × 15": lambda: peculiarity_scores(numbers),
        "AGQ, 5 of the 15 categories": lambda: peculiarity_scores(mixed),
        "ECOD, 1,000,000 × 15": lambda: ECOD().fit(numbers),
    }.items():
        wall, cpu = time.perf_counter(), time.process_time()
        score()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(
            f"{name:28} {time.perf_counter() - wall:5.2f} s, {time.process_time() - cpu:5.2f} s of CPU, "
            f"the process's peak so far {peak:,.0f} MB"
        )


def fidelity() -> None:
    """Compare a large table's scores, which are measured against a sample, with the formula over every record."""
    frame = pd.DataFrame(np.random.default_rng(1).lognormal(size=(100_000, 15)))
    points, neighbours = Space(list(columns_of(frame)), len(frame)).points(slice(None)), len(frame) // 16
    plain = [np.sqrt(np.sort(np.linalg.norm(points - one, axis=1))[1 : neighbours + 1]).mean() for one in points[:500]]
    fast = peculiarity_scores(frame)[:500]
    error, order = np.abs(fast / plain - 1).mean(), spearmanr(fast, plain).statistic
    print(f"Against the plain formula: mean error {error:.1%}, rank correlation {order:.3f}", end="\n\n")


if __name__ == "__main__":
    speed()
    fidelity()
    for folder in map(Path, sys.argv[1:]):
        accuracy("Naturally rare classes", natural(folder))
        accuracy("The smallest class thinned", thinned(folder, -1))
        accuracy("Further sets", further(folder))
        accuracy("The largest class thinned, on which no constant was tuned", thinned(folder, 0))
