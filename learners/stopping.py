"""Whether further answers are still moving the labels. benchmarks/trust.py measures what stopping here costs."""

from collections.abc import Sequence

FEWEST_ANSWERS = 30
WINDOW = 10
SETTLED = 0.01  # of the records, changed by an answer on average


def recent_change(changes: Sequence[float]) -> float:
    """Return the mean of the latest `changes`, which give for each answer the share of labels that it changed."""
    return sum(changes[-WINDOW:]) / max(len(changes[-WINDOW:]), 1)


def has_settled(changes: Sequence[float]) -> bool:
    return len(changes) >= FEWEST_ANSWERS and recent_change(changes) < SETTLED
