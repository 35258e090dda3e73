"""Sending something that an analyst found to the experts."""

import numpy as np

from learners.rules import Rule
from oracle_ui.datasets.labels import find_label
from oracle_ui.datasets.models import Dataset, Label, Membership
from oracle_ui.labeling.asking import request_question
from oracle_ui.labeling.models import Question
from oracle_ui.labeling.setup import Setup
from oracle_ui.records.labels import current_labels


def ask_experts(
    member: Membership, conditions: Rule | None = None, row: int | None = None, label: str = ""
) -> Question:
    """Queue a question about a rule or a record. Unless told, it proposes the commonest label of those records."""
    subject = conditions if row is None else row
    assert subject is not None
    dataset = member.dataset
    proposed = find_label(dataset.labels.current(), label) if label else _commonest_label(dataset, subject)
    return request_question(member, subject, proposed)


def _commonest_label(dataset: Dataset, subject: Rule | int) -> Label | None:
    setup, labels = Setup(dataset), current_labels(dataset)
    if isinstance(subject, Rule):
        positions = labels.array["label"][setup.pool.rows[setup.pool.matches(setup.usable(subject), dataset)]]
    else:
        positions = labels.array["label"][subject : subject + 1]
    counts = np.bincount(positions, minlength=256)
    return max(labels.by_position.values(), key=lambda label: counts[label.position], default=None)
