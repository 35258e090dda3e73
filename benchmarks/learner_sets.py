"""The public sets and the measure that the learner's benchmarks share."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from learners.simulation import Split, split

PAPER_SETS = (
    "breast-cancer breast-w colic credit-a credit-g diabetes heart-statlog hepatitis ionosphere kr-vs-kp mushroom "
    "sonar tic-tac-toe vote"
)
ALL_SETS = f"{PAPER_SETS} adult car segment hypothyroid"


def load(folder: Path, name: str, seed: int) -> Split:
    """Split NAME.csv, whose last column is the label. pandas reads it, so that a peer gets the same columns."""
    frame = pd.read_csv(folder / f"{name}.csv", keep_default_na=False, na_values=[""])
    return split(frame, frame.columns[-1], seed, most=2000)


def needed(accuracies: np.ndarray, counts: Sequence[int], curve: np.ndarray) -> np.ndarray:
    """Return after how many questions a curve first reaches each accuracy, or its last count if it never does."""
    return np.interp(accuracies, np.maximum.accumulate(curve), counts)


def show(title: str, values: Iterable[object], style: str = ".3f") -> None:
    print(f"{title:26}", *(f"{value:>8{style}}" for value in values), flush=True)
