"""A worker that stays busy while other datasets' jobs wait starts a deputy: a process that takes those jobs.

A deputy that is held up in turn starts one of its own. Each goes again once it has had nothing to do for a while, so
an idle install has none. It works the same under Celery and under the built-in runner.
"""

import io
import json
import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import Error, close_old_connections, connection
from django.utils import timezone

from oracle_ui.jobs import worker
from oracle_ui.jobs.kinds import Queue
from oracle_ui.jobs.models import Job, JobQuerySet, names_on

MOST_DEPUTIES = 3  # of one worker
PATIENCE = timedelta(seconds=2)  # a new process takes about as long to get ready
LOOK_SECONDS = 0.2
IDLE_SECONDS = 60

logger = logging.getLogger(__name__)


Lane = tuple[Queue, int]  # one dataset's jobs in one queue


class Worker:
    """A process that serves some queues. Its rank is 0, or for a deputy one more than that of whoever started it."""

    def __init__(self, queues: Sequence[Queue], rank: int = 0) -> None:
        self.queues = queues
        self.rank = rank
        self.deputy: subprocess.Popen[bytes] | None = None
        # The jobs' rows don't tell all: a job that was called off keeps its process busy until its next step.
        self.own_lanes: list[Lane] = []
        self.lanes_above: list[Lane] = []

    def work(self, queue: Queue) -> None:
        def note(job: Job) -> None:
            self.own_lanes = [(queue, job.within_id)] if job.within_id else []

        finished = threading.Event()
        if self.rank < MOST_DEPUTIES:
            threading.Thread(target=self._watch, args=[finished], daemon=True).start()
        try:
            worker.work(queue, lambda: open_to(self.rank, self.lanes_above), note)
        finally:
            finished.set()

    def has_deputy(self) -> bool:
        return self.deputy is not None and self.deputy.poll() is None

    def _watch(self, finished: threading.Event) -> None:
        finished.wait(PATIENCE.total_seconds())
        while not finished.wait(LOOK_SECONDS):
            try:
                self._hand_over()
            except Error:
                connection.close()
            except OSError as error:
                logger.warning("No deputy could be started: %s", error)
                finished.wait(IDLE_SECONDS)
        connection.close()

    def _hand_over(self) -> None:
        lanes = [*self.lanes_above, *self.own_lanes]
        waiting = open_to(self.rank + 1, lanes).on(*self.queues).due()
        # Until a job has waited a little, an idle worker may be about to take it.
        if not self.has_deputy() and waiting.filter(due__lt=timezone.now() - PATIENCE).exists():
            command = [*settings.DEPUTY_COMMAND, str(self.rank + 1), *self.queues]
            self.deputy = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0)
            threading.Thread(target=self.deputy.wait, daemon=True).start()  # or it would stay as a zombie
        if self.deputy and self.deputy.stdin and self.has_deputy() and waiting.exists():
            with suppress(OSError):  # it has just left
                self.deputy.stdin.write(json.dumps(lanes).encode() + b"\n")


def open_to(rank: int, lanes_above: Sequence[Lane]) -> JobQuerySet:
    """Return the jobs that a process may take. No one dataset gets all deputies, nor do surveys of outside sources."""
    if rank == 0:
        return Job.objects.all()
    jobs = Job.objects.unserved()
    for queue, dataset_id in lanes_above:
        jobs = jobs.exclude(kind__in=names_on(queue), within=dataset_id)
    return jobs.exclude(within=None) if rank == MOST_DEPUTIES else jobs


def serve_as_deputy(rank: int, queues: Sequence[Queue]) -> None:
    """Work only when called, since the worker who calls has the learners in its memory and is otherwise quicker."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the first process's to handle
    process = Worker(queues, rank)
    called = threading.Event()
    threading.Thread(target=_listen, args=[process, called], daemon=True).start()
    for queue in queues:
        worker.prepare(queue)
    while True:
        if called.wait(IDLE_SECONDS):
            called.clear()
            close_old_connections()
            for queue in queues:
                process.work(queue)
        elif not process.has_deputy():  # who would end with it
            return


def _listen(process: Worker, called: threading.Event) -> None:
    """A call is a line on the standard input. That ends when the caller does, however it does, and so do we."""
    # Unbuffered, since Python can't exit while a thread waits in a buffered read.
    with io.FileIO(sys.stdin.fileno()) as calls:
        for line in calls:
            process.lanes_above = [(Queue(name), dataset_id) for name, dataset_id in json.loads(line)]
            called.set()
    os._exit(0)
