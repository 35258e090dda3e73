"""Fifty simulated experts on five datasets of 100,000 records, and five analysts on one of 1,000,000.

python -m benchmarks.load [--stack postgresql] [--minutes 5]
"""

import argparse
import random
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np

from benchmarks import harness
from benchmarks.harness import as_csv, duration, fetch, seconds, spread
from tests.support.clinic import LABELS
from tests.support.install import Api

THINKING, READING = 10, 3  # seconds before an expert's next answer, and an analyst's next page
VIEWS = [
    *("records/?label=osteoarthritis", "records/?q=knee pain is severe", "records/?q=bmi over 30 and aged 50-65"),
    *("records/?label=other&after=900000", "records/?sort=column:age", "records/77/", "quality/", "dashboard/"),
]

times, finished = defaultdict(list), threading.Event()


def expert(api, dataset_id, simulated, delay):
    finished.wait(delay)
    question = api.next_question(dataset_id)
    while not finished.wait(THINKING):
        verdict = simulated.verdict(question)
        times["answer"].append(seconds(api.ok, "POST", f"questions/{question['id']}/answer/", json=verdict))
        start = time.perf_counter()
        response = api.post(f"datasets/{dataset_id}/questions/next/", json={})
        assert response.status_code in (200, 202), response.status_code
        times["next question"].append(time.perf_counter() - start)
        question = response.json() if response.status_code == 200 else api.next_question(dataset_id)
        times["waited"].append(response.status_code == 202)


def analyst(api, dataset_id, seed):
    chance = random.Random(seed)
    while not finished.wait(chance.uniform(0, 2 * READING)):
        times["analyst's page"].append(seconds(fetch, api, f"datasets/{dataset_id}/{chance.choice(VIEWS)}"))


def watch_the_index(api, dataset_ids):
    """Time how long the newest answer takes to reach the labels, on each dataset in turn."""
    for turn in count():
        if finished.wait(2):
            return
        if answers := api.ok("GET", f"datasets/{dataset_ids[turn % len(dataset_ids)]}/answers/")["results"]:
            while api.get(f"answers/{answers[0]['id']}/effect/").status_code != 200:
                time.sleep(0.25)
            times["index lag"].append(time.time() - np.datetime64(answers[0]["created"][:-1], "ms").astype(int) / 1000)


def watch_memory(install):
    while not finished.wait(10):
        times["memory"].append(sum(harness.megabytes(install, "VmRSS")))


def main(stack, minutes):
    with harness.running(stack) as (install, admin):
        (table, simulated), (large, its_expert) = harness.patients(100_000), harness.patients(1_000_000)
        *datasets, browsed = (admin.upload(content, LABELS) for content in [*[as_csv(table)] * 5, as_csv(large)])
        admin.settled(browsed, 600, every=0.5)
        admin.answer(browsed, its_expert, 10)
        admin.settled(browsed)
        tasks = [(watch_the_index, Api(install.url, admin.token), datasets), (watch_memory, install)]
        for number in range(50):
            api = install.invite(admin, at := datasets[number % 5], f"expert{number}")
            tasks.append((expert, api, at, simulated, random.Random(number).uniform(0, THINKING)))
        tasks += [(analyst, install.invite(admin, browsed, f"analyst{n}", "analyst"), browsed, n) for n in range(5)]
        with ThreadPoolExecutor(len(tasks)) as threads:
            running = [threads.submit(*task) for task in tasks]
            time.sleep(60 * minutes)
            finished.set()
        for at in datasets:
            admin.settled(at)
        stored = sum(len(admin.answers(at)) for at in datasets)
        figures = {"answers sent, stored": f"{len(times['answer'])}, {stored}"}
        figures["errors"] = [repr(task.exception()) for task in running if task.exception()] or "none"
        figures |= {name: spread(times[name]) for name in ("answer", "next question", "analyst's page", "index lag")}
        figures["longest index lag"] = duration(max(times["index lag"]))
        figures["answers followed by a wait"] = f"{np.mean(times['waited']):.1%}"
        figures["all processes' memory, by minute"] = ", ".join(f"{one:.0f}" for one in times["memory"][4::6]) + " MB"
        harness.print_table({stack: figures | {"agq verify": install.agq("verify")}})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stack", choices=harness.STACKS, default="postgresql")
    parser.add_argument("--minutes", type=float, default=5)
    main(**vars(parser.parse_args()))
