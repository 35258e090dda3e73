"""What the benchmarks of the application share: an install on either stack, tables to feed it, and clocks."""

import re
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import requests

from oracle_ui.datasets.knee_clinic import knee_patients
from tests.support.browsing import PASSWORD
from tests.support.clinic import LABELS, SimulatedExpert
from tests.support.install import Install, submit
from tests.support.services import PostgreSQL, Redis

STACKS = ("sqlite", "postgresql")
COMPOSE_QUEUES = ("questions", "labels", "bulk,mining")


@contextmanager
def running(stack, queues=COMPOSE_QUEUES):
    """Yield an install and its admin. PostgreSQL has its default settings, and comes with Redis and Celery."""
    with ExitStack() as opened:
        home, env = Path(opened.enter_context(tempfile.TemporaryDirectory())) / "home", {}
        if stack == "postgresql":
            env["DATABASE_URL"] = opened.enter_context(PostgreSQL(durable=True)).url
            env["REDIS_URL"] = opened.enter_context(Redis()).url
        install = opened.enter_context(Install(home, queues=queues, **env))
        admin = install.admin()
        admin.answer(first := admin.upload(*[as_csv(patients(100)[0]), LABELS]), patients(100)[1])
        admin.settled(first)  # by now every worker has loaded its code
        try:
            yield install, admin
        finally:
            if "Traceback" in (log := install.log.read_text()):
                print(f"The server logged a failure:\n{log[-4000:]}")


def signed_in(admin):
    """Return a session for the admin's pages."""
    session = requests.Session()
    submit(session, admin.password_link, new_password1=PASSWORD, new_password2=PASSWORD)
    session.headers["X-CSRFToken"] = session.cookies["csrftoken"]
    return session


def patients(rows, columns=15, seed=0):
    """Return generated patients, and a simulated expert for a label that follows five columns and chance."""
    rng, table = np.random.default_rng(seed + 1), knee_patients(rows, seed)
    more = {
        "systolic pressure": rng.normal(128, 17, rows).astype(int),
        "uric acid": rng.normal(5.5, 1.4, rows).round(1),
        "smoker": rng.choice(["never", "former", "current"], rows),
        "activity": rng.choice(["low", "medium", "high"], rows),
        "region": rng.choice(["North", "South", "East", "West", "Central"], rows),
        "swelling": rng.choice(["yes", "no"], rows),
        "visit date": pd.to_datetime(np.datetime64("2022-01-01") + rng.integers(0, 1000, rows)),
    }
    more |= {f"marker {number}": rng.normal(50, 10, rows).round(1) for number in range(columns - 15)}
    table = pd.concat([table, pd.DataFrame(more)], axis=1)
    score = (table["age"] - 58) / 8 + (table["bmi"].fillna(27) - 27) / 5 + (table["previous knee injury"] == "yes")
    score += 2 * table["knee pain"].isin(["moderate", "severe"]) - 2 * (table["crp"] > 10) - 1.5
    return table, SimulatedExpert(table, np.where(score + rng.logistic(0, 0.4, rows) > 0, *LABELS).astype(object))


def as_csv(table):
    return table.to_csv(index=False).encode()


def seconds(action, *arguments, **options):
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


def fetch(session, address, **options):
    """Read a reply to its end without keeping it."""
    with session.get(address, stream=True, allow_redirects=False, **options) as response:
        assert response.status_code in (200, 202), (address, response.status_code)
        return sum(map(len, response.iter_content(2**20)))


def rounds_of_answering(api, dataset_id, simulated, count, pause=1.0, until=lambda: False):
    """Return the seconds from sending each answer to holding the next question."""
    question, times = api.next_question(dataset_id), []
    while len(times) < count and not until():
        verdict = simulated.verdict(question)
        time.sleep(pause)
        start = time.perf_counter()
        api.ok("POST", f"questions/{question['id']}/answer/", json=verdict)
        question = api.next_question(dataset_id)
        times.append(time.perf_counter() - start)
    return times


def megabytes(install, measure="VmHWM"):
    """Return the memory of each of the install's processes: its peak, or with VmRSS what it holds now."""
    parents = [psutil.Process(process.running.pid) for process in (install.web, *install.workers)]
    statuses = (Path(f"/proc/{one.pid}/status") for parent in parents for one in (parent, *parent.children()))
    return [int(found[1]) / 1024 for path in statuses if (found := re.search(rf"{measure}:\s*(\d+)", path.read_text()))]


def duration(value):
    return f"{1000 * value:.0f} ms" if value < 1 else f"{value:.1f} s"


def spread(times):
    """The median, then the 95th percentile."""
    return f"{duration(np.median(times))} ({duration(np.percentile(times, 95))})" if len(times) else "–"


def print_table(columns):
    """Print {heading: {row: text}} as Markdown."""
    print(f"| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for row in dict.fromkeys(row for figures in columns.values() for row in figures):
        print(f"| {row} | {' | '.join(str(figures.get(row, '–')) for figures in columns.values())} |")
