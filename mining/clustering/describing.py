"""A short rule for a cluster, by beam search over the conditions of the columns that set it apart."""

from dataclasses import replace

import numpy as np

from learners.rules import Condition, Missing, Range, Rule, Values
from learners.rules.conditions import Mask
from mining.clustering.features import Floats
from mining.clustering.space import Space

MAX_CONDITIONS = 4
MAX_COLUMNS = 20
BEAM = 4
WORTH_A_CONDITION = 0.02  # the gain in score that a longer rule must bring
BETA = 0.7  # below 1, precision counts for more than coverage: a name given to the rule should hold for its records


class Describer:
    def __init__(self, space: Space) -> None:
        self.space = space
        self._blocks = [feature.encode(feature.sample) for feature in space.features]
        self._masks: dict[Condition, Mask] = {}

    def rule_for(self, inside: Mask) -> Rule:
        """Return the rule that best picks out the records `inside` from the rest of the space's sample."""
        if inside.all() or not inside.any():
            return Rule()
        conditions = self._conditions(inside)
        masks = np.array([self._mask(condition) for condition in conditions], dtype=np.float32)
        target = inside.astype(np.float32)
        best, best_score = tuple[int, ...](), _score(target.sum(), len(target), target.sum()) - WORTH_A_CONDITION
        beam = [best]
        for length in range(1, MAX_CONDITIONS + 1):
            covered = np.array([masks[list(rule)].prod(axis=0) for rule in beam])
            scores = _score((covered * target) @ masks.T, covered @ masks.T, target.sum())
            ranked = np.argsort(-scores, axis=None, kind="stable")[: 3 * BEAM]
            longer = [(*beam[at // len(masks)], at % len(masks)) for at in ranked.tolist()]
            beam = list({frozenset(rule): rule for rule in longer}.values())[:BEAM]
            if (score := scores.max() - WORTH_A_CONDITION * length) > best_score:
                best, best_score = longer[0], score
        return _merged([conditions[at] for at in best])

    def _conditions(self, inside: Mask) -> list[Condition]:
        shifts = [np.sum((block[inside].mean(axis=0) - block.mean(axis=0)) ** 2) for block in self._blocks]
        features = [self.space.features[at] for at in np.argsort(-np.array(shifts), kind="stable")[:MAX_COLUMNS]]
        return [one for feature in features for one in (*feature.conditions(inside), Missing(feature.name))]

    def _mask(self, condition: Condition) -> Mask:
        if condition not in self._masks:
            self._masks[condition] = condition.test(self.space.sample_frame[condition.column])
        return self._masks[condition]


def _score(hits: Floats, matches: Floats | int, size: float) -> Floats:
    """The F-measure."""
    return (1 + BETA**2) * hits / (BETA**2 * size + matches)


def _merged(conditions: list[Condition]) -> Rule:
    """Join two bounds on a column into one range, and two lists of values into what they share."""
    merged: dict[object, Condition] = {}
    for condition in conditions:
        key = condition.column if isinstance(condition, Range | Values) else condition
        match merged.get(key), condition:
            case Range() as old, Range() as new:
                lows, highs = (
                    [one.bounds[side] for one in (old, new) if side in one.bounds] for side in ("gte", "lte")
                )
                merged[key] = replace(old, gte=max(lows, default=None), lte=min(highs, default=None))
            case Values() as old, Values() as new:
                kept, other = sorted((old, new), key=lambda one: one.negated)
                shared = tuple(value for value in kept.values if (value in other.values) != other.negated)
                merged[key] = replace(
                    kept, values=tuple(dict.fromkeys(old.values + new.values)) if kept.negated else shared
                )
            case _:
                merged[key] = condition
    return Rule(tuple(merged.values()))
