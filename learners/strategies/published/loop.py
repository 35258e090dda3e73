"""The one loop behind every published method: train, pick a record, generalize it, fold the answer in."""

from collections.abc import Sequence
from functools import cached_property, partial
from zlib import crc32

import numpy as np
import pandas as pd

from learners.columns import Codes, Floats
from learners.history import History, Told, sort_key
from learners.rules import Rule
from learners.strategies.base import Proposal, Task
from learners.strategies.published.generalizing import GENERALIZERS, Generalizer
from learners.strategies.published.models import Examples, Predictor, Trainer, bagged_trees, logistic
from learners.strategies.published.picking import CRITERIA, State
from learners.strategies.published.space import Space, Span, hierarchy
from learners.strategies.published.spreading import Backbone
from learners.strategies.recipes import Published

COMPLETIONS = 10  # the most examples that one answer adds
MAX_KNOWN = 5000
MAX_CONSTRUCTED = 200  # features
CONSTRUCTED = 500  # records that a membership query is picked from
ATTEMPTS = 5  # records that are generalized before one is asked as it is


class Loop:
    def __init__(self, task: Task, recipe: Published) -> None:
        self.task, self.recipe, self.space = task, recipe, Space(task.pool)
        classifier = recipe.classifier
        if classifier is None:
            classifier = bagged_trees() if recipe.model == "supervised" else logistic()
        self.trainer = Trainer(classifier, task.labels, task.pool.seed)
        self._known = task.pool.rng(2).permutation(np.flatnonzero(task.known >= 0))[:MAX_KNOWN]
        self._known_codes = task.pool.encode(task.pool.frame.iloc[self._known])

    @cached_property
    def backbone(self) -> Backbone:
        return Backbone(self.space.rows(self.task.pool.codes), self.task.labels, self.task.pool.seed)

    def fit(self, told: Sequence[Told]) -> "LoopFit":
        spans: list[Span] = []
        if self.recipe.generalize == "widened" and self.recipe.model != "spreading":
            rules = (one.subject for one in told if isinstance(one.subject, Rule))
            spans = hierarchy([span for rule in rules for span in self.space.spans(rule) or []])[:MAX_CONSTRUCTED]
        parts = [(self._known_codes, np.eye(self.task.labels)[self.task.known[self._known]]), *self._folded(told)]
        codes, weights = (np.concatenate(part) for part in zip(*parts, strict=True))
        records, labels = np.nonzero(weights)
        return LoopFit(self, Examples(self.space.rows(codes[records], spans), labels, weights[records, labels]), spans)

    def _folded(self, told: Sequence[Told]) -> list[tuple[Codes, Floats]]:
        """Return the records that stand for each answer, with the weight of each label."""
        pool, count = self.task.pool, self.task.labels
        parts: list[tuple[Codes, Floats]] = []
        singles = iter(pool.encode(pool.frame.iloc[[one.subject for one in told if isinstance(one.subject, int)]]))
        for one in told:
            if isinstance(one.subject, Rule):
                rng = pool.rng(6, crc32(sort_key(one.subject).encode()))
                codes = np.unique(self.space.completions(one.subject, COMPLETIONS, rng), axis=0)
            else:
                codes = next(singles)[None]
            share = 1 if one.low >= 0.9 else 0 if one.high <= 0.1 else (one.low + one.high) / 2
            weights = np.where(np.arange(count) == one.label, share, (1 - share) / (count - 1)) * one.weight
            parts.append((codes, np.tile(weights, (len(codes), 1))))
        return parts


class LoopFit:
    def __init__(self, loop: Loop, examples: Examples, spans: list[Span]) -> None:
        self._loop, self._examples, self._pool, self._recipe = loop, examples, loop.task.pool, loop.recipe
        self._rows = partial(loop.space.rows, spans=spans)
        self._sample = self._rows(self._pool.codes)
        self._predict = self._train(examples)

    def predict_proba(self, frame: pd.DataFrame) -> Floats:
        return self._chances(self._pool.encode(frame))

    def propose(self, history: History, avoid: frozenset[str]) -> Proposal | None:
        pool, asked = self._pool, history.asked
        rng, free = pool.rng(7, len(asked)), self._loop.task.unasked(asked)
        if not free.any():
            return None
        rows = rng.permutation(self._candidates(history, free))
        codes = pool.encode(pool.frame.iloc[rows])
        # Until two labels are known, the model says nothing and every column would look irrelevant.
        if len(set(self._examples.labels)) > 1:
            order = np.argsort(-self._scores(codes, rng), kind="stable")
            rows, codes = rows[order], codes[order]
            if self._recipe.generalize != "specific" and len(asked) < len(pool):
                starts = codes if self._recipe.start == "pool" else self._constructed(rng)
                for record in starts[:ATTEMPTS]:
                    if (rule := self._generalized(record, avoid, rng)).conditions and rule not in asked:
                        return Proposal(rule, int(self._chances(record[None]).argmax()))
        return Proposal(int(rows[0]), int(self._chances(codes[:1]).argmax()))

    def _candidates(self, history: History, free: np.ndarray) -> np.ndarray:
        """Return the rows to pick from, leaving out those that a question already covers while others remain."""
        fresh = free[self._pool.sample]
        for subject in history.asked:
            fresh[self._pool.members(subject).sampled] = False
        return self._pool.sample[fresh] if fresh.any() else np.flatnonzero(free)[: len(fresh)]

    def _constructed(self, rng: np.random.Generator) -> Codes:
        codes = self._loop.space.draw(CONSTRUCTED, rng)
        return codes[np.argsort(-self._scores(codes, rng), kind="stable")]

    def _scores(self, codes: Codes, rng: np.random.Generator) -> Floats:
        if self._recipe.pick == "information":
            return self._loop.backbone.information_gain(self._loop.backbone.spread(self._examples), self._rows(codes))
        state = State(self._examples, self._predict, self._train, self._sample, rng)
        return CRITERIA[self._recipe.pick](state, self._rows(codes))

    def _generalized(self, record: Codes, avoid: frozenset[str], rng: np.random.Generator) -> Rule:
        space = self._loop.space
        dropped = {index for index, column in enumerate(self._pool.columns) if column.name in avoid}
        generalizer = Generalizer(space, self._chances, record, dropped, self._recipe.threshold, rng)
        conditions = map(space.condition, GENERALIZERS[self._recipe.generalize](generalizer))
        return Rule(tuple(condition for condition in conditions if condition is not None))

    def _chances(self, codes: Codes) -> Floats:
        return self._predict(self._rows(codes))

    def _train(self, examples: Examples) -> Predictor:
        loop = self._loop
        match self._recipe.model:
            case "self-training":
                return loop.trainer.self_trained(examples, self._sample)
            case "co-training":
                owners = np.pad(loop.space.owners, (0, self._sample.shape[1] - len(loop.space.owners)))
                return loop.trainer.co_trained(examples, self._sample, first_view=owners % 2 == 0)
            case "spreading":
                return partial(loop.backbone.predict, loop.backbone.spread(examples))
        return loop.trainer.supervised(examples)
