"""The time that `tell` plus `ask` takes on one core, on made-up tables of several shapes.

python -m benchmarks.learner_speed [--cases large wide] [--cpu]
"""

import argparse
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.learner_sets import show
from learners import Learner, Question, Rule
from learners.simulation import CountingExpert


class Case(NamedTuple):
    rows: int = 100_000
    columns: int = 30
    values: int = 8  # of the first category
    labels: int = 2
    earlier: int = 180  # answers to random rules that come before the timed ones
    timed: int = 20


CASES = {
    "small": Case(rows=1000, columns=10, earlier=0, timed=200),
    "large": Case(rows=1_000_000, earlier=0, timed=200),
    "wide": Case(columns=300),
    "many-values": Case(values=1000),
    "many-labels": Case(labels=25, timed=10),
    "many-answers": Case(earlier=1990, timed=10),
}


def table(case: Case, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Return records, a third of whose columns are categories, and labels that follow a few columns with noise."""
    columns: dict[str, np.ndarray | pd.Categorical] = {}
    for index in range(case.columns):
        if index % 3:
            columns[f"number {index}"] = rng.normal(50, 15, case.rows).round(1)
        else:
            values = [f"value {code}" for code in range(8 if index else case.values)]
            columns[f"kind {index}"] = pd.Categorical.from_codes(rng.integers(len(values), size=case.rows), values)
    pool = pd.DataFrame(columns)
    score = pool["number 1"] + 20 * (pool["number 2"] > 60) + 5 * pool["kind 3"].cat.codes + rng.normal(0, 5, case.rows)
    return pool, np.array([f"label {code}" for code in range(case.labels)])[pd.qcut(score, case.labels, labels=False)]


def measure(case: Case, clock: Callable[[], float]) -> list[float]:
    """Return the milliseconds to the first question, the median and p95 of a turn, and those to label the pool."""
    rng = np.random.default_rng(0)
    pool, truth = table(case, rng)
    labels, numbers = list(pd.unique(truth)), pool.select_dtypes("number").columns
    expert, start = CountingExpert(pool, truth, labels), clock()
    learner = Learner(pool, labels)
    question, first, turns = learner.ask(), clock() - start, []
    for _ in range(case.earlier):
        bounds = zip(rng.choice(numbers, 2, replace=False), rng.choice(["gte", "lt"], 2), strict=True)
        rule = Rule.from_dicts([{"column": name, str(side): int(rng.integers(30, 70))} for name, side in bounds])
        if answer := expert(Question(label=labels[0], rule=rule)):
            learner.tell(rule, answer)
    ready = learner.ask()
    for _ in range(case.timed):
        assert question
        answer, start = expert(question), clock()
        assert answer
        learner.tell(question, answer)
        question, ready = ready, learner.ask()
        turns.append(clock() - start)
    start = clock()
    learner.predict_proba(pool)
    return [1000 * seconds for seconds in (first, *np.percentile(turns, [50, 95]), clock() - start)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a machine that is busy")
    args = parser.parse_args()
    show("milliseconds", ["first", "median", "p95", "label"], "s")
    for name in args.cases:
        show(name, measure(CASES[name], time.process_time if args.cpu else time.perf_counter), ",.0f")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
