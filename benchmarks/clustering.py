"""Clustering from "same kind?" questions, beside active-semi-supervised-clustering. docs/groups.md has the figures.

    python benchmarks/clustering.py quality DATA --peer PYTHON --runs 10 --cache DIR
    python benchmarks/clustering.py speed DATA --peer PYTHON
    python benchmarks/clustering.py feedback DATA
    python benchmarks/clustering.py naming DATA

DATA holds CSV files whose last column is the true label, from which a simulated expert answers. PYTHON is an
interpreter that has the peer installed.
"""

import argparse
import json
import subprocess
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import ttest_rel
from sklearn.metrics import average_precision_score, normalized_mutual_info_score
from sklearn.metrics.cluster import pair_confusion_matrix

from learners import Answer, Learner, read_table
from learners.answers import step_of
from mining.clustering import STRATEGIES, PairwiseLearner, Space, relevance, summarize

SETS = ["breast-w", "digits-389", "ecoli", "glass", "heart-statlog", "seeds", "segment", "wine"]
BUDGETS = [20, 40, 50, 60, 80, 100]
DEFAULT = "spreading"


def load(path):
    table = read_table(path)
    return table.iloc[:, :-1], pd.factorize(table.iloc[:, -1])[0]


def pairwise_f(truth, clusters):
    (_, false_together), (false_apart, together) = pair_confusion_matrix(truth, clusters)
    return 2 * together / (2 * together + false_together + false_apart)


def answer(learner, truth, questions, mistakes=0.0, random=None):
    for _ in range(questions):
        if pair := learner.ask():
            wrong = bool(mistakes) and random.random() < mistakes
            learner.tell(pair, (truth[pair[0]] == truth[pair[1]]) != wrong)


def curve(path, strategy, seed, options):
    frame, truth = load(path)
    learner = PairwiseLearner(frame, None if options.suggested else truth.max() + 1, seed, strategy=strategy)
    clusters, random = {}, np.random.default_rng(seed)
    for budget, more in zip(BUDGETS, np.diff([0, *BUDGETS]), strict=True):
        answer(learner, truth, more, options.mistakes, random)
        clusters[budget] = learner.clusters().tolist()
    return clusters


def ask_peer(options, *arguments):
    command = [options.peer, Path(__file__).with_name("clustering_peer.py"), *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def one_run(options, method, name, seed):
    path = options.data / f"{name}.csv"
    kept = (
        options.cache
        and options.cache / f"{method}-{name}-{seed}{options.mistakes or ''}{'s' * options.suggested}.json"
    )
    if kept and kept.exists():
        return json.loads(kept.read_text())
    clusters = ask_peer(options, "curve", path, seed) if method == "peer" else curve(path, method, seed, options)
    if kept:
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps(clusters))
    return clusters


def verdict(ours, theirs):
    """By a paired t-test at 95%."""
    if np.ptp(ours - theirs) and ttest_rel(ours, theirs).pvalue >= 0.05:
        return 0
    return np.sign((ours - theirs).mean())


def quality(options):
    methods = [*options.strategies, *(["peer"] if options.peer and not (options.mistakes or options.suggested) else [])]
    rows = []
    for name in options.sets:
        _, truth = load(options.data / f"{name}.csv")
        for method in methods:
            for seed in range(options.runs):
                for budget, clusters in one_run(options, method, name, seed).items():
                    scores = pairwise_f(truth, clusters), normalized_mutual_info_score(truth, clusters)
                    rows.append((name, method, seed, int(budget), *scores))
    results = pd.DataFrame(rows, columns=["set", "method", "seed", "questions", "F", "NMI"])
    for measure in ("F", "NMI"):
        print(f"\nMean {measure}, {options.runs} runs a set")
        print(results.pivot_table(measure, "method", "questions").loc[methods].round(3))
        runs = results.pivot_table(measure, ["questions", "set", "seed"], "method")
        for ours, theirs in [(DEFAULT, other) for other in methods[1:]] + [("npu", "min-max"), ("npu", "random")]:
            if {ours, theirs} <= set(methods):
                verdicts = runs.groupby(["questions", "set"]).apply(
                    lambda one, a=ours, b=theirs: verdict(one[a], one[b])
                )
                counts = ["/".join(str((verdicts[q] == v).sum()) for v in (1, 0, -1)) for q in BUDGETS]
                print(f"win/tie/loss, {ours} against {theirs}:", *counts)
    print("\nF by set")
    print(
        results[results.questions.isin([50, 100])].pivot_table("F", "set", ["questions", "method"]).round(3).to_string()
    )


def cpu(function, *arguments):
    started = time.process_time()
    result = function(*arguments)
    return time.process_time() - started, result


def invented(records, random):
    """Five overlapping kinds in ten numbers and five categories, with gaps."""
    truth = random.integers(5, size=records)
    numbers = random.normal(size=(5, 10))[truth] + random.normal(size=(records, 10))
    frame = pd.DataFrame(np.where(random.random(numbers.shape) < 0.02, np.nan, numbers)).add_prefix("number ")
    for column in range(5):
        codes = np.where(random.random(records) < 0.3, truth, random.integers(6, size=records))
        frame[f"category {column}"] = pd.Categorical.from_codes(codes, list("abcdef"))
    return frame, truth


def fifty_questions(frame, truth, strategy=DEFAULT):
    learner = PairwiseLearner(frame, truth.max() + 1, strategy=strategy)
    answer(learner, truth, 50)
    return learner.clusters()


def speed(options):
    print("CPU time a question, set-up included")
    for name in ("breast-w", "segment", "digits-389"):
        path = options.data / f"{name}.csv"
        frame, truth = load(path)
        ours, npu = (cpu(fifty_questions, frame, truth, strategy)[0] / 50 for strategy in (DEFAULT, "npu"))
        line = f"{name}, {len(frame):,} records: default {1000 * ours:.1f} ms, npu {1000 * npu:.0f} ms"
        if options.peer:
            peer = ask_peer(options, "time", path)
            line += f", peer {1000 * peer:.0f} ms ({peer / ours:.0f}×, {peer / npu:.0f}×)"
        print(line)
    for records in (100_000, 1_000_000):
        frame, truth = invented(records, np.random.default_rng(0))
        set_up, learner = cpu(PairwiseLearner, frame, 5)
        questions = [1000 * cpu(answer, learner, truth, 1)[0] for _ in range(50)]
        assigning, clusters = cpu(learner.clusters)
        describing, _ = cpu(summarize, learner.space, clusters)
        tracemalloc.start()
        PairwiseLearner(frame, 5).clusters()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"{records:,} × 15: set-up {set_up:.2f} s; a question {np.median(questions):.1f} ms, at most "
            f"{max(questions):.0f} ms; clusters() {1000 * assigning:.0f} ms; summary {1000 * describing:.0f} ms; "
            f"peak {peak / 2**20:.0f} MB; F {pairwise_f(truth, clusters):.2f}"
        )


def feedback(options):
    """Mark three records of a class and three others; see how well the unmarked rest of the class is ranked."""
    scores, random = {}, np.random.default_rng(1)
    for name in options.sets:
        frame, truth = load(options.data / f"{name}.csv")
        space, found = Space(frame), []
        for wanted in [truth == kind for kind in np.flatnonzero(np.bincount(truth) > 15)] * options.runs:
            liked, others = (random.choice(np.flatnonzero(side), 3, replace=False) for side in (wanted, ~wanted))
            nearness = -((space.points - space.points[liked].mean(axis=0)) ** 2).sum(axis=1)
            rest = np.delete(np.arange(len(truth)), [*liked, *others])
            rankings = relevance(space, liked, others), nearness
            found.append([average_precision_score(wanted[rest], ranking[rest]) for ranking in rankings])
        scores[name] = np.mean(found, axis=0)
    table = pd.DataFrame(scores, ["feedback", "nearest to the mean"]).T
    print("Average precision", table.round(3), table.mean().round(3), sep="\n")


def naming(options):
    """Name each group after the commonest true label among its rule's records, and label the table."""
    scores = {}
    for name in options.sets:
        frame, truth = load(options.data / f"{name}.csv")
        found, names = PairwiseLearner(frame, truth.max() + 1), {}
        groups = summarize(found.space, clusters := found.clusters()).groups
        for group in groups:
            counts = np.bincount(truth[group.rule.matches(frame)])
            names[group.rule] = Answer(str(counts.argmax()), step_of(counts.max() / counts.sum()))
        learner = Learner(frame, sorted({given.label for given in names.values()}))
        for rule, given in names.items():
            learner.tell(rule, given)
        scores[name] = {
            "names": len(groups),
            "precision": np.mean([group.precision for group in groups]),
            "coverage": np.mean([group.coverage for group in groups]),
            "accuracy": (learner.predict(frame) == truth.astype(str)).mean(),
            "by stamping clusters": pd.crosstab(clusters, truth).max(axis=1).sum() / len(truth),
            "suggested": found.space.suggested_count,
        }
    table = pd.DataFrame(scores).T
    print(table.round(3).to_string(), table.mean().round(3), sep="\n")


if __name__ == "__main__":
    commands = {"quality": quality, "speed": speed, "feedback": feedback, "naming": naming}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", help="an interpreter that has the peer installed")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--strategies", nargs="+", default=list(STRATEGIES))
    parser.add_argument("--mistakes", type=float, default=0.0, help="the share of answers that are wrong")
    parser.add_argument("--suggested", action="store_true", help="don't give the number of clusters")
    parser.add_argument("--cache", type=Path, help="a folder that keeps finished runs; empty it when the code changes")
    options = parser.parse_args()
    commands[options.command](options)
