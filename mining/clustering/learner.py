"""Clustering a table from "same kind?" answers."""

from collections.abc import Collection, Sequence
from numbers import Integral

import numpy as np
import pandas as pd

from mining.clustering.constraints import Constraints, Contradiction, Link, Pair
from mining.clustering.features import ClusteringError, Integers
from mining.clustering.knowledge import Knowledge
from mining.clustering.space import Space
from mining.clustering.strategies import STRATEGIES, Strategy

MAX_CLUSTERS = 100


class PairwiseLearner:
    """Asks whether two records are of the same kind, and clusters all records by the answers.

    With `n_clusters=None` the number is suggested from the table, and then follows the answers. `ignore` names
    columns to leave out, and `text` the text columns to use. A `Space` in place of the frame shares its preparation.
    """

    def __init__(
        self,
        frame: pd.DataFrame | Space,
        n_clusters: int | None = None,
        seed: int = 0,
        *,
        strategy: str = "spreading",
        ignore: Collection[str] = (),
        text: Collection[str] = (),
    ) -> None:
        if strategy not in STRATEGIES:
            raise ClusteringError(f"The strategy must be one of {', '.join(STRATEGIES)}, not “{strategy}”.")
        self.space = frame if isinstance(frame, Space) else Space(frame, seed, ignore, text)
        most = min(len(self.space), MAX_CLUSTERS)
        if n_clusters is not None and not (isinstance(n_clusters, Integral) and 1 <= n_clusters <= most):
            raise ClusteringError(f"The number of groups must be a whole number from 1 to {most}.")
        self._chosen = n_clusters and int(n_clusters)
        self._strategy = STRATEGIES[strategy](self.space)
        self._links: list[Link] = []
        self._constraints = Constraints()
        self._waiting: dict[frozenset[int], Pair] = {}
        self._skipped: dict[frozenset[int], Pair] = {}
        self._is_current = False

    @property
    def n_clusters(self) -> int:
        return self._current().count

    @property
    def contradictions(self) -> list[Contradiction]:
        """The answers left out because others say the opposite."""
        return list(self._constraints.contradictions)

    def ask(self) -> Pair | None:
        """Return two row positions, a different pair at each call, or None if none is left to ask for now."""
        if pair := self._current().propose(self._waiting.values(), self._skipped.values()):
            self.hold(pair)
        return pair

    def ask_batch(self, size: int) -> list[Pair]:
        """Return up to `size` pairs for several experts to answer at once."""
        return [pair for _ in range(size) if (pair := self.ask())]

    def hold(self, pair: Sequence[int]) -> None:
        """Note that somebody is being asked about a pair."""
        self._waiting[frozenset(pair)] = self._checked(pair)

    def tell(self, pair: Sequence[int], same: bool) -> None:
        """Take an answer about any two records, asked or not."""
        if same not in (True, False):
            raise ClusteringError(f"An answer is True or False, not {same!r}. For “can't say”, call skip.")
        self._links.append(Link(self._checked(pair), bool(same), self._links[-1].number + 1 if self._links else 0))
        self._constraints.add(self._links[-1])
        self._close(pair)

    def skip(self, pair: Sequence[int]) -> None:
        """Note that nobody can say. Those of its records that are not placed yet aren't asked about again."""
        checked = self._checked(pair)
        self._close(pair)
        self._skipped[frozenset(pair)] = checked

    def undo(self, pair: Sequence[int]) -> None:
        """Forget all that was said about a pair, so that it may be asked again."""
        rows = set(self._checked(pair))
        self._links = [link for link in self._links if set(link.pair) != rows]
        self._constraints = Constraints(self._links)
        self._close(pair)

    def clusters(self) -> Integers:
        """Return one integer a row, from 0 to `n_clusters` − 1."""
        return self._current().clusters(np.arange(len(self.space)))

    def _current(self) -> Strategy:
        if not self._is_current:
            aside = {row for pair in self._skipped for row in pair}
            self._strategy.learn(Knowledge(self.space, self._constraints, self._chosen, aside))
            self._is_current = True
        return self._strategy

    def _close(self, pair: Sequence[int]) -> None:
        self._waiting.pop(frozenset(pair), None)
        self._skipped.pop(frozenset(pair), None)
        self._is_current = False

    def _checked(self, pair: Sequence[int]) -> Pair:
        rows = [int(row) for row in pair if isinstance(row, Integral) and 0 <= row < len(self.space)]
        if len(pair) != 2 or len(set(rows)) != 2:
            raise ClusteringError(f"A pair is two different row positions from 0 to {len(self.space) - 1}.")
        return rows[0], rows[1]
