"""Building a dataset's learner from what is stored. Only jobs come here: no request trains a model."""

import json
from collections.abc import Iterable

from cachetools import LRUCache

import learners
from learners import Learner
from learners.tables import Kind
from oracle_ui.datasets.models import Origin
from oracle_ui.labeling.models import Answer, Subject
from oracle_ui.labeling.setup import Setup

GUESS_WEIGHT = 0.3

# Only a cache of what a learner prepares from the pool. Its answers are told afresh for every job.
_learners: LRUCache[tuple[object, ...], Learner] = LRUCache(6)


def taught_learner(setup: Setup, answers: Iterable[Answer]) -> Learner:
    """Return a learner that knows just these answers. Its labels are label ids, so renaming one changes nothing."""
    learner = _blank_learner(setup)
    for answer in answers:
        question = as_question(setup, answer)
        weight = GUESS_WEIGHT if answer.is_guess else 1
        said = learners.Answer(question.label, answer.share)
        learner.tell(question, said, weight, answer.expert_id, volunteered=answer.question_id is None)
    return learner


def as_question(setup: Setup, subject: Subject) -> learners.Question:
    label = str(setup.labels[subject.label_id].id)
    if subject.row is None:
        return learners.Question(label=label, rule=subject.rule)
    return learners.Question(label=label, row=setup.pool.position(subject.row))


def _blank_learner(setup: Setup) -> Learner:
    columns, known = setup.used_columns, setup.known_column
    formats = [column.stored_format for column in columns], known and known.stored_format
    labels = {str(label.id): label.known_as for label in setup.current_labels}
    added = [str(label.id) for label in setup.current_labels if label.origin != Origin.FIRST]
    catch_all = next((label for label in setup.current_labels if label.is_catch_all), None)
    key = (setup.pool.version, setup.dataset.strategy, catch_all, json.dumps([formats, labels, added]))
    if key not in _learners:
        _learners[key] = Learner(
            setup.pool.frame(columns),
            list(labels),
            known=setup.known_labels(setup.pool),
            strategy=setup.dataset.strategy,
            text=[column.name for column in columns if column.kind == Kind.TEXT],
            catch_all=str(catch_all.id) if catch_all else False,
            added=added,
        )
    _learners[key].forget()
    return _learners[key]
