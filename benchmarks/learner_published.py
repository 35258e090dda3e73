"""Questions that each published method saves over uncertainty sampling with bagged trees.

python -m benchmarks.learner_published DATA_FOLDER [--strategies agq agq+] [--splits 2]

Each run starts from one record of each label. The simulated expert is a model fitted to the true labels.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.learner_sets import PAPER_SETS, load, needed, show
from learners import STRATEGIES, Learner
from learners.simulation import ModelExpert, trial

COUNTS = (10, 20, 30)
BASELINE_COUNTS = (1, *range(5, 101, 5))
OTHERS = ("uncertainty", "bayes")


def curve(args: argparse.Namespace, strategy: str, counts: tuple[int, ...]) -> np.ndarray:
    """Return the mean accuracy over sets and splits at each count."""
    runs = []
    for name in args.sets:
        for seed in range(args.splits):
            data = load(args.folder, name, seed)
            learner = Learner(data.pool, data.labels, seed, pd.Series(data.truth).drop_duplicates(), strategy=strategy)
            steps = list(trial(learner, [ModelExpert(data.pool, data.truth, data.labels, seed)], data, counts))
            runs.append([steps[count - 1].accuracy for count in counts])
    return np.mean(runs, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", default=PAPER_SETS.split())
    parser.add_argument("--strategies", nargs="+", default=[name for name in STRATEGIES if name not in OTHERS])
    parser.add_argument("--splits", type=int, default=1)
    args = parser.parse_args()
    baseline = curve(args, "uncertainty", BASELINE_COUNTS)
    print(f"Accuracy at {COUNTS} questions, then the questions saved at each.")
    print(f"Uncertainty sampling is followed for {BASELINE_COUNTS[-1]} questions and reaches {baseline.max():.3f}.")
    show("uncertainty", np.interp(COUNTS, BASELINE_COUNTS, baseline))
    for strategy in args.strategies:
        accuracies = curve(args, strategy, COUNTS)
        saved = needed(accuracies, BASELINE_COUNTS, baseline) - COUNTS
        show(strategy, [*(f"{one:.3f}" for one in accuracies), *(f"{one:+.0f}" for one in saved)], "s")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
