import logging
import traceback
from typing import Any


class WithoutMessages(logging.Formatter):
    """An exception's message may quote a cell, so only its type and its place are logged."""

    def formatException(self, ei: Any) -> str:
        chain: list[BaseException] = []
        error = ei[1]
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        return "\n".join(
            f"Traceback:\n{''.join(traceback.format_tb(error.__traceback__))}{type(error).__qualname__}"
            for error in reversed(chain)
        )
