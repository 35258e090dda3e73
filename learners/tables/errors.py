"""The errors that reading a table raises."""


class TableError(ValueError):
    """A table can't be read. The message is for the user, and names the place and the cause."""


class CellError(TableError):
    """One cell is at fault. Its record is named by an ordinal, since "Record 7" is a stored record's lasting number."""

    def __init__(self, position: int, fault: str) -> None:
        super().__init__(position, fault)
        self.position = position  # among the table's records, from 0
        self.fault = fault

    def __str__(self) -> str:
        return f"The {_ordinal(self.position + 1)} record from the top has {self.fault}"


def _ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{ending}"


def quoted(text: str) -> str:
    """Return a user's text as a message shows it: on one line, short and in quotation marks."""
    line = " ".join(text[:200].split())
    return f"“{line[:59]}…”" if len(line) > 60 else f"“{line}”"
