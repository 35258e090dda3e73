"""Bounds that keep each label as far as the answers reach.

The learner's own questions are about groups of its choice, so their answers are fair evidence about similar records.
A rule that an expert volunteers is not: they chose it because its label is commoner there than elsewhere. Taken at
face value, three rules for a rare disease would give that label to most of the table. Answers from before a label was
added have the same effect, since they leave it free to fill whatever they deny to the others.

So a volunteered rule is made to hold on its own records, and its label is presumed to be rare among the records that
no answer about it covers. The presumption gives way as questions are answered. It says nothing of what those records
are instead, so they stay open unless some label is there to take them.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from learners.columns import Floats
from learners.history import Told
from learners.model.shifts import Bounds, Region
from learners.pool import Pool
from learners.rules import Rule
from learners.support import LabelSet, Support

CLAIMS = 0.4  # from this share on, an answer speaks for its label
INSET = 0.25  # of an answer's interval: a share is brought this far inside it
LEAST_CLAIM = 0.005
TIMES_RARER = 2  # outside its answers, than those make a label in the whole table
LOOSENING = 1.4  # the factor on a presumed bound's odds with each question answered about the label
MOST_LOOSENINGS = 50  # keeps the power finite
VACUOUS = 0.8  # a bound that says too little to be worth applying
SMALL_REST = 0.2  # of the pool: so few records lie between the answers, and go by what they resemble
SOME_RECORDS = 5  # labeled one by one, they show a label as well as a question does
STALEMATE = 0.15  # between two labels' shares of a group


def stated_bounds(told: Sequence[Told]) -> list[Bounds]:
    """Return what the experts' own rules say, guesses aside."""
    found = []
    for answer in told:
        if answer.volunteered and answer.weight >= 1 and isinstance(answer.subject, Rule):
            inset = INSET * (answer.high - answer.low)
            low = answer.low + inset if answer.low > 0 else 0
            high = answer.high - inset if answer.high < 1 else 1
            found.append(Bounds(Region((answer.subject,)), answer.label, low, high))
    return found


def stalemates(pool: Pool, told: Sequence[Told], sample_probabilities: Floats) -> list[Region]:
    """Return the rules that experts stated for different labels, where the other answers favour neither."""
    claims: dict[Rule, list[Told]] = {}
    for answer in told:
        if answer.volunteered and isinstance(answer.subject, Rule):
            claims.setdefault(answer.subject, []).append(answer)
    found = []
    for rule, answers in claims.items():
        rows = pool.members(rule).sampled
        if len(rows) and any(_exclude_each_other(*pair) for pair in combinations(answers, 2)):
            second, first = np.sort(sample_probabilities[rows].mean(axis=0))[-2:]
            if first - second < STALEMATE:
                found.append(Region((rule,)))
    return found


def open_rest(pool: Pool, labels: LabelSet, support: Support, told: Sequence[Told]) -> list[Region]:
    """Return the records beyond all answers, if they are many and no label is there to take them."""
    doubted = _doubted_labels(labels, support, told)
    if not doubted or _taking_the_rest(pool, labels, support, told, doubted):
        return []
    is_small = pool.untouched(answer.subject for answer in told).mean() <= SMALL_REST
    return [] if is_small else [_beyond(told)]


def presumed_bounds(pool: Pool, labels: LabelSet, support: Support, told: Sequence[Told]) -> list[Bounds]:
    """Bound each doubted label outside its answers. The less they give it and the more they leave, the lower."""
    doubted = _doubted_labels(labels, support, told)
    if not doubted:
        return []
    claimed = _claimed_shares(pool, labels.count, told)
    doubted -= _taking_the_rest(pool, labels, support, told, doubted)
    found = []
    for label in sorted(doubted):
        bearing = [answer for answer in told if _bears_on(answer, label, labels.count)]
        asked = sum(not answer.volunteered for answer in bearing)
        unreached = pool.untouched(answer.subject for answer in bearing).mean()
        own = max(claimed[label], LEAST_CLAIM) * LOOSENING ** min(asked, MOST_LOOSENINGS)
        bound = float(own / (own + TIMES_RARER * unreached))
        if bound < VACUOUS:
            found.append(Bounds(_beyond(bearing), label, 0, bound))
    if found:  # what those give up must not fall to a label that nobody has spoken for
        found += [Bounds(_beyond(told), label, 0, LEAST_CLAIM) for label in sorted(support.presumed_rare)]
    return found


def _beyond(told: Sequence[Told]) -> Region:
    rules = dict.fromkeys(answer.subject for answer in told if isinstance(answer.subject, Rule))
    return Region(tuple(rules), outside=True)


def _doubted_labels(labels: LabelSet, support: Support, told: Sequence[Told]) -> frozenset[int]:
    """Return the labels that the fitted model may give far beyond what the answers say."""
    volunteered = [answer for answer in told if answer.volunteered and answer.low >= CLAIMS]
    by_rule = {answer.label for answer in volunteered if isinstance(answer.subject, Rule)}
    doubted = by_rule | (labels.added & support.shown)
    if len(support.shown) == 1 and all(answer.volunteered for answer in told if answer.low > 0):
        doubted |= {answer.label for answer in volunteered}  # cases that someone picked out, and nothing beside them
    if labels.catch_all is not None:
        doubted |= labels.all - support.shown - support.presumed_rare
    return frozenset(label for label in doubted if label != labels.catch_all)


def _taking_the_rest(
    pool: Pool, labels: LabelSet, support: Support, told: Sequence[Told], doubted: frozenset[int]
) -> frozenset[int]:
    """Return the labels that the records beyond the answers may have, as far as anything has shown."""
    trusted = support.shown - doubted
    if labels.catch_all is not None:
        trusted |= {labels.catch_all}
    if trusted or len(doubted) < 2:
        return trusted
    widest = int(_claimed_shares(pool, labels.count, told).argmax())
    asked = [answer for answer in told if not answer.volunteered]
    is_asked_for = _claimed_shares(pool, labels.count, asked, at_least=CLAIMS)[widest] > 0
    records = sum(answer.label == widest and not isinstance(answer.subject, Rule) for answer in told)
    return frozenset({widest} if is_asked_for or records >= SOME_RECORDS else ())


def _exclude_each_other(one: Told, other: Told) -> bool:
    if min(one.weight, other.weight) < 1:
        return False
    if one.label == other.label:
        return one.low > other.high or other.low > one.high
    return one.low + other.low > 1


def _claimed_shares(pool: Pool, count: int, told: Sequence[Told], at_least: float = 0) -> Floats:
    """Return the least share of the pool that the answers give each label, leaving out shares under `at_least`."""
    least = np.zeros((count, len(pool.sample)))
    for answer in told:
        rows = pool.members(answer.subject).sampled
        least[answer.label, rows] = least[answer.label, rows].clip(min=answer.low)
        if count == 2:
            other = 1 - answer.label
            least[other, rows] = least[other, rows].clip(min=1 - answer.high)
    return (least * (least >= at_least)).mean(axis=1)


def _bears_on(answer: Told, label: int, count: int) -> bool:
    """Say whether an answer limits a label's share: by naming it, or by leaving little room for it."""
    return answer.label == label or count == 2 or answer.low >= 0.5
