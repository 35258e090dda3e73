"""The program that a held-up worker starts: `python -m agq_site.deputy RANK QUEUE…`."""

import sys

import django

import agq_site.celery  # noqa: F401  (makes its app the one that sends wake-ups)
from oracle_ui.jobs.kinds import Queue

if __name__ == "__main__":
    django.setup()
    from oracle_ui.jobs.deputies import serve_as_deputy

    serve_as_deputy(int(sys.argv[1]), [Queue(name) for name in sys.argv[2:]])
