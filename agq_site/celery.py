"""The Celery app: `celery -A agq_site.celery worker -Q questions`, and one `celery -A agq_site.celery beat`."""

import os

from celery import Celery

from oracle_ui.jobs.kinds import SWEEP_SECONDS, Queue

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "agq_site.settings")

app = Celery("agq", include=["oracle_ui.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # for every thread of the web server, not just this one
app.conf.beat_schedule = {
    f"sweep {queue}": {
        "task": "agq.work",
        "args": [queue.value],
        "schedule": SWEEP_SECONDS,
        "options": {"queue": queue.value, "expires": SWEEP_SECONDS},
    }
    for queue in Queue
}
