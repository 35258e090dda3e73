"""Taking turns at SQLite's one write lock."""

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
        with _turnstile():
            opened.enter_context(transaction.atomic())
        yield


def _turnstile() -> AbstractContextManager[object]:
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return nullcontext()
    return FileLock(f"{connection.settings_dict['NAME']}.turn").acquire(poll_interval=0.002)
