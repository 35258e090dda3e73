"""The findings that question the learner. Only jobs come here. Answers and labels go by their ids."""

from typing import Any

import numpy as np

from learners import Learner
from learners.intervals import wilson
from oracle_ui.datasets.store import sample_positions
from oracle_ui.labeling.models import Answer, rows_of
from oracle_ui.labeling.setup import Setup
from oracle_ui.labeling.teaching import taught_learner
from oracle_ui.records.labels import Labels, current_labels, left_to_model
from oracle_ui.records.models import Source

WEIGHTY_ANSWERS = RECORDS_TO_CHECK = 3
SURE = 0.99  # many answers are tested, so each test must seldom cry wolf


def reasons(setup: Setup, row: int) -> dict[str, Any]:
    """What each answer and each column does for each label of one record."""
    lessons = setup.lessons(setup.answers_in_force())
    if (learner := _learner(setup, lessons)) is None or (position := setup.pool.position(row)) is None:
        return {}
    explanation = learner.explain(position)
    [chances] = learner.predict_proba(setup.pool.frame(setup.used_columns).iloc[[position]])
    return {
        str(label.id): {
            "chance": float(chances[at]),
            "answers": [
                [answer.id, float(push[at])] for answer, push in zip(lessons, explanation.answers, strict=True)
            ],
            "columns": [[name, float(effect[at])] for name, effect in explanation.columns.items()],
        }
        for at, label in enumerate(setup.current_labels)
    }


def influences(setup: Setup, _: int) -> dict[str, Any]:
    """The columns and the answers that the labels rest on, and the answers that known labels contradict."""
    lessons = setup.lessons(setup.answers_in_force())
    if (learner := _learner(setup, lessons)) is None:
        return {}
    labels = current_labels(setup.dataset)
    rules = [pair for pair in zip(lessons, learner.answer_reach(), strict=True) if pair[0].row is None]
    # Where answers back each other up, none decides a label alone. Then the widest come first.
    weighty = sorted(rules, key=lambda pair: (-pair[1], -pair[0].matches))[:WEIGHTY_ANSWERS]
    return {
        "columns": list(learner.column_importance().items()),
        "weighty": [[answer.id, reach, _records_to_check(setup, labels, answer)] for answer, reach in weighty],
        "contradicted": _contradicted(setup, labels, [answer for answer, _ in rules]),
    }


def _learner(setup: Setup, lessons: list[Answer]) -> Learner | None:
    return learner if setup.can_learn and (learner := taught_learner(setup, lessons)).has_evidence else None


def _records_to_check(setup: Setup, labels: Labels, answer: Answer) -> list[int]:
    rows = setup.pool.rows[setup.pool.matches(answer.rule, setup.dataset)]
    rows = rows[left_to_model(labels.array[rows])]
    return sorted(np.random.default_rng(answer.id).choice(rows, min(RECORDS_TO_CHECK, len(rows)), False).tolist())


def _contradicted(setup: Setup, labels: Labels, rules: list[Answer]) -> list[list[int]]:
    """Test each answer against imported labels and spot checks. Other records were picked for being hard."""
    entries = labels.array[setup.pool.rows]
    checked = np.isin(setup.pool.rows, rows_of(setup.dataset.answers.checks()))
    known = np.flatnonzero((entries["source"] == Source.IMPORTED.value) | checked)
    known = known[sample_positions(len(known))]
    frame, found = setup.pool.frame(setup.used_columns).iloc[known], []
    for answer in rules:
        covered = entries["label"][known[answer.rule.matches(frame)]]
        hits, (low, high) = int((covered == setup.labels[answer.label_id].position).sum()), answer.bounds
        if setup.has_widened(answer):
            high = 1
        if (seen := wilson(hits, len(covered), SURE)) and (seen.high < low or seen.low > high):
            found.append([answer.id, hits, len(covered)])
    return found
