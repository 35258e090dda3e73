"""The jobs. Only workers load this module, and with it scikit-learn."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
from cachetools import LRUCache
from django.utils import timezone

from learners.tables import Kind
from mining.clustering import ClusteringError, PairwiseLearner, Space, relevance, summarize
from oracle_ui.datasets.store import Pool, Rows
from oracle_ui.groups import grouping, marks
from oracle_ui.groups.freshness import basis_of
from oracle_ui.groups.models import Grouping, PairAnswer, PairState, Ranking
from oracle_ui.groups.pairs import NONE_LEFT_HOLDS
from oracle_ui.jobs.models import Job
from oracle_ui.labeling.models import LEASE
from oracle_ui.labeling.setup import Setup

# Pairs are chosen among this many records, so that a large table never holds up the queue of questions.
ASKED_AMONG = 20_000

_spaces: LRUCache[tuple[str, int], Space] = LRUCache(2)


def regroup(job: Job) -> None:
    dataset, setup = job.dataset, Setup(job.dataset)
    stored, _ = Grouping.objects.get_or_create(dataset=dataset)
    answers = list(dataset.pair_answers.counted())
    inputs = {"basis": basis_of(setup), "evidence": grouping.evidence_of(stored, [answer.id for answer in answers])}
    if (stored.basis, stored.evidence) == tuple(inputs.values()):
        return
    try:
        result = _groups(job, setup, stored.chosen_count, answers) | {"error": ""}
    except ClusteringError as error:
        result = {"error": str(error), "groups": [], "points": [], "contradictions": [], "by_row": b""}
    with job.step(1):
        Grouping.objects.filter(id=stored.id).update(**inputs, **result)


def prepare_pairs(job: Job) -> None:
    dataset, setup = job.dataset, Setup(job.dataset)
    if not (wanted := list(dataset.pair_questions.filter(state=PairState.WANTED).order_by("id"))):
        return
    # Questions are read before answers, so that one answered in between is seen twice and not missed.
    leased = list(dataset.pair_questions.filter(state=PairState.OPEN, leased_until__gt=timezone.now()).order_by("id"))
    skipped = list(dataset.pair_questions.filter(state=PairState.SKIPPED))
    answers = list(dataset.pair_answers.counted())
    mentioned = [question.rows for question in leased + skipped] + [answer.rows for answer in answers]
    rows = _rows_to_ask_among(setup.pool, chain.from_iterable(mentioned))
    count = Grouping.objects.filter(dataset=dataset).values_list("chosen_count", flat=True).first()
    try:
        learner = _learner(_space(setup, rows), count)
    except ClusteringError:  # the Groups page gives the reason
        pairs = []
    else:
        for questions, note in ((leased, learner.hold), (skipped, learner.skip)):
            for pair in filter(None, (_positions(rows, question.rows) for question in questions)):
                note(pair)
        _tell(learner, rows, answers)
        pairs = [rows[list(pair)].tolist() for pair in learner.ask_batch(len(wanted))]
    with job.step(1):
        for at, question in enumerate(wanted):
            still_wanted = dataset.pair_questions.filter(id=question.id, state=PairState.WANTED)
            if at < len(pairs):
                first, second = pairs[at]
                still_wanted.update(
                    state=PairState.OPEN, first=first, second=second, leased_until=timezone.now() + LEASE
                )
            else:
                still_wanted.update(state=PairState.NONE_LEFT, leased_until=timezone.now() + NONE_LEFT_HOLDS)


def rank(job: Job) -> None:
    if (ranking := Ranking.objects.filter(id=job.target).first()) is None:
        return
    setup, given = Setup(job.dataset), list(ranking.marks.all())
    rows, best, problem = setup.pool.rows, [], ""
    positions = {mark: at for mark in given if (at := setup.pool.position(mark.row)) is not None}
    liked, others = ([at for mark, at in positions.items() if mark.interesting == side] for side in (True, False))
    try:
        if liked:
            scores = relevance(_space(setup, rows), liked, others)
            order = np.argsort(-scores, kind="stable")[: marks.RANKED + len(given)]
            best = [(int(rows[at]), round(float(scores[at]), 4)) for at in order if at not in positions.values()]
    except ClusteringError as error:
        problem = str(error)
    with job.step(1):
        inputs = {"basis": basis_of(setup), "evidence": marks.evidence_of(given)}
        Ranking.objects.filter(id=ranking.id).update(**inputs, best=best[: marks.RANKED], error=problem)


def _groups(job: Job, setup: Setup, count: int | None, answers: list[PairAnswer]) -> dict[str, Any]:
    rows = setup.pool.rows
    _report(job, 0.1)
    learner = _learner(space := _space(setup, rows), count)
    told = _tell(learner, rows, answers)
    _report(job, 0.4)
    clusters = learner.clusters()
    _report(job, 0.8)
    summary, by_row = summarize(space, clusters), np.zeros(setup.dataset.next_row, np.uint8)
    by_row[rows] = clusters + 1
    return {
        "suggested_count": space.suggested_count,
        "by_row": by_row.tobytes(),
        "groups": [
            {
                "number": group.cluster + 1,
                "size": group.size,
                "conditions": group.rule.to_dicts(),
                "precision": group.precision,
                "coverage": group.coverage,
                "typical": rows[group.typical].tolist(),
            }
            for group in summary.groups
        ],
        "points": [
            [row, int(by_row[row]), round(x, 3), round(y, 3)]
            for row, (x, y) in zip(rows[summary.mapped].tolist(), summary.places.tolist(), strict=True)
        ],
        "contradictions": [
            [told[link.number].id for link in (one.link, *one.against)] for one in learner.contradictions
        ],
    }


def _report(job: Job, progress: float) -> None:
    with job.step(progress):
        pass


def _space(setup: Setup, rows: Rows) -> Space:
    """A cache of what is prepared from the records. Answers are told afresh for every job."""
    if (key := (basis_of(setup), hash(rows.tobytes()))) not in _spaces:
        frame = setup.pool.frame(setup.used_columns)
        if len(rows) < len(frame):
            frame = frame.iloc[np.searchsorted(setup.pool.rows, rows)]
        _spaces[key] = Space(frame, text=[column.name for column in setup.used_columns if column.kind == Kind.TEXT])
    return _spaces[key]


def _learner(space: Space, count: int | None) -> PairwiseLearner:
    return PairwiseLearner(space, count and min(count, len(space)))


def _rows_to_ask_among(pool: Pool, mentioned: Iterable[int]) -> Rows:
    if len(pool.rows) <= ASKED_AMONG:
        return pool.rows
    drawn = np.random.default_rng(0).choice(pool.rows, ASKED_AMONG, replace=False)
    return np.union1d(drawn, np.array([row for row in mentioned if pool.position(row) is not None], dtype=int))


def _positions(rows: Rows, pair: list[int]) -> list[int] | None:
    """None if a record came or went while the job was starting. The job that follows will see it right."""
    positions = np.searchsorted(rows, pair).clip(max=len(rows) - 1)
    return positions.tolist() if rows[positions].tolist() == pair else None


def _tell(learner: PairwiseLearner, rows: Rows, answers: list[PairAnswer]) -> list[PairAnswer]:
    told = []
    for answer in answers:
        if pair := _positions(rows, answer.rows):
            learner.tell(pair, answer.same)
            told.append(answer)
    return told
