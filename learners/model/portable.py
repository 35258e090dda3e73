"""A fitted model that stands alone, and its file."""

import io
import json
import math
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from learners.columns import Categories, Column, Floats, Keyword, Numbers, encode
from learners.decision import corrected, decide
from learners.model.scorer import Predictor, Scorer
from learners.model.shifts import Region, Shift
from learners.rules import Values
from learners.tables import ColumnFormat, Kind, as_kind, infer_columns, typed_frame

FORMAT = 2
CHUNK = 262_144  # records encoded at a time
MAX_BYTES = 2**30  # unpacked
COLUMN_TYPES: dict[str, type[Column]] = {"numbers": Numbers, "categories": Categories, "keyword": Keyword}
TABLES = [field.name for field in fields(Scorer) if field.name not in ("columns", "labels")]


class ModelError(ValueError):
    """A file that isn't a model which this version can read."""


@dataclass(frozen=True, eq=False)
class Model:
    """Labels records without the pool or the answers. It holds no record, and its file holds no code.

    Attributes:
        labels: the names, in the order of `predict_proba`'s columns.
        weights: a multiplier for each label's probability, applied before the likeliest is taken.
        floor: `predict` gives None where no label reaches this, with the weights or without.
        formats: how the table that it learned from spelled its cells.
        odds: a correction of each label's odds, as from a known rate. `decide` applies it first.
        unsupported: positions of the labels that no answer supported. `predict` gives None in their place.
    """

    labels: list[str]
    _predictor: Predictor
    _tested: Mapping[str, Kind]  # the columns of the predictor's rules
    weights: tuple[float, ...] | None = None
    floor: float = 0.0
    formats: tuple[ColumnFormat, ...] = ()
    odds: tuple[float, ...] | None = None
    unsupported: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if len(set(self.labels)) != len(self.labels) or len(self.labels) != self._scorer.labels:
            raise ValueError(f"Give {self._scorer.labels} labels, each once.")
        for weights in (one for one in (self.weights, self.odds) if one is not None):
            if len(weights) != len(self.labels) or not all(0 < weight < math.inf for weight in weights):
                raise ValueError("Give each label a weight above 0.")
        if not 0 <= self.floor <= 1:
            raise ValueError(f"A confidence floor is a number from 0 to 1, not {self.floor!r}.")
        if not set(self.unsupported) <= set(range(len(self.labels))):
            raise ValueError("Give the unsupported labels by their positions.")

    @property
    def _scorer(self) -> Scorer:
        return self._predictor.scorer

    @property
    def columns(self) -> list[str]:
        """The names of the columns that it needs."""
        return list(self.kinds)

    @property
    def kinds(self) -> dict[str, Kind]:
        """How each column that it needs is to be read."""
        return {column.name: column.kind for column in self._scorer.columns} | dict(self._tested)

    def read(self, table: pa.Table) -> pd.DataFrame:
        """Type the columns that it needs from cells of text: by its formats, or else as the kinds that it knows."""
        table = table.rename_columns(_respelled(table.column_names, self.columns))
        formats = {format.name: format for format in self.formats}
        present = [name for name in self.columns if name in table.column_names and name not in formats]
        inferred = {format.name: format for format in infer_columns(table.select(present))}
        values = self._values()
        for name, format in inferred.items():
            if name in values:
                formats[name] = ColumnFormat(name, Kind.CATEGORY, levels=values[name])
            else:
                formats[name] = format if format.kind == self.kinds[name] else as_kind(table, name, self.kinds[name])
        return typed_frame(table, [formats.get(name, ColumnFormat(name, kind)) for name, kind in self.kinds.items()])

    def _values(self) -> dict[str, tuple[str, ...]]:
        """Return the values that it tells apart in each category."""
        known = {one.name: list(one.values) for one in self._scorer.columns if isinstance(one, Categories)}
        rules = [rule for region in self._predictor.regions for rule in region.rules]
        for condition in (condition for rule in rules for condition in rule.conditions):
            if isinstance(condition, Values) and condition.column in known:
                known[condition.column] += condition.values
        return {name: tuple(dict.fromkeys(map(str, values))) for name, values in known.items()}

    def predict_proba(self, frame: pd.DataFrame) -> Floats:
        """Return probabilities shaped (records, labels). The decision rule doesn't change them."""
        frame, probabilities = frame.rename(columns=str), np.empty((len(frame), len(self.labels)))
        for start in range(0, len(frame), CHUNK):
            chunk = frame.iloc[start : start + CHUNK]
            codes = encode(self._scorer.columns, chunk)
            probabilities[start : start + CHUNK] = self._predictor.probabilities(chunk, codes)
        return probabilities

    def predict(self, frame: pd.DataFrame) -> NDArray[np.object_]:
        """Return each record's label, or None where it is undetermined."""
        return self.decide(self.predict_proba(frame))[0]

    def decide(self, probabilities: Floats) -> tuple[NDArray[np.object_], Floats]:
        """Apply the decision rule. Return the labels, and the probability of the label chosen before the floor."""
        chosen, confidences = decide(
            corrected(probabilities, self.odds), self.weights or 1, self.floor, self.unsupported
        )
        return np.array([*self.labels, None], dtype=object)[chosen], confidences

    def with_labels(self, names: Sequence[str] | Mapping[str, str]) -> Self:
        """Return the same model with other names for its labels: in order, or by their present names."""
        renamed = [names.get(label, label) for label in self.labels] if isinstance(names, Mapping) else list(names)
        return replace(self, labels=renamed)

    def with_decision(
        self, weights: Sequence[float] | Mapping[str, float] | None = None, floor: float | None = None
    ) -> Self:
        """Return the same model with another decision rule. Weights come in order, or by label with 1 for the rest."""
        if isinstance(weights, Mapping):
            if unknown := weights.keys() - set(self.labels):
                raise ValueError(f"There is no label “{min(unknown)}”.")
            weights = [weights.get(label, 1) for label in self.labels]
        return replace(self, weights=None if weights is None else tuple(map(float, weights)), floor=float(floor or 0))

    def with_formats(self, formats: Sequence[ColumnFormat]) -> Self:
        """Return the same model, with these formats for `read`. It keeps only the category values that it uses."""
        used = self._values()
        kept = [
            replace(format, levels=tuple(level for level in format.levels if level in used.get(format.name, ())))
            for format in formats
            if format.name in self.kinds
        ]
        return replace(self, formats=tuple(kept))

    def to_bytes(self) -> bytes:
        """Return a NumPy archive of plain arrays, one of which is a JSON header."""
        names = {kind: name for name, kind in COLUMN_TYPES.items()}
        columns = [{"type": names[type(column)], **asdict(column)} for column in self._scorer.columns]
        header = {
            "format": FORMAT,
            "labels": self.labels,
            "weights": self.weights,
            "floor": self.floor,
            "odds": self.odds,
            "unsupported": self.unsupported,
            "shifts": [shift.to_dict() for shift in self._predictor.shifts],
            "open_regions": [region.to_dict() for region in self._predictor.open_regions],
            "tested": dict(self._tested),
            "columns": columns,
            "formats": [format.to_dict() for format in self.formats],
        }
        text = json.dumps(header, default=lambda array: array.tolist())
        file, tables = io.BytesIO(), {name: getattr(self._scorer, name) for name in TABLES}
        np.savez(file, header=np.frombuffer(text.encode(), dtype=np.uint8), **tables)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            return cls._read(data)
        except ModelError:
            raise
        except (zipfile.BadZipFile, ValueError, LookupError, TypeError, OSError, EOFError) as error:
            raise ModelError("The file is not an AGQ model, or it is damaged.") from error

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_bytes(self.to_bytes())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return cls.from_bytes(Path(path).read_bytes())

    @classmethod
    def _read(cls, data: bytes) -> Self:
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
            raise ModelError("The file is too large to be an AGQ model.")
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            if header["format"] > FORMAT:
                raise ModelError(f"The model has format {header['format']}. Upgrade AGQ to read it.")
            columns = [_column(**stored) for stored in header["columns"]]
            scorer = Scorer(columns, len(header["labels"]), **{name: archive[name] for name in TABLES})
        scorer.probabilities(np.zeros((1, len(columns)), dtype=np.int16))  # fails unless the tables fit together
        formats = tuple(map(ColumnFormat.from_dict, header["formats"]))
        odds = header["odds"] and tuple(header["odds"])
        # Format 1 has none of the next four.
        unsupported = tuple(header.get("unsupported", ()))
        shifts = tuple(map(Shift.from_dict, header.get("shifts", ())))
        tested = {name: Kind(kind) for name, kind in header.get("tested", {}).items()}
        open_regions = tuple(map(Region.from_dict, header.get("open_regions", ())))
        predictor = Predictor(scorer, shifts, open_regions)
        model = cls(header["labels"], predictor, tested, formats=formats, odds=odds, unsupported=unsupported)
        return model.with_decision(header["weights"], header["floor"])


def _respelled(names: list[str], wanted: list[str]) -> list[str]:
    """Give a wanted name to the one column that differs from it only in letter case."""
    folded = [name.casefold() for name in names]
    spellings = {name.casefold(): name for name in wanted if name not in names and folded.count(name.casefold()) == 1}
    return [name if name in wanted else spellings.get(name.casefold(), name) for name in names]


def _column(type: str, **stored: Any) -> Column:
    arrays: dict[str, Any] = {
        name: np.array(stored[name], dtype=float) for name in ("edges", "centres") if name in stored
    }
    return COLUMN_TYPES[type](**stored | arrays)
