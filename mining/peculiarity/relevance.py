"""How strongly peculiar values go together: for symbols by their records, for numbers by a formula."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mining.peculiarity.columns import Floats

MIN_COUNT = 3
_FEWEST_POINTS = 6
_GOOD_FIT = 0.9


def relevance(first: ArrayLike, second: ArrayLike, min_count: int = MIN_COUNT) -> float:
    """Return P(x | y) · P(y | x), given which records hold x and which y; 0 if under `min_count` hold both."""
    both = np.count_nonzero(np.logical_and(first, second))
    return both**2 / (np.count_nonzero(first) * np.count_nonzero(second)) if both >= max(1, min_count) else 0.0


@dataclass(frozen=True)
class Relation:
    """y = a·x + b if `linear`, y = b·x^a if `power`, y = b·e^(a·x) if `exponential`. `fit` is R² on y itself."""

    form: str
    a: float
    b: float
    fit: float

    def formula(self, x: str, y: str) -> str:
        right = {
            "linear": f"{self.a:.4g} × {x}" + (f" {'−' if self.b < 0 else '+'} {abs(self.b):.4g}" if self.b else ""),
            "power": f"{self.b:.4g} × {x}^{self.a:.3g}",
            "exponential": f"{self.b:.4g} × e^({self.a:.3g} × {x})",
        }
        return f"{y} ≈ {right[self.form]}"


def functional_relation(x: ArrayLike, y: ArrayLike) -> Relation | None:
    """Return the formula that gives y from x with an R² of 0.9 or more, if one does. A line wins near ties."""
    pairs = np.array([x, y], dtype=float)
    xs, ys = pairs[:, np.isfinite(pairs).all(axis=0)]
    if min(len(np.unique(xs)), len(np.unique(ys))) < _FEWEST_POINTS:
        return None
    fits = [_fitted("linear", xs, ys, ys)]
    if (ys > 0).all():
        fits.append(_fitted("exponential", xs, np.log(ys), ys))
        if (xs > 0).all():
            fits.append(_fitted("power", np.log(xs), np.log(ys), ys))
    best = min(fits, key=lambda found: (1 - found.fit) * (1 if found.form == "linear" else 2))
    # One far point makes any line fit, so the rest must agree on the order too.
    order = np.corrcoef(xs.argsort().argsort(), ys.argsort().argsort())[0, 1]
    return best if min(best.fit, abs(order)) >= _GOOD_FIT else None


def _fitted(form: str, inputs: Floats, outputs: Floats, ys: Floats) -> Relation:
    centred = inputs - inputs.mean()
    slope = centred @ outputs / (centred @ centred)
    intercept = outputs.mean() - slope * inputs.mean()
    predicted = slope * inputs + intercept
    if form == "linear":
        intercept *= abs(intercept) > 1e-9 * np.abs(ys).max()
    else:
        predicted, intercept = np.exp(predicted), np.exp(min(intercept, 700))
    return Relation(form, float(slope), float(intercept), float(1 - np.mean((ys - predicted) ** 2) / ys.var()))
