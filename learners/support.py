"""Which labels the answers support. A label is given only as far as they reach."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from learners.history import Told

AT_MOST_HALF = 0.6  # the top of the step "about half"

CATCH_ALL = re.compile(
    r"others?|(something|anything|everything|all) else|else|rest|the rest|none|neither|no|false|0"
    r"|normal|healthy|negative|absent|controls?|(other|no)[ _-].+"
    r"|not[ _-](?!sure|known|clear|certain|assessed|applicable).+"
)
OPPOSITE = re.compile(r"non[ _-].+")  # among more than two labels it is a kind of its own, as in non-Hodgkin lymphoma


def catch_all_among(names: Sequence[str]) -> int | None:
    """Return the position of the one label whose name says that it holds whatever the others don't."""
    patterns = [CATCH_ALL, OPPOSITE] if len(names) == 2 else [CATCH_ALL]
    found = []
    for position, name in enumerate(names):
        if any(pattern.fullmatch(str(name).casefold()) for pattern in patterns):
            found.append(position)
    return found[0] if len(found) == 1 else None


@dataclass(frozen=True)
class LabelSet:
    """What is known of the labels before any answer. They go by position.

    Attributes:
        catch_all: a label such as "other", which needs no answer to speak for it.
        added: those that were added after the first answers, which therefore say nothing of them.
        known: those that came with some record.
    """

    count: int
    catch_all: int | None = None
    added: frozenset[int] = frozenset()
    known: frozenset[int] = frozenset()

    @property
    def all(self) -> frozenset[int]:
        return frozenset(range(self.count))


@dataclass(frozen=True)
class Support:
    """Labels go by position.

    Attributes:
        shown: those that some record is known or said to have.
        unsupported: those to give to no record. Neither shown nor left over for what the answers deny to the others.
        presumed_rare: those that start far behind the others, so that only answers bring them forward.
    """

    shown: frozenset[int]
    unsupported: frozenset[int]
    presumed_rare: frozenset[int] = frozenset()


def support_from(labels: LabelSet, told: Sequence[Told]) -> Support:
    shown = labels.known | {answer.label for answer in told if answer.low > 0}
    first_labels = labels.all - labels.added
    if labels.count == 2:  # either label's share tells the other's
        shown |= {1 - answer.label for answer in told if answer.high <= AT_MOST_HALF}
        return Support(shown, unsupported=labels.added - shown - _catch_all(labels))

    unnamed = first_labels - shown - {answer.label for answer in told}
    by_elimination = unnamed if len(unnamed) == 1 else frozenset()
    expected = shown | _catch_all(labels)
    unsupported = labels.all - expected - by_elimination
    if len(expected & first_labels) < 2:  # a share of one label means nothing without a second for the rest
        expected |= by_elimination or first_labels
    return Support(shown, unsupported, presumed_rare=labels.all - expected)


def _catch_all(labels: LabelSet) -> frozenset[int]:
    return frozenset() if labels.catch_all is None else frozenset({labels.catch_all})
