"""How far a share measured on a few records may be from the truth."""

import math
from dataclasses import dataclass
from statistics import NormalDist


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float


def wilson(hits: int, trials: int, coverage: float = 0.95) -> Interval | None:
    """Return Wilson's score interval, which holds up with few trials and near 0 or 1. Without trials there is none."""
    if not trials:
        return None
    z = NormalDist().inv_cdf((1 + coverage) / 2)
    centre = (hits + z**2 / 2) / (trials + z**2)
    reach = z * math.sqrt(hits * (trials - hits) / trials + z**2 / 4) / (trials + z**2)
    return Interval(hits / trials, centre - reach if hits else 0.0, centre + reach if hits < trials else 1.0)
