"""A fitted model as look-up tables, which is all that labeling a record takes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learners.columns import Codes, Column, Floats, indicators
from learners.model.link import contrasts, softmax
from learners.model.shifts import Region, Shift, members, shifted
from learners.rules.conditions import Mask

BLOCK = 4096  # records whose bumps fit in the processor's cache


@dataclass(frozen=True)
class Scorer:
    """A record's scores are the sum of a constant, its codes' effects, its bumps and the rules that cover it."""

    columns: list[Column]
    labels: int
    constant: Floats  # (scores,)
    effects: Floats  # (codes, scores)
    exponents: Floats  # (codes, bumps); a bump's height is the exponential of the sum over a record's codes
    bump_weights: Floats  # (bumps, scores)
    passes: Mask  # (codes, rules); a rule covers a record if all its codes pass
    rule_weights: Floats  # (rules, scores)

    def probabilities(self, codes: Codes) -> Floats:
        """Return each label's probability, shaped (records, labels)."""
        return softmax((contrasts(self.labels) @ self.scores(codes).T).astype(float)).T

    def scores(self, codes: Codes) -> Floats:
        scores = np.empty((len(codes), len(self.constant)), dtype=np.float32)
        for start in range(0, len(codes), BLOCK):
            block = codes[start : start + BLOCK]
            records = indicators(self.columns, block)
            heights = records @ self.exponents
            bumps = np.exp(heights, out=heights) @ self.bump_weights
            scores[start : start + BLOCK] = self.constant + records @ self.effects + bumps + self._rule_scores(block)
        return scores

    def _rule_scores(self, codes: Codes) -> Floats:
        """Test 64 rules at a time, as the bits of a word."""
        covered = np.full((len(codes), -(-len(self.rule_weights) // 64)), ~np.uint64(0))
        for index, words in self._words.items():
            covered &= words.take(codes[:, index], axis=0)
        bits = np.unpackbits(covered.view(np.uint8), axis=1, count=len(self.rule_weights))
        return bits.astype(np.float32) @ self.rule_weights

    @cached_property
    def _words(self) -> dict[int, NDArray[np.uint64]]:
        padded = np.pad(self.passes, [(0, 0), (0, -self.passes.shape[1] % 64)])
        words = np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)
        stops = np.cumsum([column.size for column in self.columns], dtype=int)
        parts = [slice(stop - column.size, stop) for column, stop in zip(self.columns, stops, strict=True)]
        return {index: words[part] for index, part in enumerate(parts) if not self.passes[part].all()}


@dataclass(frozen=True)
class Predictor:
    """The look-up tables, and then what keeps each label as far as the answers reach."""

    scorer: Scorer
    shifts: tuple[Shift, ...] = ()
    open_regions: tuple[Region, ...] = ()  # where the answers leave every label as likely as the next

    @property
    def regions(self) -> list[Region]:
        return [*(shift.region for shift in self.shifts), *self.open_regions]

    def probabilities(self, frame: pd.DataFrame, codes: Codes) -> Floats:
        """Return each label's probability, shaped (records, labels), given the records and their codes."""
        return self.limited(self.scorer.probabilities(codes), frame)

    def limited(self, probabilities: Floats, frame: pd.DataFrame) -> Floats:
        probabilities = shifted(probabilities, frame, self.shifts)
        for inside in members(self.open_regions, frame):
            probabilities = np.where(inside[:, None], 1 / self.scorer.labels, probabilities)
        return probabilities
