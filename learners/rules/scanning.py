"""Cutting text into words, numbers, dates, signs and quotations, before any vocabulary is consulted."""

import re
from typing import NamedTuple

from learners.rules.conditions import RuleError
from learners.rules.literals import DATE, NUMBER

PIECE = re.compile(
    rf"""(?P<quoted>“(?:[^”]|””)*”|(?<!\w)(?:"(?:[^"]|"")*"|'[^']*'(?!\w)|‘[^’]*’(?!\w)|„[^“]*“))
    |(?P<unclosed>[“„]|(?<!\w)["'‘])
    |(?P<arrow>-{{1,3}}>|={{1,2}}>|[–—]>|[→⇒⟶➔➜])
    |(?P<date>{DATE})
    |(?P<number>{NUMBER})
    |(?P<word>non-|[^\W\d]\w*(?:(?!-to-)[-'’]\w+)*)
    |(?P<sign>-to-|[<>!=]=|=<|<>|&&|\.\.|\S)""",
    re.VERBOSE | re.IGNORECASE,
)


class Piece(NamedTuple):
    kind: str
    text: str  # of a quotation, what stands inside
    start: int
    end: int


def scan(text: str) -> tuple[list[Piece], str | None]:
    """Return the pieces up to the first arrow, and the text after that arrow if there is one."""
    pieces: list[Piece] = []
    for found in PIECE.finditer(text):
        kind, typed = str(found.lastgroup), found[0]
        if kind == "arrow":
            return pieces, text[found.end() :]
        if kind == "unclosed":
            raise RuleError(f"The quotation mark in {text[found.start() :][:30]} is never closed.")
        if kind == "quoted":
            typed = typed[1:-1].replace(typed[-1] * 2, typed[-1])
        pieces.append(Piece(kind, typed, *found.span()))
    return pieces, None


def quote(text: str) -> str:
    return f"“{text.replace('”', '””')}”"
