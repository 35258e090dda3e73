"""Mined rules: false alarms on independent columns, planted rules, and the CPU time of each report.

python benchmarks/mined_rules.py
"""

import time
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mining.peculiarity import peculiar_report
from mining.rules import Finding, Link, linked_report, mine_rules, rules_report

RUNS, PLANTINGS = 60, 20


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


def planted(seed: int) -> dict[str, bool]:
    """Plant one rule of each kind in its own table of noise, and say which came first among their kind."""
    size = [1_000, 4_000][seed % 2]
    rng, noise = np.random.default_rng([seed, 1]), independent(size, seed)

    def plant(frame: pd.DataFrame, where: np.ndarray | pd.Series, **cells: float) -> pd.DataFrame:
        where = where & (rng.random(len(frame)) < 0.9)
        changed = {name: frame[name].astype(float).mask(where, value) for name, value in cells.items()}
        return frame.assign(**changed).astype(dict.fromkeys(frame.select_dtypes("category"), "category"))

    def columns(findings: Sequence[Finding]) -> frozenset[str]:
        return findings[0].when.columns | findings[0].then.columns if findings else frozenset()

    association = mine_rules(plant(noise, (noise.x3 == 0) & (noise.x0 > 0), x8=1))
    broken = mine_rules(plant(plant(noise, noise.x3 == 0, x8=1), (noise.x3 == 0) & (noise.x4 == 2), x8=2))
    rare = mine_rules(plant(noise, noise.index < 12, x3=9, x0=8))
    visits = plant(noise, (noise.index < 48) & (noise.index % 4 == 0), x0=8).assign(key=noise.index // 4)
    patients = independent(size // 4, seed + RUNS).assign(key=range(size // 4))
    tables = {"visits": visits, "patients": plant(patients, patients.index < 12, x3=9)}
    across = linked_report(tables, [Link("visits", "key", "patients", "key")])["rules"]
    return {
        "association": columns(association) == {"x0", "x3", "x8"},
        "exception": columns(broken) == {"x3", "x8"} and columns(broken[0].exceptions) == {"x3", "x4", "x8"},
        "peculiarity": columns([found for found in rare if found.kind == "peculiarity"]) == {"x0", "x3"},
        "across tables": bool(across) and {c["column"] for c in across[0]["when"] + across[0]["then"]} == {"x0", "x3"},
    }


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
    print(f"Planted rules on top, of {PLANTINGS}:", pd.DataFrame(map(planted, range(PLANTINGS))).sum().to_dict())
    for size in (10_000, 100_000, 1_000_000):
        speed(size)
