"""How well the experts agree, and which answers an admin should look at."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from sklearn.metrics import cohen_kappa_score

from learners.answers import SHARES, step_of
from oracle_ui.accounts.models import User
from oracle_ui.datasets.changes import locked, log
from oracle_ui.datasets.models import Membership
from oracle_ui.insights.models import Confirmation
from oracle_ui.labeling.history import Entry, Reader
from oracle_ui.labeling.models import Answer
from oracle_ui.labeling.setup import Setup

STEPS = list(SHARES)
LAST_STEP = len(STEPS) - 1
FAR_APART = 2  # steps; neighbouring ones are only a matter of where to round
FEWEST_FOR_KAPPA = 3


@dataclass(frozen=True)
class Pair:
    """Two experts' answers about the same records, with their steps for the same label."""

    first: Entry
    second: Entry
    steps: tuple[int, int]

    @property
    def entries(self) -> tuple[Entry, Entry]:
        return self.first, self.second


@dataclass(frozen=True)
class Expert:
    user: User
    answers: int
    pairs: int
    kappa: float | None
    weight: float | None
    withdrawn: bool


@dataclass(frozen=True)
class Agreement:
    pairs: int
    kappa: float | None
    experts: list[Expert]
    disagreements: list[Pair]
    contradictions: list[Entry]


def agreement_in(member: Membership) -> Agreement:
    dataset, reader = member.dataset, Reader(member)
    entries = reader.entries(dataset.answers.standing().select_related("expert", "question"))
    counting = [entry for entry in entries if not entry.set_aside]
    pairs = _second_opinions(counting, reader.setup)
    snapshot = dataset.snapshots.newest()
    weights, surprising = (snapshot.expert_weights, set(snapshot.surprising_answers)) if snapshot else ({}, set())
    settled = set(Confirmation.objects.filter(answer__dataset=dataset).values_list("answer", flat=True))
    withdrawn = set(dataset.seats.filter(withdrawn=True).values_list("expert", flat=True))
    experts = []
    for user, answers in Counter(entry.answer.expert for entry in entries).most_common():
        theirs = [pair for pair in pairs if any(entry.answer.expert == user for entry in pair.entries)]
        weight = weights.get(str(user.id))
        experts.append(Expert(user, answers, len(theirs), _kappa(theirs), weight, user.id in withdrawn))
    disagreements = [
        pair for pair in _disagreements(counting, reader.setup) if not {e.answer.id for e in pair.entries} <= settled
    ]
    listed = settled | {entry.answer.id for pair in disagreements for entry in pair.entries}
    contradictions = [entry for entry in counting if entry.answer.id in surprising - listed]
    return Agreement(len(pairs), _kappa(pairs), experts, disagreements, contradictions)


def confirm(member: Membership, answer: Answer) -> None:
    with locked(member.dataset):
        if Confirmation.objects.get_or_create(answer=answer, defaults={"admin": member.user})[1]:
            log(member, "confirmed", f"answer {answer.id}", answer.id)


def _second_opinions(entries: list[Entry], setup: Setup) -> list[Pair]:
    """Only these are blind, and about questions that neither expert chose, so only they measure agreement."""
    by_question = {entry.answer.question_id: entry for entry in entries if entry.answer.question_id}
    pairs = []
    for second in by_question.values():
        first = by_question.get(second.answer.question.repeats_id or 0) if second.answer.question else None
        if first and first.answer.is_about_same(second.answer) and (steps := _steps(first, second, setup)):
            pairs.append(Pair(first, second, steps))
    return pairs


def _disagreements(entries: list[Entry], setup: Setup) -> Iterator[Pair]:
    """Yield different experts' answers that are far apart, whether they were asked for or volunteered."""
    by_subject = defaultdict(list)
    for entry in entries:
        by_subject[entry.answer.row, entry.answer.rule].append(entry)
    same_subject = [pair for alike in by_subject.values() for pair in combinations(alike, 2)]
    # People word one rule in many ways, and a group's rule moves a little between two namings.
    stated = [entry for entry in entries if entry.answer.question_id is None and entry.answer.row is None]
    pairs = [*same_subject, *combinations(stated, 2)]
    candidates = {(first.answer.id, second.answer.id): (first, second) for first, second in pairs}
    for first, second in candidates.values():
        if first.answer.expert_id == second.answer.expert_id:
            continue
        steps = _steps(first, second, setup)
        if steps is None or abs(steps[0] - steps[1]) < FAR_APART:
            continue
        if setup.cover_the_same(first.answer.rule, second.answer.rule):
            yield Pair(first, second, steps)


def _steps(first: Entry, second: Entry, setup: Setup) -> tuple[int, int] | None:
    """Put both answers on the scale of one label. Shares of two labels among several seldom say that much."""
    one, other = (STEPS.index(_step(entry.answer)) for entry in (first, second))
    if first.counts_as != second.counts_as:
        if not (len(setup.current_labels) == 2 or first.answer.bounds[0] + second.answer.bounds[0] >= 1):
            return None
        other = LAST_STEP - other
    # Otherwise every record, being "almost always" its own label, would look like agreement by chance.
    return (LAST_STEP - one, LAST_STEP - other) if first.counts_as.position % 2 else (one, other)


def _step(answer: Answer) -> str:
    return answer.share if isinstance(answer.share, str) else step_of(answer.share)


def _kappa(pairs: list[Pair]) -> float | None:
    """Cohen's kappa with quadratic weights. It is undefined if everyone always gave the same step."""
    if len(pairs) < FEWEST_FOR_KAPPA or len({step for pair in pairs for step in pair.steps}) == 1:
        return None
    first, second = zip(*(pair.steps for pair in pairs), strict=True)
    return float(cohen_kappa_score(first, second, labels=range(len(STEPS)), weights="quadratic"))
