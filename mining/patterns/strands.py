"""Patterns as tests of bytes. A pattern is literal text or IUPAC codes, never a regular expression."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

import pyarrow as pa
import pyarrow.compute as pc

from learners.tables.errors import quoted

MAX_PATTERNS = 1_000
MAX_LENGTH = 200
_ANCHOR_LENGTH = 12  # bounds the anchors that can end at one place
_ANCHOR_SPELLINGS = 64
_COMMON = 1 / 100

IUPAC = {
    **{"A": "A", "C": "C", "G": "G", "T": "T", "U": "T"},
    **{"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"},
    **{"B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT"},
}
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_BITS = {"A": 1, "C": 2, "G": 4, "T": 8, "U": 8}
# DNA is searched as one bit a base, and a fifth for any other byte, which no code allows.
BASE_BITS = bytes(_BITS.get(chr(byte).upper(), 16) if byte < 128 else 16 for byte in range(256))


class PatternError(ValueError):
    """A search that can't be run. The message is written for the person who asked for it."""


@dataclass(frozen=True)
class Strand:
    """One way that a pattern can appear. A byte fits position i if `byte & masks[i] == required[i]`.

    The matcher looks for the spellings of its most telling stretch, the anchor, which starts at `offset`. A strand has
    no anchors if they would be found so often that comparing every position is quicker.
    """

    pattern: int
    masks: bytes
    required: bytes
    offset: int
    anchors: tuple[bytes, ...]


def strands_of(patterns: Sequence[str], *, iupac: bool, both_strands: bool) -> list[Strand]:
    if isinstance(patterns, str) or not patterns:
        raise PatternError("Give a list of one or more patterns.")
    if len(patterns) > MAX_PATTERNS:
        raise PatternError(f"There are more than {MAX_PATTERNS:,} patterns, which is the limit.")
    strands = []
    for number, pattern in enumerate(patterns):
        if not 0 < len(pattern) <= MAX_LENGTH or not pattern.isprintable():
            raise PatternError(f"A pattern must have 1 to {MAX_LENGTH} printable characters: {quoted(pattern)}.")
        if not (iupac or both_strands):
            strands.append(_literal(number, pattern))
            continue
        forward = _bases(pattern, iupac)
        backward = tuple("".join(sorted(bases.translate(_COMPLEMENT))) for bases in reversed(forward))
        strands += [_dna(number, bases) for bases in dict.fromkeys([forward, backward] if both_strands else [forward])]
    return strands


def _literal(number: int, pattern: str) -> Strand:
    text = pc.utf8_lower(pa.scalar(pattern)).as_py().encode()  # as the cells are; str.lower differs in places
    return Strand(number, b"\xff" * len(text), text, 0, (text[:_ANCHOR_LENGTH],) if len(text) > 2 else ())


def _bases(pattern: str, iupac: bool) -> tuple[str, ...]:
    for letter in pattern:
        if letter.upper() not in IUPAC:
            raise PatternError(f"{quoted(letter)} in {quoted(pattern)} is neither a base nor an IUPAC code.")
        if not iupac and letter.upper() not in _BITS:
            raise PatternError(f"{quoted(letter)} in {quoted(pattern)} is an IUPAC code. Turn IUPAC codes on.")
    return tuple(IUPAC[letter.upper()] for letter in pattern)


def _dna(number: int, bases: tuple[str, ...]) -> Strand:
    chance, offset, stretch = min(_stretch(bases, start) for start in range(len(bases)))
    spellings = () if chance > _COMMON else product(*([_BITS[base] for base in choice] for choice in stretch))
    forbidden = bytes(0xFF - sum(_BITS[base] for base in choice) for choice in bases)
    return Strand(number, forbidden, bytes(len(bases)), offset, tuple(map(bytes, spellings)))


def _stretch(bases: tuple[str, ...], start: int) -> tuple[float, int, tuple[str, ...]]:
    """Return the longest anchor from `start` that has few spellings, after its chance of a match in random DNA."""
    stretch = bases[start : start + _ANCHOR_LENGTH]
    while (spellings := prod(map(len, stretch))) > _ANCHOR_SPELLINGS:
        stretch = stretch[:-1]
    return spellings / 4 ** len(stretch), start, stretch
