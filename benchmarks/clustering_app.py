"""Wall time of the Groups features through `agq serve` and `agq cluster`, on invented tables.

python -m benchmarks.clustering_app [RECORDS ...]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.clustering import invented
from tests.support.install import Install
from tests.support.services import wait_for


def seconds(function):
    started = time.perf_counter()
    function()
    return time.perf_counter() - started


def measure(install, api, records):
    frame, truth = invented(records, np.random.default_rng(0))
    (path := install.home / "table.csv").write_text(frame.round(3).to_csv(index=False))
    dataset_id = api.upload(path.read_bytes(), ["yes", "no"])
    api.settled(dataset_id, seconds=600)
    at = f"datasets/{dataset_id}/"

    def ready(what):
        wait_for(lambda: api.ok("GET", at + what)["status"] == "ready", every=0.02)

    def pair_if_chosen():
        reply = api.ok("POST", f"{at}pairs/next/")
        return "rows" in reply and reply

    def next_pair():
        return wait_for(pair_if_chosen, every=0.01)

    def answer():
        question = next_pair()
        api.ok("POST", f"pairs/{question['id']}/answer/", json={"same": len(set(truth[question["rows"]])) == 1})

    def mark(row):
        api.ok("POST", f"{at}like/", json={"row": row, "interesting": True})
        ready("like/")

    def median(function, times):
        return np.median([seconds(lambda n=n: function(n)) for n in range(times)])

    return {
        "first groups": seconds(lambda: ready("groups/")),
        "first pair": seconds(next_pair),
        "a pair, asked and answered": median(lambda _: answer(), 20),
        "an answer, and the groups after it": median(lambda _: (answer(), ready("groups/")), 5),
        "a mark, and the ranking after it": median(mark, 5),
        "reading the groups": median(lambda _: api.ok("GET", f"{at}groups/"), 5),
        "agq cluster": seconds(lambda: install.agq("cluster", path)),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Install(Path(folder) / "home") as install:
        api = install.admin()
        for records in list(map(int, sys.argv[1:])) or [1000, 100_000]:
            print(f"{records:,} × 15")
            for step, taken in measure(install, api, records).items():
                print(f"  {step}: {1000 * taken:,.0f} ms")
