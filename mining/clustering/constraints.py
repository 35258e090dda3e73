"""What follows from "same kind?" answers: their transitive closure, and the answers that contradict it."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

Pair = tuple[int, int]


@dataclass(frozen=True)
class Link:
    """One answer: two records are, or are not, of the same kind."""

    pair: Pair
    same: bool
    number: int = 0  # its place among the answers told, from 0


@dataclass(frozen=True)
class Contradiction:
    """An answer that is left out, and a shortest chain of other answers that says the opposite."""

    link: Link
    against: tuple[Link, ...]


class Constraints:
    """Records known to be of one kind form a component, which goes by the first of them to be mentioned.

    The closure is kept between components, so it takes memory in proportion to the answers. An answer that
    contradicts earlier ones is left out, until more yeses than noes join two components: then the noes are.
    """

    def __init__(self, links: Iterable[Link] = ()) -> None:
        self._clear()
        for link in links:
            self.add(link)

    def _clear(self) -> None:
        self._told: list[Link] = []
        self.members: dict[int, list[int]] = {}
        self.apart: dict[int, set[int]] = {}
        self.component: dict[int, int] = {}
        self.contradictions: list[Contradiction] = []
        self._age: dict[int, int] = {}
        self._links: dict[int, list[tuple[int, Link]]] = {}

    def implied(self, first: int, second: int) -> bool | None:
        """Return whether two records are of the same kind, or None if the answers leave it open."""
        one, other = self.component.get(first, first), self.component.get(second, second)
        if one == other:
            return True
        return False if other in self.apart.get(one, ()) else None

    def add(self, link: Link) -> None:
        self._apply(link)
        if link.same and not self.implied(*link.pair):
            votes = self.between(*link.pair)
            if 2 * len(noes := {vote for vote in votes if not vote.same}) < len(votes):
                reordered = sorted(self._told, key=noes.__contains__)
                self._clear()
                for told in reordered:
                    self._apply(told)

    def between(self, first: int, second: int) -> list[Link]:
        """Return the answers, left out or not, that compare the components of two records."""
        sides = {self.component[first], self.component[second]}
        return [link for link in self._told if {self.component[row] for row in link.pair} == sides]

    def first_rival(self, component: int) -> int | None:
        """Return the component that this one was first said to differ from."""
        links = (link for row in self.members[component] for link in self._links[row])
        return next((self.component[partner] for partner, link in links if not link.same), None)

    def _apply(self, link: Link) -> None:
        self._told.append(link)
        first, second = link.pair
        implied = self.implied(first, second)
        if implied is not None and implied != link.same:
            self.contradictions.append(Contradiction(link, self._chain(first, second, same=implied)))
            return
        for row, partner in ((first, second), (second, first)):
            self.mention(row)
            self._links[row].append((partner, link))
        one, other = sorted((self.component[first], self.component[second]), key=self._age.__getitem__)
        if not link.same:
            self.apart[one].add(other)
            self.apart[other].add(one)
        elif one != other:
            self._merge(one, other)

    def mention(self, row: int) -> None:
        """Make a record a component of its own, unless it is in one."""
        if row not in self.component:
            self.component[row], self.members[row], self.apart[row] = row, [row], set()
            self._age[row], self._links[row] = len(self._age), []

    def neighbourhoods(self, limit: int | None = None) -> list[int]:
        """Return components that are all known to differ, taking large ones first and then early ones."""
        found: list[int] = []
        for component in sorted(self.members, key=lambda one: (-len(self.members[one]), self._age[one])):
            if len(found) != limit and self.apart[component].issuperset(found):
                found.append(component)
        return found

    def _merge(self, kept: int, gone: int) -> None:
        self.component |= dict.fromkeys(self.members[gone], kept)
        self.members[kept] += self.members.pop(gone)
        for other in self.apart.pop(gone):
            self.apart[other].remove(gone)
            self.apart[other].add(kept)
            self.apart[kept].add(other)

    def _chain(self, start: int, end: int, same: bool) -> tuple[Link, ...]:
        """Search breadth first for a path of yeses, with exactly one no unless the ends are of the `same` kind."""
        chains: dict[tuple[int, bool], tuple[Link, ...]] = {(start, True): ()}
        queue = deque(chains)
        while (end, same) not in chains:
            row, all_yes = state = queue.popleft()
            for partner, link in self._links[row]:
                if (all_yes or link.same) and (step := (partner, all_yes and link.same)) not in chains:
                    chains[step] = (*chains[state], link)
                    queue.append(step)
        return chains[end, same]
