"""The built-in job runner: a child process for each queue, in place of Celery and Redis.

A spawned child imports this module before Django is set up, so anything that needs models is imported late.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from multiprocessing.synchronize import Semaphore

import django
import psutil
from django.db import close_old_connections

from oracle_ui.jobs.kinds import Queue

POLL_SECONDS = 1

logger = logging.getLogger(__name__)
_spawn = multiprocessing.get_context("spawn")


@contextmanager
def running_jobs() -> Iterator[None]:
    """Run jobs while the block runs, replacing any child that dies."""
    from oracle_ui.jobs.services import doorbells

    # A semaphore, unlike an event, still works after a process was killed while waiting on it.
    doorbells.update({queue: _spawn.Semaphore(0) for queue in Queue})
    children = {queue: _start(queue, doorbells) for queue in Queue}
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.wait(POLL_SECONDS):
            for queue, child in children.items():
                if not child.is_alive():
                    logger.warning("The %s worker ended with code %s; starting another.", queue, child.exitcode)
                    children[queue] = _start(queue, doorbells)

    supervisor = threading.Thread(target=supervise, daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
        for child in children.values():
            child.terminate()
            child.join()


def _start(queue: Queue, doorbells: dict[Queue, Semaphore]) -> BaseProcess:
    child = _spawn.Process(
        target=_serve_queue, args=(queue, doorbells), name=f"agq {queue}"
    )  # a daemon could not read workbooks
    child.start()
    return child


def _serve_queue(queue: Queue, doorbells: dict[Queue, Semaphore]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if queue != Queue.QUESTIONS:
        _lower_priority()  # where cores are few, experts go first
    django.setup()
    from oracle_ui.jobs import services, worker
    from oracle_ui.jobs.deputies import Worker

    services.doorbells.update(doorbells)
    worker.prepare(queue)
    process = Worker([queue])
    parent = multiprocessing.parent_process()
    while parent and parent.is_alive():
        close_old_connections()
        process.work(queue)
        doorbells[queue].acquire(timeout=POLL_SECONDS)


def _lower_priority() -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)
