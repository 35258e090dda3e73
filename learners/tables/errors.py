"""The one error that reading a table raises."""


class TableError(ValueError):
    """A table can't be read. The message is for the user, and names the place and the cause."""


def quoted(text: str) -> str:
    """Return a user's text as a message shows it: on one line, short and in quotation marks."""
    line = " ".join(text[:200].split())
    return f"“{line[:59]}…”" if len(line) > 60 else f"“{line}”"
