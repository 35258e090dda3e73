"""Looking for a label that no answer has shown yet.

"Almost never" covers anything under 10%, so a rare label shows only in a small group that holds most of it. The
likeliest such groups are a column's far ends and its uncommon values.
"""

import numpy as np

from learners.columns import Floats
from learners.history import History
from learners.model.link import Belief
from learners.rules import Rule
from learners.search.beam import Chosen
from learners.search.library import MIN_RECORDS, Library
from learners.strategies.base import Task

SMALL = 0.08  # the largest share of the pool in which a label of 1% would still show
OFFERED = 10
FIRST = 4  # answers after which every question scouts, if they have all shown the same label
LATER = range(40, 160, 4)  # counts of questions at which one scouts for any label that is still missing


def scout(belief: Belief, library: Library, task: Task, history: History, appeal: Floats) -> list[tuple[Chosen, int]]:
    """Return one-condition rules, best first, each with a missing label. There are none unless it is time to scout."""
    pool, asked, shown = task.pool, history.asked, _shown(task, history)
    only_one = shown.sum() == 1 and all(told.low >= 0.85 or told.high <= 0.15 for told in history.told)
    if shown.all() or not ((only_one and len(history.told) >= FIRST) or len(asked) in LATER):
        return []
    label = int(np.flatnonzero(~shown)[len(asked) // LATER.step % (~shown).sum()])
    fresh = np.ones(len(pool.sample))
    for subject in asked:
        if isinstance(subject, Rule) and len(rows := pool.members(subject).sampled) <= SMALL * len(fresh):
            fresh[rows] = 0
    chances = belief.probabilities[label, : len(fresh)]
    values = np.column_stack([np.ones(len(fresh)), fresh, fresh * np.sqrt(chances)])
    sizes, unseen, promise = library.totals(library.rows(()), values).T
    fitting = (sizes >= MIN_RECORDS) & (sizes <= SMALL * len(fresh)) & (unseen > sizes / 4)
    worth = fitting * appeal * promise / sizes.clip(1) ** 0.75
    return [((index,), label) for index in np.argsort(-worth, kind="stable")[:OFFERED].tolist() if worth[index]]


def _shown(task: Task, history: History) -> np.ndarray:
    """Return which labels some record is known to have."""
    shown = np.bincount(task.known[task.known >= 0], minlength=task.labels) > 0
    for told in history.told:
        shown[told.label] |= told.low > 0
        if task.labels == 2:
            shown[1 - told.label] |= told.high < 1
    return shown
