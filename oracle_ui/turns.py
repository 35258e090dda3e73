"""Transactions that leave others their turn, above all at SQLite's one write lock."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from django.db import connection, transaction
from filelock import FileLock


@contextmanager
def fair_transaction() -> Iterator[None]:
    """Open a transaction that a run of other transactions can't keep waiting.

    A waiting SQLite writer only looks now and then, so a job that commits batch after batch would win the lock back
    each time. Here the one who waits holds a turnstile, which the job must pass for its next batch.
    """
    with ExitStack() as opened:
        with turnstile():
            opened.enter_context(transaction.atomic())
        yield


@contextmanager
def one_moment() -> Iterator[None]:
    """Read the database as it is at one moment, without holding up anyone who writes."""
    if connection.in_atomic_block:  # an open transaction has chosen what it sees
        yield
        return
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
        else:
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def turnstile() -> AbstractContextManager[object]:
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return nullcontext()
    return FileLock(f"{connection.settings_dict['NAME']}.turn").acquire(poll_interval=0.002)
