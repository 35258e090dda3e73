"""How a column's typed text is to be read."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from learners.tables.errors import TableError, quoted
from learners.tables.kinds import Kind

AS_TEXT = "text"


@dataclass(frozen=True)
class Reading:
    """One way to read an ambiguous column. The key is a convention, or "text"."""

    key: str
    description: str


@dataclass(frozen=True)
class ColumnFormat:
    """Everything needed to turn a column's cells into values, now and for records that come later."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    missing_codes: tuple[str, ...] = ()
    suspect_codes: tuple[str, ...] = ()
    # "point" or "comma" for decimals, "day_first" or "month_first" for dates; empty if no cell depended on it.
    convention: str = ""
    readings: tuple[Reading, ...] = ()

    def choose(self, key: str) -> Self:
        """Return the format settled on one of its readings."""
        if key not in [reading.key for reading in self.readings]:
            raise TableError(f"Column {quoted(self.name)} has no reading {quoted(key)}.")
        if key == AS_TEXT:
            return type(self)(self.name, Kind.TEXT)
        return replace(self, convention=key, readings=())

    def to_dict(self) -> dict[str, Any]:
        fields = {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}
        return fields | {"kind": str(self.kind)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """Entries that aren't a format's are for whoever stored it."""
        own = {name: value for name, value in stored.items() if name in cls.__dataclass_fields__}
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in own.items()
        }
        fields["kind"] = Kind(stored["kind"])
        fields["readings"] = tuple(Reading(**reading) for reading in stored.get("readings", ()))
        return cls(**fields)
