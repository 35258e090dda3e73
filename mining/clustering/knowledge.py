"""The answers so far, read as neighbourhoods: sets of records of one kind, each known to differ from the others."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from learners.rules.conditions import Mask
from mining.clustering.constraints import Constraints, Pair
from mining.clustering.features import Floats, Integers
from mining.clustering.space import SAMPLE, Space

MAX_DISCOVERED = 20  # the clusters that answers can raise a suggested number to
LEAD = 2  # of noes over yeses, from which two neighbourhoods are trusted to differ


class Knowledge:
    """`chosen` is the number of clusters, or None if the answers are to decide it.

    Once every cluster has a neighbourhood, a record that differs from all but one belongs to the last, unasked.
    """

    def __init__(self, space: Space, constraints: Constraints, chosen: int | None, aside: Collection[int]) -> None:
        self.constraints, self.chosen = constraints, chosen
        self.neighbourhoods = constraints.neighbourhoods(chosen or MAX_DISCOVERED)
        self.count = chosen or max(space.suggested_count, len(self.neighbourhoods))
        self.is_complete = len(self.neighbourhoods) == (chosen or MAX_DISCOVERED)
        self.placed = {name: place for place, name in enumerate(self.neighbourhoods)}
        self.pending: list[int] = []  # components that more questions would place
        for name in constraints.members:
            if name not in self.placed:
                possible = np.flatnonzero(self.possible(name))
                if self.is_complete and len(possible) == 1:
                    self.placed[name] = int(possible[0])
                elif len(possible):
                    self.pending.append(name)
        self.mentioned = np.array(list(constraints.component), dtype=int)
        unusable = np.array([*self.mentioned, *aside], dtype=int)
        start = space.order[: SAMPLE + len(unusable)]
        self.fresh = start[~np.isin(start, unusable)][:SAMPLE]  # records that no answer mentions
        self.rows = np.concatenate([self.mentioned, self.fresh, np.setdiff1d(unusable, self.mentioned)])

    def possible(self, component: int) -> Mask:
        """Return which neighbourhoods a component is not known to differ from."""
        apart = self.constraints.apart.get(component, ())
        return np.array([name not in apart for name in self.neighbourhoods], dtype=bool)

    def second_look(self, avoid: Collection[int]) -> Pair | None:
        """Return a new pair from two neighbourhoods that hang on one answer, since a wrong no splits a kind for good.

        A record is compared with its likeliest neighbourhood first, so that is the no worth checking.
        """
        constraints = self.constraints
        for name in self.neighbourhoods:
            if (rival := constraints.first_rival(name)) is None:
                continue
            votes = constraints.between(name, rival)
            if sum(-1 if vote.same else 1 for vote in votes) >= LEAD:
                continue
            uses = Counter(row for vote in votes for row in vote.pair)
            first, second = (min(constraints.members[side], key=uses.__getitem__) for side in (name, rival))
            if not (uses[first] and uses[second]) and first not in avoid and second not in avoid:
                return first, second
        return None

    def rows_of(self, places: dict[int, int]) -> tuple[Integers, Integers]:
        """Turn places by component into records and their places."""
        members = self.constraints.members
        pairs = np.array([(row, place) for name, place in places.items() for row in members[name]], dtype=int)
        return pairs.reshape(-1, 2)[:, 0], pairs.reshape(-1, 2)[:, 1]

    def settle(self, scores: Floats) -> dict[int, int]:
        """Place every component, breaking few answers. `scores` are log-probabilities by cluster for `mentioned`."""
        members, apart = self.constraints.members, self.constraints.apart
        position = {row: at for at, row in enumerate(self.mentioned.tolist())}
        places = dict(self.placed)
        totals = {
            name: scores[[position[row] for row in members[name]]].sum(axis=0) for name in members.keys() - places
        }
        for name in sorted(totals, key=lambda one: (-len(members[one]), -totals[one].max(), one)):
            clashes = np.bincount(
                [places[other] for other in apart[name] if other in places], minlength=scores.shape[1]
            )
            places[name] = int(np.lexsort((-totals[name], clashes))[0])
        return places
