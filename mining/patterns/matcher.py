"""Finding every match in a block of bytes: Aho–Corasick finds the anchors, and NumPy checks the rest of each strand."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation
from numpy.typing import NDArray

from mining.patterns.strands import PatternError, Strand

Positions = NDArray[np.int64]

# Costs in steps of about a nanosecond, by which a search that would run for minutes is refused as it starts.
MAX_STEPS = 60_000_000_000
_STEPS_TO_COMPARE, _STEPS_TO_CHECK, _STEPS_TO_REPORT = 0.1, 10, 60
_MOST_AT_ONCE = 5_000_000  # candidates in one block, which bounds memory
# Given anchors that share up to three bytes, the library skips ahead to those bytes, which on DNA is three times
# slower than reading on. Four anchors that no UTF-8 text holds turn that off.
_DECOYS = (b"\xfc", b"\xfd", b"\xfe", b"\xff")


class Matcher:
    def __init__(self, strands: list[Strand]) -> None:
        self.steps = 0.0
        self.patterns = np.array([strand.pattern for strand in strands])
        self.lengths = np.array([len(strand.masks) for strand in strands])
        longest = int(self.lengths.max())
        self._padding = bytes(longest)
        self._masks = _matrix([strand.masks for strand in strands], longest)
        self._required = _matrix([strand.required for strand in strands], longest)
        self._offsets = np.array([strand.offset for strand in strands])
        self._partial = np.array([bool(s.anchors) and len(s.anchors[0]) < len(s.masks) for s in strands])
        self._unanchored = [(number, strand) for number, strand in enumerate(strands) if not strand.anchors]
        self.unanchored = len(self._unanchored)
        owners = defaultdict(list)
        for number, strand in enumerate(strands):
            for anchor in strand.anchors:
                owners[anchor].append(number)
        anchors = [*owners, *(_DECOYS if len(owners) > 1 else ())]
        self._automaton = BytesAhoCorasick(anchors, implementation=Implementation.DFA) if owners else None
        self._owners = np.fromiter(chain.from_iterable(owners.values()), np.int64)
        self._owner_counts = np.array([len(numbers) for numbers in owners.values()], np.int64)
        self._owner_starts = np.cumsum(self._owner_counts) - self._owner_counts

    def find(self, text: bytes) -> tuple[Positions, Positions]:
        """Return where each match starts, and its strand, in no order. A match may run past the end of `text`."""
        padded = np.frombuffer(text + self._padding, np.uint8)
        starts, strands, found = [], [], 0
        for places, numbers in chain(self._anchored(text, padded), self._compared(len(text), padded)):
            starts.append(places)
            strands.append(numbers)
            _check_room(found := found + len(places))
        self.steps += _STEPS_TO_REPORT * found
        return np.concatenate(starts), np.concatenate(strands)

    def _anchored(self, text: bytes, padded: NDArray[np.uint8]) -> Iterator[tuple[Positions, Positions]]:
        if self._automaton is None:
            return
        found = self._automaton.find_matches_as_indexes(text, overlapping=True)
        anchors, places, _ = np.fromiter(chain.from_iterable(found), np.int64, 3 * len(found)).reshape(-1, 3).T
        repeats = self._owner_counts[anchors]
        _check_room(candidates := int(repeats.sum()))
        self.steps += _STEPS_TO_REPORT * candidates
        shifts = np.repeat(self._owner_starts[anchors] - (np.cumsum(repeats) - repeats), repeats)
        strands = self._owners[shifts + np.arange(candidates)]
        starts = np.repeat(places, repeats) - self._offsets[strands]
        whole = ~self._partial[strands]
        yield starts[whole], strands[whole]
        unsure = ~whole & (starts >= 0)
        starts, strands = starts[unsure], strands[unsure]
        for position in range(self.lengths[strands].max(initial=0)):
            self.steps += _STEPS_TO_CHECK * len(starts)
            fits = padded[starts + position] & self._masks[position, strands] == self._required[position, strands]
            starts, strands = starts[fits], strands[fits]
            if not len(starts):
                break
        yield starts, strands

    def _compared(self, size: int, padded: NDArray[np.uint8]) -> Iterator[tuple[Positions, Positions]]:
        for number, strand in self._unanchored:
            self.steps += _STEPS_TO_COMPARE * size * len(strand.masks)
            fits = np.ones(size, bool)
            for position, (mask, required) in enumerate(zip(strand.masks, strand.required, strict=True)):
                fits &= padded[position : position + size] & mask == required
            starts = np.flatnonzero(fits)
            yield starts, np.full(len(starts), number)


def too_common() -> PatternError:
    return PatternError("These patterns match too often to count in a column this large. Use fewer or longer ones.")


def _check_room(candidates: int) -> None:
    if candidates > _MOST_AT_ONCE:
        raise too_common()


def _matrix(rows: list[bytes], width: int) -> NDArray[np.uint8]:
    """Return positions × strands. Past a strand's end, a mask of 0 lets every byte fit."""
    return np.frombuffer(b"".join(row.ljust(width, b"\0") for row in rows), np.uint8).reshape(-1, width).T.copy()
