from functools import cache

from celery import shared_task

from oracle_ui.jobs import worker
from oracle_ui.jobs.kinds import Queue

_prepare_once = cache(worker.prepare)


@shared_task(name="agq.work")
def work(queue: str) -> None:
    """A wake-up names only a queue, so losing one or getting it twice does no harm."""
    _prepare_once(Queue(queue))
    worker.work(Queue(queue))
