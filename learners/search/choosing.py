"""Choosing the next question: the one worth most among those that a person would gladly answer."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from learners.columns import Floats
from learners.history import History
from learners.model.posterior import Posterior
from learners.model.tuning import T
from learners.pool import Pool, Rows
from learners.questions import Subject
from learners.rules import Rule
from learners.search.beam import Chosen, search
from learners.search.library import MIN_RECORDS, Library
from learners.search.outlook import Outlook
from learners.search.scouting import scout
from learners.strategies.base import Proposal, Task

LIKE_DECLINED = 0.4  # overlap with a declined question from which a rule is not asked
DECLINED_COLUMN = 0.7  # a column's appeal falls by this factor with each declined question that used it
SINGLES = 3  # records weighed against the rules, for each label


def choose(
    posterior: Posterior, library: Library, task: Task, history: History, avoid: frozenset[str]
) -> Proposal | None:
    pool, asked = task.pool, history.asked
    declined = [subject for subject in history.skipped if isinstance(subject, Rule)]
    declines = Counter(column for rule in declined for column in rule.columns)
    appeal = library.appeal * library.by_column({name: DECLINED_COLUMN**count for name, count in declines.items()})
    appeal *= library.by_column(dict.fromkeys(avoid, 0))
    if scouted := scout(posterior.belief, library, task, history, appeal):
        return scouted
    waiting = [(rows, label) for subject, label in history.waiting if len(rows := pool.members(subject).sampled)]
    outlook, free = Outlook(posterior, pool, waiting), task.unasked(asked)
    rules: dict[Chosen, Rows] = {(): library.rows(())} if len(pool) >= MIN_RECORDS else {}
    singles: set[int] = set()
    for label in outlook.doubted_labels():
        summands = outlook.summands(label)
        rules.update(search(library, summands, outlook.rough_worth, appeal))
        places = np.flatnonzero(free[pool.sample])
        singles.update(places[np.argsort(-outlook.rough_worth(summands[places]))[:SINGLES]].tolist())

    groups = [*rules.values(), *(np.array([place]) for place in sorted(singles))]
    if groups:
        worth, labels = outlook.worth(groups)
        chosen = list(rules)
        worth[: len(rules)] *= [T.longer ** len(one) * appeal[list(one)].prod() for one in chosen]
        worth[len(rules) :] *= DECLINED_COLUMN ** (len(history.skipped) - len(declined))
        stale = (_overlap(pool, groups, asked) > T.repeat) | (_overlap(pool, groups, declined) > LIKE_DECLINED)
        declined_columns = {rule.columns for rule in declined}
        for index in np.argsort(-worth, kind="stable"):
            if index >= len(rules):
                return Proposal(int(pool.sample[groups[index][0]]), int(labels[index]))
            if not stale[index] and library.is_lean(chosen[index]):
                rule = library.rule(chosen[index])
                if rule not in asked and rule.columns not in declined_columns:
                    return Proposal(rule, int(labels[index]))
    if not free.any():
        return None
    row = int(free.argmax())
    return Proposal(row, int(posterior.scorer.probabilities(pool.encode(pool.frame.iloc[[row]])).argmax()))


def _overlap(pool: Pool, groups: Sequence[Rows], subjects: Iterable[Subject]) -> Floats:
    """Return each group's greatest Jaccard similarity to the records of any of the rules among `subjects`."""
    others = [pool.members(subject).sampled for subject in subjects if isinstance(subject, Rule)]
    these, those = (np.zeros((len(some), len(pool.sample)), dtype=np.float32) for some in (groups, others))
    for masks, some in ((these, groups), (those, others)):
        for mask, rows in zip(masks, some, strict=True):
            mask[rows] = 1
    both = these @ those.T
    return (both / (these.sum(axis=1)[:, None] + those.sum(axis=1) - both)).max(axis=1, initial=0)
