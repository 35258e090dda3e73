from functools import cache

from celery import current_app, shared_task

from oracle_ui.jobs import worker
from oracle_ui.jobs.deputies import Worker
from oracle_ui.jobs.kinds import Queue

_prepare_once = cache(worker.prepare)


@shared_task(name="agq.work")
def work(queue: str) -> None:
    """A wake-up names only a queue, so losing one or getting it twice does no harm."""
    _prepare_once(Queue(queue))
    _this_worker().work(Queue(queue))


@cache
def _this_worker() -> Worker:
    """A job holds up every queue that was named after `--queues`, not only its own."""
    return Worker([queue for queue in Queue if queue in current_app.amqp.queues.consume_from])
