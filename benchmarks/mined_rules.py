"""Mined rules: false alarms on independent columns, and the CPU time of the reports that pages and commands show.

python benchmarks/mined_rules.py
"""

import time

import numpy as np
import pandas as pd

from mining.peculiarity import peculiar_report
from mining.rules import Link, linked_report, mine_rules, rules_report

RUNS = 60


def independent(size: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    draws = [
        lambda: rng.normal(size=size),
        lambda: rng.lognormal(size=size),
        lambda: rng.poisson(3, size),
        lambda: pd.Categorical(rng.integers(0, 4, size)),
        lambda: pd.Categorical(rng.zipf(2, size).clip(max=50)),
    ]
    return pd.DataFrame({f"x{at}": draws[at % len(draws)]() for at in range(15)})


def false_alarms() -> None:
    with_rules, flagged = 0, []
    for seed in range(RUNS):
        frame = independent([200, 1_000, 4_000][seed % 3], seed)
        with_rules += bool(mine_rules(frame))
        flagged.append(sum(column["records"] for column in peculiar_report(frame, top=1)["values"]) / frame.size)
    print(
        f"{with_rules} of {RUNS} tables give a rule; values flagged: {np.mean(flagged):.2%}, at most {max(flagged):.2%}"
    )


def speed(size: int) -> None:
    frame = independent(size, 0).assign(patient_id=np.arange(size) // 4)
    frame["x0"] += 3 * (frame["x3"] == 0)
    tables = {"visits": frame, "patients": independent(size // 4, 1).assign(patient_id=np.arange(size // 4))}
    for name, work in {
        "peculiar": lambda: peculiar_report(frame, top=100, entities=frame["patient_id"]),
        "rules": lambda: rules_report(frame),
        "linked": lambda: linked_report(tables, [Link("visits", "patient_id", "patients", "patient_id")]),
    }.items():
        start = time.process_time()
        work()
        print(f"{size:9,} × 15  {name:9} {time.process_time() - start:5.2f} s")


if __name__ == "__main__":
    false_alarms()
    for size in (10_000, 100_000, 1_000_000):
        speed(size)
