"""A column's distinct values, which are read once however many records hold them."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learners.tables import dates, numbers
from learners.tables.errors import CellError, quoted
from learners.tables.formats import Reading
from learners.tables.kinds import Kind

# In the schema of a table whose source writes 1.5 and never 1,5.
DECIMAL_POINT = {b"decimal": b"point"}
NOTATIONS = {Kind.NUMBER: numbers, Kind.DATE: dates}

ALWAYS_MISSING = frozenset({"?", "null", "\\n", "#n/a"})
# Among numbers, dates and the steps of a scale these mean missing. Among other words they may be meant.
PROBABLY_MISSING = frozenset({"na", "n/a", "n.a.", "nan", "<na>", "-", "--", "–", "—", ".", "missing", "unknown"})
NO_QUANTITY = (
    ALWAYS_MISSING
    | PROBABLY_MISSING
    | {"inf", "-inf", "infinity", "-infinity"}
    | {"none", "nat", "nd", "n.d.", "k.a.", "0000-00-00", "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#nv"}
)


def missing_words(kind: Kind) -> frozenset[str]:
    """Return what means missing in a column of this kind without being declared, in lower case."""
    if kind in NOTATIONS:
        return NO_QUANTITY
    return ALWAYS_MISSING | PROBABLY_MISSING if kind == Kind.ORDERED else ALWAYS_MISSING


def level_key(text: str) -> str:
    """Return what all spellings of one level have in common."""
    return unicodedata.normalize("NFKC", " ".join(text.split())).casefold().removesuffix(".")


def among(texts: pa.Array, codes: Collection[str]) -> pa.Array:
    """Return which trimmed texts are one of the codes, in any letter case."""
    wanted = pc.utf8_lower(pa.array([code.strip() for code in codes], texts.type))
    return pc.is_in(pc.utf8_lower(texts), wanted)


@dataclass(frozen=True)
class Values:
    name: str
    texts: pa.Array  # distinct and trimmed
    positions: np.ndarray  # for each record its place in `texts` as first found
    places: np.ndarray  # for each of `texts` that place, which outlasts `without`
    counts: np.ndarray
    writes_points: bool

    @classmethod
    def of(cls, table: pa.Table, name: str) -> Self:
        """Return the values of a column's cells that aren't blank."""
        encoded = table[name].combine_chunks().dictionary_encode()
        texts, positions = pc.utf8_trim_whitespace(encoded.dictionary), encoded.indices.to_numpy()
        if not texts.equals(encoded.dictionary):
            trimmed = texts.dictionary_encode()
            texts, positions = trimmed.dictionary, trimmed.indices.to_numpy()[positions]
        counts = np.bincount(positions, minlength=len(texts))
        writes_points = DECIMAL_POINT.items() <= (table.schema.metadata or {}).items()
        return cls(name, texts, positions, np.arange(len(texts)), counts, writes_points).without([""])

    def __len__(self) -> int:
        return len(self.texts)

    def only(self, keep: np.ndarray) -> Self:
        return replace(self, texts=self.texts.filter(keep), places=self.places[keep], counts=self.counts[keep])

    def without(self, codes: Collection[str]) -> Self:
        dropped = among(self.texts, codes).to_numpy(zero_copy_only=False)
        return self.only(~dropped) if dropped.any() else self

    def spellings_of(self, codes: Collection[str]) -> tuple[str, ...]:
        return tuple(sorted(self.texts.filter(among(self.texts, codes)).to_pylist()))

    def spread(self, values: np.ndarray, missing: object) -> np.ndarray:
        """Return a value for each record, given one for each text."""
        by_place = np.full(self.positions.max(initial=0) + 1, missing, values.dtype)
        by_place[self.places] = values
        return by_place[self.positions]

    def levels(self, known: Iterable[str] = ()) -> list[str]:
        """Return the known levels, then the others by the alphabet, each in its commonest spelling."""
        spellings = Counter(dict(zip(self.texts.to_pylist(), self.counts.tolist(), strict=True)))
        found = {level_key(text): text for text, _ in reversed(spellings.most_common())}
        levels = {level_key(level): level for level in known}
        return [*levels.values(), *(found[key] for key in sorted(found) if key not in levels)]

    def parse(self, kind: Kind, convention: str = "") -> dict[str, np.ndarray]:
        """Return the texts as numbers or dates under each convention that fits most of them; NaN marks a misfit.

        There are two entries if the column is ambiguous. The key is empty if the convention makes no difference.
        """
        notation = NOTATIONS[kind]
        if kind == Kind.NUMBER and self.writes_points and numbers.are_plain(self.texts):
            has_decimals = pc.any(pc.match_substring(self.texts, ".")).as_py()
            return {"point" if has_decimals else "": numbers.parse(self.texts, "point")}
        if convention:
            return {convention: notation.parse(self.texts, convention)}
        parsed = {key: notation.parse(self.texts, key) for key in notation.CONVENTIONS}
        first, second = parsed.values()
        if np.array_equal(first, second, equal_nan=True):
            return {"": first}
        misfits = {key: np.isnan(values).sum() for key, values in parsed.items()}
        return {key: values for key, values in parsed.items() if misfits[key] == min(misfits.values())}

    def readings(self, kind: Kind, parsed: dict[str, np.ndarray]) -> tuple[Reading, ...]:
        """Describe two rival conventions by a value on which they differ."""
        first, second = parsed.values()
        both = ~np.isnan(first) & ~np.isnan(second)
        at = int(np.argmax(both & (first != second)))
        example, show = quoted(self.texts[at].as_py()), NOTATIONS[kind].show
        return tuple(Reading(key, f"{example} is {show(values[at])}") for key, values in parsed.items())

    def require_fit(self, kind: Kind, parsed: np.ndarray) -> None:
        """Refuse the first record whose text wasn't parsed."""
        if len(misfits := np.flatnonzero(np.isnan(parsed))):
            raise CellError(
                int(np.argmax(self.positions == self.places[misfits[0]])),
                f"{quoted(self.texts[misfits[0]].as_py())} in column {quoted(self.name)}, which is not a {kind} as "
                "this column writes them. Correct the cell, or declare that it means missing.",
            )
