"""Frequent itemsets, by Eclat (Zaki, 2000) over bit sets, many candidates to one NumPy call."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_ITEMSETS = 1_000_000
MAX_WORDS = 10_000_000_000  # of 64 records each, intersected in one search: some tens of seconds
_BATCH_WORDS = 1 << 18  # small enough to stay in the processor's cache

Bits = NDArray[np.uint64]


class TooManyItemsets(ValueError):
    """The support is so low that the search would explode. The message is written for the user."""


def frequent_itemsets(
    items: ArrayLike,
    min_support: float,
    *,
    weights: ArrayLike | None = None,
    max_length: int | None = None,
    limit: int = MAX_ITEMSETS,
) -> dict[tuple[int, ...], float]:
    """Return the support of every set of items that at least `min_support` of the records hold.

    `items` is a boolean matrix, records × items, and an itemset is an ascending tuple of its column positions.
    Support is a share of the records, or of their total weight. Raises `TooManyItemsets` past `limit` itemsets.
    """
    held = np.asarray(items, dtype=bool)
    if held.ndim != 2:
        raise ValueError("The items must be a matrix of records × items.")
    if not 0 < min_support <= 1:
        raise ValueError("The support must be above 0 and at most 1.")
    weight = None if weights is None else np.asarray(weights, dtype=float)
    if weight is not None and (weight.shape != (len(held),) or not (np.isfinite(weight) & (weight >= 0)).all()):
        raise ValueError("Each record needs one weight, of 0 or more.")
    total = len(held) if weight is None else weight.sum()
    if not total:
        return {}
    if weight is None and held.size:
        held = held[_alike_together(held)]
    found: dict[tuple[int, ...], float] = {}
    least = min_support * total * (1 - 1e-12)  # 0.07 × 100 is a hair over 7
    for itemsets, counts in list(search(pack(held.T), least, weights=weight, max_length=max_length, limit=limit)):
        found.update(zip(zip(*itemsets.T.tolist(), strict=True), (counts / total).tolist(), strict=True))
    return found


def _alike_together(held: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Return an order in which like records share words, which then drop out of the search together."""
    evenest = np.argsort(np.abs(held[:1_000].mean(axis=0) - 0.5))[:64]
    return np.argsort(pack(held[:, evenest])[:, 0].byteswap())


def pack(masks: NDArray[np.bool_]) -> Bits:
    """Pack the last axis, of one flag a record, into 64-bit words."""
    packed = np.zeros((*masks.shape[:-1], -(-masks.shape[-1] // 64) * 8), np.uint8)
    packed[..., : -(-masks.shape[-1] // 8)] = np.packbits(np.ascontiguousarray(masks), axis=-1)
    return packed.view(np.uint64)


def count(bits: Bits) -> NDArray[np.int64]:
    """Count the records in each bit set along the last axis."""
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.uint32).astype(np.int64)


def search(
    covers: Bits,
    least: float,
    *,
    weights: NDArray[np.float64] | None = None,
    max_length: int | None = None,
    limit: int = MAX_ITEMSETS,
) -> Iterator[tuple[NDArray[np.intp], NDArray]]:
    """Yield batches of (itemsets of one length, their counts), given each item's records as packed `covers`."""
    return _Search(least, weights, len(covers) if max_length is None else max_length, limit).start(covers)


@dataclass
class _Search:
    least: float
    weights: NDArray[np.float64] | None
    max_length: int
    limit: int
    found: int = 0
    words: int = 0

    def start(self, covers: Bits) -> Iterator[tuple[NDArray[np.intp], NDArray]]:
        counts = self._count(covers)
        # Rare items first: they have the most siblings, and their extensions die soonest.
        order = np.argsort(counts, kind="stable")
        order = order[counts[order] >= self.least]
        if len(order) and self.max_length > 0:
            yield from self._grow(order[:, None], covers[order], counts[order], np.zeros(len(order), np.intp))

    def _grow(
        self, itemsets: NDArray[np.intp], covers: Bits, counts: NDArray, parents: NDArray[np.intp]
    ) -> Iterator[tuple[NDArray[np.intp], NDArray]]:
        """Yield these itemsets, then join each with its later siblings, depth first so that memory stays small."""
        length = itemsets.shape[1]
        self.found += len(itemsets)
        # Every subset of a frequent itemset is frequent, so a long one shows the explosion before it happens.
        if self.found > self.limit or 2**length - 1 > self.limit:
            raise TooManyItemsets(
                f"This support gives more than {self.limit:,} combinations of values. "
                "Raise the support, allow fewer conditions or use fewer columns."
            )
        yield np.sort(itemsets, axis=1), counts
        if length == self.max_length:
            return
        if self.weights is None:
            covers = covers.compress(np.bitwise_or.reduce(covers, axis=0) != 0, axis=1)  # words without a record
        siblings = np.searchsorted(parents, parents, side="right") - np.arange(len(parents)) - 1
        for left, right in _pairs(siblings, _BATCH_WORDS // max(1, covers.shape[1])):
            self.words += len(left) * max(16, covers.shape[1])
            if self.words > MAX_WORDS:
                raise TooManyItemsets(
                    "This support leaves too many combinations of values to try. "
                    "Raise the support, allow fewer conditions or use fewer columns."
                )
            joined = covers[left]
            joined &= covers[right]
            joint = self._count(joined)
            if (kept := joint >= self.least).any():
                left, right = left[kept], right[kept]
                longer = np.column_stack([itemsets[left], itemsets[right, -1]])
                yield from self._grow(longer, joined if kept.all() else joined[kept], joint[kept], left)

    def _count(self, covers: Bits) -> NDArray:
        if self.weights is None:
            return count(covers)
        held = np.unpackbits(covers.view(np.uint8), axis=1, count=len(self.weights))
        return np.einsum("ij,j->i", held, self.weights)


def _pairs(siblings: NDArray[np.intp], size: int) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Pair each position with its later siblings, in batches of about `size` that keep a position's pairs together."""
    ends = np.cumsum(siblings)
    start = 0
    while start < len(siblings) and (done := ends[start] - siblings[start]) < ends[-1]:
        stop = max(start + 1, int(np.searchsorted(ends, done + size, side="right")))
        repeats = siblings[start:stop]
        left = np.repeat(np.arange(start, stop), repeats)
        yield left, left + 1 + np.arange(len(left)) - np.repeat(ends[start:stop] - repeats - done, repeats)
        start = stop
