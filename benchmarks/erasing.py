"""How long erasing one record takes, and how long a simulated expert on another dataset waits meanwhile.

python -m benchmarks.erasing [--sizes 100000x15 …] [--stacks sqlite postgresql]
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks import harness
from benchmarks.harness import as_csv, duration, rounds_of_answering
from tests.support.clinic import LABELS
from tests.support.install import Api
from tests.support.services import wait_for

SIZES = ["100000x15", "1000000x15", "5000x2000"]
AWAITS_QUIET = "nobody has worked"  # what a large SQLite file's erasure says for as long as the expert answers
BACKUP_START = 3  # seconds, by which it is reading


def measure(stack, table):
    with harness.running(stack) as (install, admin):
        large = admin.upload(as_csv(table), LABELS)
        admin.settled(large, seconds=600)
        admin.ok("POST", f"datasets/{large}/answers/", json={"text": "age over 60", "label": LABELS[0], "share": 0.7})
        admin.settled(large, seconds=600)
        small_table, simulated = harness.patients(5000, seed=1)
        small = admin.upload(as_csv(small_table), LABELS)
        expert = Api(install.url, admin.token)

        def latest():
            return admin.ok("GET", f"datasets/{large}/erasures/")[0]

        def erase(row):
            start = time.perf_counter()
            admin.ok("POST", f"datasets/{large}/erase/", json={"text": f"record {row}", "expected": 1}, timeout=600)
            replied = time.perf_counter() - start
            wait_for(lambda: latest()["finished"] or AWAITS_QUIET in latest()["detail"], seconds=600, every=0.2)
            finished = duration(time.perf_counter() - start) if latest()["finished"] else "when quiet"
            admin.settled(large, seconds=600, every=0.5)
            return replied, finished

        def erase_during_a_backup(row):
            with ThreadPoolExecutor() as background:
                backup = background.submit(install.agq, "backup", install.home / "backup")
                time.sleep(BACKUP_START)
                times = erase(row)
                backup.result()
            return times

        figures = {}
        for row, (when, action) in enumerate({"": erase, ", during a backup": erase_during_a_backup}.items()):
            expert.next_question(small)
            with ThreadPoolExecutor() as background:
                task = background.submit(action, row)
                waits = rounds_of_answering(expert, small, simulated, 1000, pause=0.5, until=task.done)
                replied, finished = task.result()
            figures[f"until the reply{when}"] = duration(replied)
            figures[f"until it has finished{when}"] = finished
            figures[f"the expert's longest wait{when}"] = duration(max(waits))
        return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=SIZES)
    parser.add_argument("--stacks", nargs="+", default=harness.STACKS)
    options = parser.parse_args()
    for stack in options.stacks:
        tables = {size: harness.patients(*map(int, size.split("x")))[0] for size in options.sizes}
        print(f"\n{stack}\n")
        harness.print_table({size: measure(stack, table) for size, table in tables.items()})
