"""Choosing the next question: the one worth most among those that a person would gladly answer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from learners.columns import Floats
from learners.history import History
from learners.model.groups import Groups
from learners.model.posterior import Posterior
from learners.pool import Pool, Rows
from learners.questions import Subject
from learners.rules import Rule
from learners.search.beam import Chosen, search
from learners.search.library import MIN_RECORDS, Library, shortened
from learners.search.outlook import Outlook
from learners.search.scouting import scout
from learners.strategies.base import Proposal, Task

LIKE_DECLINED = 0.4  # overlap with a declined question from which a rule is not asked
REPEAT = 0.8  # the same for any earlier question
DECLINED = 0.7  # the appeal of a column, or of single records, falls by this factor with each declined question
LONGER = 0.93  # and that of a rule, with each condition
TRIMMED = 4  # the best rules are also tried with each condition left out
SINGLES = 3  # records weighed against the rules, for each label
MOSTLY = 0.8  # of some records


class Candidate(NamedTuple):
    worth: float
    chosen: Chosen | None  # None for a single record
    rows: Rows  # in the sample
    label: int


def choose(
    posterior: Posterior, library: Library, task: Task, history: History, avoid: frozenset[str]
) -> Proposal | None:
    pool, asked = task.pool, history.asked
    declined = [subject for subject in history.skipped if isinstance(subject, Rule)]
    declines = Counter(column for rule in declined for column in rule.columns)
    appeal = library.appeal * library.by_column({name: DECLINED**count for name, count in declines.items()})
    appeal *= library.by_column(dict.fromkeys(avoid, 0))
    declined_columns = {rule.columns for rule in declined}

    def is_welcome(chosen: Chosen) -> bool:
        rule, rows = library.rule(chosen), library.rows(chosen)
        if rule in asked or rule.columns in declined_columns or not library.is_lean(chosen):
            return False
        if _overlap(pool, rows, asked_rows) > REPEAT or _overlap(pool, rows, declined_rows) > LIKE_DECLINED:
            return False
        return pool.members(rule).size >= MIN_RECORDS  # the search counts by bins, which can differ at a bound

    asked_rows, declined_rows = _members(pool, asked), _members(pool, declined)
    for chosen, label in scout(posterior.belief, library, task, history, appeal):
        if is_welcome(chosen):
            return Proposal(library.rule(chosen), label)
    waiting = [(rows, label) for subject, label in history.waiting if len(rows := pool.members(subject).sampled)]
    free, single_appeal = task.unasked(asked), DECLINED ** (len(history.skipped) - len(declined))
    outlook = Outlook(posterior, pool, waiting)
    candidates = _candidates(outlook, library, np.flatnonzero(free[pool.sample]), appeal, single_appeal)
    for candidate in _rest_first(candidates, pool, history):
        if candidate.chosen is None:
            return Proposal(int(pool.sample[candidate.rows[0]]), candidate.label)
        if is_welcome(candidate.chosen):
            return Proposal(library.rule(candidate.chosen), _label_to_name(candidate, posterior, task, history))
    if not free.any():
        return None
    row = int(free.argmax())
    return Proposal(row, int(posterior.scorer.probabilities(pool.encode(pool.frame.iloc[[row]])).argmax()))


def _candidates(
    outlook: Outlook, library: Library, free: Rows, appeal: Floats, single_appeal: float
) -> list[Candidate]:
    """Return rules, and records from among the sample's `free` ones, best first."""

    def valued(groups: Sequence[tuple[Chosen | None, Rows]]) -> list[Candidate]:
        if not groups:
            return []
        worth, labels = outlook.worth([rows for _, rows in groups])
        worth *= [single_appeal if one is None else (LONGER * appeal[list(one)]).prod() for one, _ in groups]
        return [Candidate(worth[at], *group, int(labels[at])) for at, group in enumerate(groups)]

    rules: dict[Chosen, Rows] = {(): library.rows(())} if len(library.pool) >= MIN_RECORDS else {}
    singles: set[int] = set()
    for label in outlook.doubted_labels():
        summands = outlook.summands(label)
        rules.update(search(library, summands, outlook.rough_worth, appeal))
        singles.update(free[np.argsort(-outlook.rough_worth(summands[free]))[:SINGLES]].tolist())
    found = valued([*rules.items(), *((None, np.array([place])) for place in sorted(singles))])
    leaders = sorted(found, key=lambda one: -one.worth)[:TRIMMED]
    shorter = {rest for one in leaders for rest in shortened(one.chosen or ())} - rules.keys()
    found += valued([(rest, library.rows(rest)) for rest in sorted(shorter)])
    return sorted(found, key=lambda one: -one.worth)


def _rest_first(candidates: list[Candidate], pool: Pool, history: History) -> list[Candidate]:
    """While experts' own rules leave most of the table untouched, put groups in that rest before all else."""
    if not any(answer.volunteered for answer in history.told):
        return candidates
    untouched = pool.untouched(history.asked)
    if untouched.mean() < 0.5:
        return candidates

    def is_about_the_rest(candidate: Candidate) -> bool:
        return candidate.chosen is not None and untouched[candidate.rows].mean() >= MOSTLY

    return sorted(candidates, key=lambda candidate: not is_about_the_rest(candidate))


def _label_to_name(candidate: Candidate, posterior: Posterior, task: Task, history: History) -> int:
    """Bring up a label that was added late, in the first group that the answers leave it room in."""
    named = {answer.label for answer in history.told} | set(history.open.values())
    for label in sorted(task.label_set.added - named):
        shares = posterior.belief.probabilities[:, candidate.rows].mean(axis=1)
        if shares[label] >= shares[candidate.label] / 2:
            return label
    return candidate.label


def _members(pool: Pool, subjects: Iterable[Subject]) -> Groups:
    sampled = (pool.members(subject).sampled for subject in subjects if isinstance(subject, Rule))
    return Groups([rows for rows in sampled if len(rows)], len(pool.sample))


def _overlap(pool: Pool, rows: Rows, others: Groups) -> float:
    """Return a group's greatest Jaccard similarity to any of the others."""
    inside = np.zeros(len(pool.sample), dtype=bool)
    inside[rows] = True
    both = np.bincount(others.owners[inside[others.rows]], minlength=len(others.sizes))
    return float((both / (len(rows) + others.sizes - both)).max(initial=0))
