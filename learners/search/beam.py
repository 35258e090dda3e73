"""Beam search for rules worth a closer look."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from learners.columns import Floats
from learners.pool import Rows
from learners.search.library import MIN_RECORDS, NARROWING, Library
from learners.search.outlook import SCREENED

DEPTH, WIDTH = 3, 4
SHORTLIST = 12  # rules of each length
VARIANTS = 2  # of those, on the same columns

Chosen = tuple[int, ...]  # positions in the library


def search(
    library: Library, summands: Floats, worth: Callable[[Floats], Floats], appeal: Floats
) -> Iterator[tuple[Chosen, Rows]]:
    """Yield the best few rules of each length with their rows in the sample.

    Args:
        summands: (records, numbers), of which the first is 1.
        worth: scores groups from their totals of `summands`.
        appeal: a factor on each condition's score; 0 rules it out.
    """
    beam: list[tuple[Chosen, Rows]] = [((), library.rows(()))]
    for _ in range(DEPTH):
        totals, steps = [], []
        for parent, (chosen, rows) in enumerate(beam):
            found = library.totals(rows, summands)
            sized = (found[:, 0] >= MIN_RECORDS) & (found[:, 0] <= NARROWING * len(rows))
            conditions = np.flatnonzero(sized & (appeal > 0) & library.may_join(chosen))
            totals.append(found[conditions])
            steps.append(np.column_stack([np.full(len(conditions), parent), conditions]))
        parents, conditions = np.concatenate(steps).T
        if not len(conditions):
            return
        kept: dict[Chosen, Rows] = {}
        leaders: list[Chosen] = []
        uses: Counter[tuple[int, ...]] = Counter()
        for index in np.argsort(-worth(np.concatenate(totals)) * appeal[conditions])[:SCREENED]:
            chosen, rows = beam[parents[index]]
            longer = tuple(sorted((*chosen, int(conditions[index]))))
            columns = tuple(library.owners[list(longer)].tolist())
            if longer not in kept and uses[columns] < VARIANTS:  # or shifts of one bound would fill the beam
                kept[longer] = library.narrow(rows, conditions[index])
                leaders += [] if uses[columns] else [longer]
                uses[columns] += 1
            if len(kept) == SHORTLIST:
                break
        yield from kept.items()
        beam = [(chosen, kept[chosen]) for chosen in leaders[:WIDTH]]
