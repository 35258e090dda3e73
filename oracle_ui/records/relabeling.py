"""The job that turns the answers into a label for every record. One pass takes in all answers so far."""

import numpy as np

from learners import SURPRISING, Learner
from oracle_ui.datasets.models import Dataset
from oracle_ui.datasets.store import Pool
from oracle_ui.jobs.models import Job
from oracle_ui.labeling.models import Answer
from oracle_ui.labeling.setup import Setup
from oracle_ui.labeling.teaching import taught_learner
from oracle_ui.records.deciding import Decision
from oracle_ui.records.index import read_index, write_index
from oracle_ui.records.labels import (
    CERTAIN,
    NO_LABEL,
    blank,
    count_labels,
    left_to_model,
    mark,
    mark_expert_labels,
    newest_array,
    resized,
)
from oracle_ui.records.models import METHOD, Snapshot, Source

CHUNK = 100_000  # bounds memory, which is records × labels


def relabel(job: Job) -> None:
    dataset = job.dataset  # read before the answers, so the pass reflects at least its revision
    snapshot, array = newest_array(dataset)
    if snapshot and snapshot.reflects(dataset) and snapshot.is_indexed:
        return
    before = resized(array, dataset.next_row)
    # After a pass that died halfway, only the index itself knows what it holds.
    indexed = before if snapshot is None or snapshot.is_indexed else read_index(dataset)
    if not (snapshot and snapshot.reflects(dataset)):
        only_new_rows = snapshot is not None and (snapshot.revision, snapshot.method) == (dataset.revision, METHOD)
        snapshot, array = take_snapshot(dataset, array if only_new_rows else array[:0])
        snapshot.changed = int((array["label"] != before["label"]).sum())
        with job.step(0):
            dataset.snapshots.exclude(array=b"").update(array=b"", model=b"", is_indexed=False)
            snapshot.save()
    write_index(job, indexed, array)
    with job.step(1):
        dataset.snapshots.filter(id=snapshot.id).update(is_indexed=True)


def current_array(dataset: Dataset) -> np.ndarray:
    """For other jobs, which may run before the pass that they need."""
    snapshot, array = newest_array(dataset)
    return array if snapshot and snapshot.reflects(dataset) else take_snapshot(dataset, array[:0])[1]


def differences_from_rebuild(dataset: Dataset) -> int | None:
    """Count the rows on which the index differs from labels worked out afresh. None if it is being written.

    Labels that an earlier version's method gave can't be worked out again, so the stored ones stand in for them.
    """
    snapshot, stored = newest_array(dataset)
    if not (snapshot and snapshot.is_indexed and snapshot.reflects(dataset)):
        return None
    indexed = read_index(dataset)
    rebuilt = take_snapshot(dataset, blank(0))[1] if snapshot.method == METHOD else stored
    if Dataset.objects.get(id=dataset.id).revision != dataset.revision:
        return None
    return int(((indexed["label"] != rebuilt["label"]) | (indexed["source"] != rebuilt["source"])).sum())


def take_snapshot(dataset: Dataset, kept: np.ndarray) -> tuple[Snapshot, np.ndarray]:
    """Label the rows after those that are `kept`. Nothing is stored."""
    setup = Setup(dataset)
    # Appended records don't change the model until the next revision, so only they need scoring.
    setup.pool = Pool.of(dataset, end=dataset.learned_rows)
    answers = setup.answers_in_force()
    lessons, unlabeled = setup.lessons(answers), Pool.of(dataset, start=len(kept))
    snapshot = Snapshot(
        dataset=dataset, revision=dataset.revision, method=METHOD, end_row=dataset.next_row, answers=len(lessons)
    )
    array = resized(kept, dataset.next_row)
    if setup.can_learn and (learner := taught_learner(setup, lessons)).has_evidence:
        snapshot.unsupported = [int(label_id) for label_id in learner.unsupported]
        decision = Decision.of(setup, dataset.confidence_floor, learner.predict_proba, snapshot.unsupported)
        _mark_model_labels(array, unlabeled, setup, learner, decision)
        snapshot.model = decision.built_into(learner.model()).to_bytes()
        _review(snapshot, learner, lessons)
    if (known := setup.known_labels(unlabeled)) is not None:
        for label in setup.current_labels:
            mark(array, unlabeled.rows[known == str(label.id)], label.position, Source.IMPORTED)
    mark_expert_labels(array, setup, answers)
    snapshot.array, snapshot.counts = array.tobytes(), count_labels(array["label"])
    twentieths = np.minimum(array["confidence"][left_to_model(array)] * 20 // CERTAIN, 19)
    snapshot.confidences = np.bincount(twentieths, minlength=20).tolist()
    return snapshot, array


def _mark_model_labels(array: np.ndarray, pool: Pool, setup: Setup, learner: Learner, decision: Decision) -> None:
    positions = np.array([*(label.position for label in setup.current_labels), NO_LABEL])
    frame = pool.frame(setup.used_columns)
    for start in range(0, len(frame), CHUNK):
        rows, probabilities = pool.rows[start : start + CHUNK], learner.predict_proba(frame[start : start + CHUNK])
        chosen, confidences = decision(probabilities)
        array["label"][rows] = array["model"][rows] = positions[chosen]
        array["confidence"][rows] = np.maximum(np.round(confidences * CERTAIN), 1)
        array["source"][rows] = np.where(chosen < 0, Source.NONE.value, Source.MODEL.value)


def _review(snapshot: Snapshot, learner: Learner, answers: list[Answer]) -> None:
    snapshot.expert_weights = {str(expert): float(weight) for expert, weight in learner.expert_weights().items()}
    surprises = zip(answers, learner.surprises(), strict=True)
    snapshot.surprising_answers = [answer.id for answer, surprise in surprises if surprise >= SURPRISING]
