"""Whether the intervals, the known rate and the advice to stop do what they claim. The expert is simulated.

python -m benchmarks.trust DATA_FOLDER [--seeds 3]
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score
from threadpoolctl import threadpool_limits

from learners import Learner, read_table, stopping
from learners.decision import decide, weights_for_rates
from learners.intervals import wilson
from learners.simulation import CountingExpert, interview, split

SETS = ["adult", "breast-w", "car", "credit-a", "credit-g", "diabetes", "hypothyroid", "kr-vs-kp", "mushroom", "vote"]
MOST_ANSWERS = 150


def labeling(data, seed, count, bias=0):
    """Yield the learner after each answer."""
    learner = Learner(data.pool, data.labels, seed)
    for _ in interview(learner, [CountingExpert(data.pool, data.truth, data.labels, seed, bias=bias)], count):
        yield learner


def stopping_costs(data, seed):
    """Return the answers until the labels settle, the labels then, and the labels at the end."""
    labels, changes, settled = np.full(len(data.pool), None), [], None
    for learner in labeling(data, seed, MOST_ANSWERS):
        if settled is None:
            before, labels = labels, learner.predict(data.pool)
            changes.append(np.mean(before != labels))
            settled = len(changes) if stopping.has_settled(changes) else None
    return len(changes), labels, learner.predict(data.pool)


def coverage(guesses, truth, checks, rng):
    """How often the intervals of accuracy, and of the rarest label's precision and recall, hold the pool's figure."""
    rare = min(set(truth), key=list(truth).count)
    among = [np.ones(len(truth), bool), guesses == rare, truth == rare]
    covered = [[], [], []]
    for _ in range(500):
        drawn = rng.choice(len(truth), checks, replace=False)
        for found, chosen in zip(covered, among, strict=True):
            if interval := wilson(int((guesses == truth)[drawn][chosen[drawn]].sum()), int(chosen[drawn].sum())):
                found.append(interval.low <= (guesses == truth)[chosen].mean() <= interval.high)
    return [np.mean(found) if found else np.nan for found in covered]


def balanced_accuracies(data, seed, bias):
    """Without and with the true rate, after 30 answers."""
    *_, learner = labeling(data, seed, 30, bias)
    rates = [np.mean(data.truth == label) for label in data.labels]
    weights, chances = weights_for_rates(learner.predict_proba(data.pool), rates), learner.predict_proba(data.test)
    chosen = (np.array(data.labels)[decide(chances, one)[0]] for one in (1, weights))
    return [balanced_accuracy_score(data.test_truth, labels) for labels in chosen]


def splits(folder, name, seeds):
    table = read_table(folder / f"{name}.csv")
    return [(split(table, table.columns[-1], seed, most=5000), seed) for seed in range(seeds)]


def main(folder, seeds):
    print("| balanced accuracy | exact expert | with the rate | off by 1 | with the rate |\n|---|---|---|---|---|")
    for name in ("adult", "diabetes"):
        runs = [balanced_accuracies(*one, 0) + balanced_accuracies(*one, 1) for one in splits(folder, name, 4 * seeds)]
        print(f"| {name} | {' | '.join(f'{mean:.3f}' for mean in np.mean(runs, axis=0))} |", flush=True)

    print(f"\n| set | answers until settled | accuracy then | at {MOST_ANSWERS} answers |\n|---|---|---|---|")
    rng, covered, rows = np.random.default_rng(0), {30: [], 100: []}, []
    for name in SETS:
        for data, seed in splits(folder, name, seeds):
            answers, then, last = stopping_costs(data, seed)
            rows.append((answers, np.mean(then == data.truth), np.mean(last == data.truth)))
            for checks, found in covered.items():
                found.append(coverage(then, data.truth, checks, rng))
        print("| {} | {:.0f} | {:.3f} | {:.3f} |".format(name, *np.mean(rows[-seeds:], axis=0)), flush=True)
    print("| mean | {:.0f} | {:.3f} | {:.3f} |".format(*np.mean(rows, axis=0)))

    print("\n| checks | accuracy | precision | recall |\n|---|---|---|---|")
    for checks, found in covered.items():
        print(f"| {checks} | {' | '.join(f'{share:.1%}' for share in np.nanmean(found, axis=0))} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    with threadpool_limits(1):
        main(**vars(parser.parse_args()))
