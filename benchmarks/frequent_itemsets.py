"""Frequent itemsets beside mlxtend's: the same result, and the CPU time of each. Needs `pip install mlxtend`.

python benchmarks/frequent_itemsets.py DATA_FOLDER
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import apriori, fpgrowth

from mining.itemsets import TooManyItemsets, frequent_itemsets


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """Return the result, and the better of two times."""
    seconds = []
    for _ in range(2):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return result, min(seconds)


def items_of(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path)
    thirds = {name: pd.qcut(cells, 3, duplicates="drop") for name, cells in table.select_dtypes("number").items()}
    return pd.get_dummies(table.assign(**thirds))


def compare(path: Path, supports: list[float]) -> None:
    items = items_of(path)
    for support in supports:
        ours, seconds = timed(partial(frequent_itemsets, items, support))
        line = f"{path.stem} at {support}: {len(ours):,} itemsets in {seconds:.3f} s"
        # At the lower supports apriori needs gigabytes.
        for peer in (fpgrowth, apriori) if len(ours) < 5_000 else (fpgrowth,):
            theirs, their_seconds = timed(partial(peer, items, support))
            keys = [tuple(sorted(itemset)) for itemset in theirs["itemsets"]]
            if set(keys) != ours.keys() or not np.allclose([ours[key] for key in keys], theirs["support"]):
                raise SystemExit(f"{line}, which differ from {peer.__name__}'s.")
            line += f"; {peer.__name__}, equal, {their_seconds:.2f} s ({their_seconds / seconds:.1f}×)"
        print(line)


def refuse(path: Path, support: float) -> None:
    items, start = items_of(path), time.process_time()
    try:
        frequent_itemsets(items, support)
    except TooManyItemsets as refusal:
        print(f"{path.stem} at {support}, after {time.process_time() - start:.2f} s: {refusal}")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    compare(folder / "mushroom.csv", [0.3, 0.2, 0.1])
    compare(folder / "adult.csv", [0.2, 0.05, 0.01])
    refuse(folder / "mushroom.csv", 0.001)
    refuse(folder / "adult.csv", 0.0001)
