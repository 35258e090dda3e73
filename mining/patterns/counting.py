"""Counting matches cell by cell, overlaps included and in any letter case."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.patterns import matcher
from mining.patterns.matcher import Matcher, Positions, too_common
from mining.patterns.strands import BASE_BITS, PatternError, strands_of

MAX_COUNTS = 100_000_000  # records × patterns
_BLOCK_BYTES = 1 << 18


@dataclass(frozen=True)
class Counts:
    """`matches` is records × patterns. `covered` is the characters of each cell that lie in a match, of `lengths`."""

    matches: NDArray[np.int32]
    covered: NDArray[np.int64]
    lengths: NDArray[np.int64]

    @property
    def totals(self) -> NDArray[np.int64]:
        return self.matches.sum(axis=1)

    @property
    def coverage(self) -> NDArray[np.float64]:
        return self.covered / np.maximum(self.lengths, 1)


@dataclass(frozen=True)
class _Block:
    """Some consecutive cells and their matches, in order of place. Places count characters from the block's start."""

    rows: slice
    offsets: Positions
    cells: Positions
    patterns: Positions
    starts: Positions
    ends: Positions


def count_patterns(
    cells: pd.Series,
    patterns: Sequence[str],
    *,
    iupac: bool = False,
    both_strands: bool = False,
    progress: Callable[[float], None] = lambda done: None,
) -> Counts:
    """Count each pattern in each cell. A place where a pattern and its reverse complement both match counts once."""
    if len(cells) * len(patterns) > MAX_COUNTS:
        raise PatternError(f"Records × patterns is more than {MAX_COUNTS:,}, which is the limit. Use fewer patterns.")
    size, width = len(cells), len(patterns)
    counts = Counts(np.zeros((size, width), np.int32), np.zeros(size, np.int64), np.zeros(size, np.int64))
    for block in _blocks(cells, patterns, iupac, both_strands):
        held = len(block.offsets) - 1
        np.add.at(counts.matches[block.rows].reshape(-1), block.cells * width + block.patterns, np.int32(1))
        reached = np.maximum.accumulate(np.r_[0, block.ends])
        fresh = reached[1:] - np.maximum(block.starts, reached[:-1])
        counts.covered[block.rows] = np.bincount(block.cells, fresh, minlength=held)
        counts.lengths[block.rows] = np.diff(block.offsets)
        progress(block.rows.stop / size)
    return counts


def spans_of(
    cells: pd.Series, patterns: Sequence[str], *, iupac: bool = False, both_strands: bool = False
) -> list[list[tuple[int, int]]]:
    """Return, for each cell, the stretches of characters that matches cover, as (start, end)."""
    spans: list[list[tuple[int, int]]] = [[] for _ in range(len(cells))]
    for block in _blocks(cells, patterns, iupac, both_strands):
        reached = np.maximum.accumulate(np.r_[-1, block.ends])
        opens = np.flatnonzero((block.starts > reached[:-1]) | (np.diff(block.cells, prepend=-1) > 0))
        ends = reached[np.r_[opens, len(block.starts)][1:]]
        for cell, start, end in zip(block.cells[opens], block.starts[opens], ends, strict=True):
            spans[block.rows.start + cell].append((int(start - block.offsets[cell]), int(end - block.offsets[cell])))
    return spans


def _blocks(cells: pd.Series, patterns: Sequence[str], iupac: bool, both_strands: bool) -> Iterator[_Block]:
    finder = Matcher(strands_of(patterns, iupac=iupac, both_strands=both_strands))
    texts = pa.chunked_array(pa.array(cells.astype("str"), pa.large_string())).fill_null("")
    sizes = pc.binary_length(texts).to_numpy()
    reached = np.cumsum(sizes + 1)
    start = 0
    while start < len(texts):
        done = reached[start - 1] if start else 0
        # Many patterns can match at one place, so they take smaller blocks.
        room = _BLOCK_BYTES // (1 + finder.unanchored // 16)
        stop = max(start + 1, int(np.searchsorted(reached, done + room)))
        part = texts.slice(start, stop - start).combine_chunks()
        yield _block(slice(start, stop), part, finder, is_dna=iupac or both_strands)
        if finder.steps * reached[-1] / max(reached[stop - 1], reached[-1] / 20) > matcher.MAX_STEPS:
            raise too_common()
        start = stop


def _block(rows: slice, texts: pa.Array, finder: Matcher, *, is_dna: bool) -> _Block:
    text, offsets = _bytes_of(texts)
    is_ascii = text.isascii()
    if not is_ascii:
        text, offsets = _bytes_of(pc.utf8_lower(texts))  # one character for one, though not always as many bytes
    starts, strands = finder.find(text.translate(BASE_BITS) if is_dna else text.lower())
    # One number sorts by place and then pattern, and shows where both strands of a pattern match.
    keys = np.sort(starts << 16 | strands, kind="stable")  # quick on runs that are in order already
    starts, strands = keys >> 16, keys & 0xFFFF
    patterns, ends = finder.patterns[strands], starts + finder.lengths[strands]
    cells = np.repeat(np.arange(len(texts)), np.diff(np.searchsorted(starts, offsets)))
    kept = ends <= offsets[1:][cells]
    kept[1:] &= (starts[1:] != starts[:-1]) | (patterns[1:] != patterns[:-1])
    cells, patterns, starts, ends = cells[kept], patterns[kept], starts[kept], ends[kept]
    if not is_ascii:
        characters = np.r_[0, np.cumsum(np.frombuffer(text, np.uint8) & 0xC0 != 0x80)]
        offsets, starts, ends = characters[offsets], characters[starts], characters[ends]
    return _Block(rows, offsets, cells, patterns, starts, ends)


def _bytes_of(texts: pa.Array) -> tuple[bytes, Positions]:
    _, places, data = texts.buffers()
    offsets = np.frombuffer(places, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return (data[offsets[0] : offsets[-1]].to_pybytes() if data else b""), offsets - offsets[0]
