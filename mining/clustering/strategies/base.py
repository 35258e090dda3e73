"""What every strategy shares: pick a record, then compare it with one neighbourhood after another until a yes."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from itertools import chain

import numpy as np
from scipy.special import entr

from mining.clustering.constraints import Pair
from mining.clustering.features import Floats, Integers
from mining.clustering.knowledge import Knowledge
from mining.clustering.space import Space, squared_distances


class Strategy(ABC):
    def __init__(self, space: Space) -> None:
        self.space = space

    def learn(self, knowledge: Knowledge) -> None:
        """Take in the answers. Called before the other methods, and again whenever the answers have changed."""
        self.knowledge, self.count = knowledge, knowledge.count

    @abstractmethod
    def clusters(self, rows: Integers) -> Integers:
        """Return each record's cluster."""

    def propose(self, waiting: Collection[Pair], skipped: Collection[Pair]) -> Pair | None:
        """Return a record to place and one to compare it with. `waiting` pairs are with other experts."""
        knowledge = self.knowledge
        component = knowledge.constraints.component
        if knowledge.chosen == 1:
            return None
        busy = [row for pair in waiting for row in pair if component.get(row) not in knowledge.placed]
        unclear = {row for pair in skipped for row in pair}
        taken = {component.get(row, row) for row in (*busy, *unclear)}
        # A record that has had a no is finished first, since its answers count for little until it is placed.
        row = next((name for name in knowledge.pending if name not in taken), None)
        if row is None:
            if not knowledge.chosen and (pair := knowledge.second_look({*unclear, *chain(*waiting)})):
                return pair
            free = knowledge.fresh[~np.isin(knowledge.fresh, busy)]
            if not knowledge.neighbourhoods:
                return self._opening(free, waiting)
            if not len(free):
                return None
            row = self.choose(free, busy)
        likelihood = np.where(knowledge.possible(row), self.affinity(np.array([row]))[0], -1)
        members = knowledge.constraints.members[knowledge.neighbourhoods[likelihood.argmax()]]
        members = [member for member in members if member not in unclear] or members
        # The nearest member makes for the easiest comparison.
        return row, members[squared_distances(self.space.points[[row]], self.space.points[members]).argmin()]

    def choose(self, free: Integers, busy: list[int]) -> int:
        """Return the record that is most worth placing."""
        return int(free[0])

    def affinity(self, rows: Integers) -> Floats:
        """Return how likely each record is to belong to each neighbourhood, shape (records, neighbourhoods)."""
        points, knowledge = self.space.points, self.knowledge
        means = np.array(
            [points[knowledge.constraints.members[name]].mean(axis=0) for name in knowledge.neighbourhoods]
        )
        return 1 / (1 + squared_distances(points[rows], means))

    def _opening(self, free: Integers, waiting: Collection[Pair]) -> Pair | None:
        """Before any answer, everyone compares with the same record, so that their answers add up."""
        busy = [row for pair in waiting for row in pair]
        if not len(free):
            return None
        founder = next(iter(waiting))[1] if waiting else self.choose(free, busy)
        others = free[free != founder]
        return (self.choose(others, [*busy, founder]), founder) if len(others) else None


def information_per_question(chances: Floats, last_is_free: bool = False) -> Floats:
    """Divide each row's entropy by the questions that it takes, on average, to try its outcomes likeliest first."""
    questions = np.arange(1, chances.shape[1] + 1).clip(max=max(chances.shape[1] - last_is_free, 1))
    return entr(chances).sum(axis=1) / (-np.sort(-chances, axis=1) @ questions)
