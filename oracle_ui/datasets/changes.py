"""The steps that every change to a dataset shares: take its lock, log who did it, and start what follows."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.dispatch import Signal

from learners.rules import Rule
from oracle_ui.datasets.models import Dataset, Membership, Status
from oracle_ui.jobs import kinds
from oracle_ui.jobs.services import enqueue
from oracle_ui.turns import fair_transaction

# Sent under the lock with `dataset`, `rows` and the `answers` that lost a value, by id, so that each app can drop
# what it derived from those records.
records_erased = Signal()


@contextmanager
def locked(dataset: Dataset) -> Iterator[Dataset]:
    """Open a transaction in which nobody else changes this dataset, and bring `dataset` up to date.

    PostgreSQL locks the row. On SQLite the transaction itself holds the only write lock. A dataset that is being
    deleted takes no more changes.
    """
    with fair_transaction():
        dataset.refresh_from_db(from_queryset=Dataset.objects.select_for_update(no_key=True))
        if dataset.status == Status.FAILED and dataset.jobs.filter(kind=kinds.DELETE_DATASET.name).exists():
            raise Dataset.DoesNotExist("It is being deleted.")
        yield dataset


def log(
    member: Membership,
    action: str,
    detail: str,
    answer_id: int | None = None,
    *,
    rule: Rule | None = None,
    words: str = "",
) -> None:
    """Keep cells out of `detail`. A `rule` and its `words` may quote them, since erasing reaches those."""
    member.dataset.events.create(
        user_id=member.user_id,
        action=action,
        detail=detail,
        answer_id=answer_id,
        conditions=rule.to_dicts() if rule else [],
        text=words,
    )


def evidence_changed(dataset: Dataset) -> None:
    """Have the labels brought up to date. Call it under the lock."""
    dataset.revision += 1
    dataset.learned_rows = dataset.next_row
    dataset.save(update_fields=["revision", "learned_rows"])
    enqueue(kinds.RELABEL, dataset.id)


def setup_changed(dataset: Dataset) -> None:
    """Have the labels and the prepared questions brought up to date. Call it under the lock."""
    if dataset.is_ready:
        dataset.setup += 1
        dataset.save(update_fields=["setup"])
        enqueue(kinds.PREPARE_QUESTIONS, dataset.id)
        evidence_changed(dataset)
