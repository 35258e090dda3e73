"""AGQ and Label Studio in one run, over HTTP, each on its default SQLite, with the same 100,000 × 15 table.

python -m benchmarks.against_label_studio LABEL_STUDIO SCRIPT

LABEL_STUDIO is the `label-studio` program of an environment of its own. SCRIPT is label_studio_times.py, which writes
the table and times Label Studio's side.
"""

import argparse
import json
import os
import secrets
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import requests

from benchmarks import harness
from benchmarks.harness import duration, fetch, rounds_of_answering, seconds
from tests.support.clinic import SimulatedExpert
from tests.support.services import Process, free_port, wait_for

LABELS = ["Osteoarthritis", "Rheumatoid arthritis", "Gout", "Healthy"]
OFFLINE = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "FEATURE_FLAGS_OFFLINE": "true"}
OFFLINE |= {"SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""}
STEPS = [
    "import, until the first question",
    "answer and next question, a second apart",
    "answer and next question, back to back",
    "a page by label, with its count",
    "a page by column value, with its count",
    "one answer reflected in every label",
    "export everything as CSV",
]


def ours(file):
    table = pd.read_csv(file, parse_dates=["visit_date"], keep_default_na=False, na_values=[""])
    causes = [table["age"].between(50, 65) & table["knee_pain"].isin(["moderate", "severe"]), table["crp"] > 10]
    simulated = SimulatedExpert(
        table, np.select([*causes, table["uric_acid"] > 7.5], LABELS[:3], LABELS[3]).astype(object)
    )
    with harness.running("sqlite") as (_, admin):
        admin.headers["Connection"] = "close"  # as on the other side
        start = time.perf_counter()
        admin.next_question(at := admin.upload(file.read_bytes(), LABELS))
        imported = time.perf_counter() - start
        rule = {"text": "aged 50-65 with moderate or severe knee pain", "label": LABELS[0], "share": "almost_always"}
        # The first answer gives every record a label, so no later one has more to write.
        reflected = seconds(
            lambda: (admin.ok("POST", f"datasets/{at}/answers/", json=rule), admin.settled(at, every=0.02))
        )
        answered = [np.median(rounds_of_answering(admin, at, simulated, 30, pause)) for pause in (1, 0)]
        admin.settled(at)
        pages = [
            np.median([seconds(fetch, admin, f"datasets/{at}/records/?page_size=30&{query}") for _ in range(20)])
            for query in (f"label={LABELS[0]}", "q=knee pain is severe")
        ]
        return [imported, *answered, *pages, reflected, seconds(fetch, admin, f"datasets/{at}/export.csv")]


def theirs(label_studio, script, file):
    folder, port, token = file.parent, free_port(), secrets.token_hex(20)
    url, found = f"http://127.0.0.1:{port}", {}
    command = [label_studio, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", port]
    command += ["--data-dir", folder, "--enable-legacy-api-token", "--user-token", token]
    command += ["--username", "benchmark@example.org", "--password", secrets.token_hex()]
    server = Process(command, folder / "log", env=os.environ | OFFLINE, cwd=folder)
    server.start()
    try:
        wait_for(lambda: requests.get(f"{url}/health").ok, 600, every=1, despite=[requests.ConnectionError])
        for steps in (["import"], ["label,bulk", "--project", "1"], ["browse,export", "--project", "1"]):
            run = [sys.executable, script, "run", url, token, file, "--out", folder / "out.json", "--steps", *steps]
            subprocess.run([*run, "--limit", "400"], check=True, stdout=sys.stderr)
            found |= json.loads((folder / "out.json").read_text())
            with closing(sqlite3.connect(folder / "label_studio.sqlite3", timeout=60)) as database:
                database.execute("ANALYZE")  # without which a page by label takes minutes
    finally:
        server.stop()
    whole, median = ({name: one.get(key, np.nan) for name, one in found.items()} for key in ("wall_s", "wall_p50_ms"))
    answered = min(median[f"next_task_{way}"] + median[f"submit_{way}"] for way in ("ui", "api")) / 1000
    pages = median["page_by_label"] / 1000, median["page_by_column"] / 1000
    cohort = whole["bulk_predictions"] + whole["bulk_to_annotations"]
    return [whole["import"], answered, answered, *pages, cohort, whole["export_all"]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("label_studio", type=Path)
    parser.add_argument("script", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "patients.csv")
        subprocess.run([sys.executable, options.script, "generate", "100000", file], check=True)
        times = {"AGQ": ours(file), "Label Studio": theirs(options.label_studio.absolute(), options.script, file)}
    columns = {name: dict(zip(STEPS, map(duration, values), strict=True)) for name, values in times.items()}
    ratios = (f"{slow / quick:.1f}×" for quick, slow in zip(*times.values(), strict=True))
    harness.print_table(columns | {"times faster": dict(zip(STEPS, ratios, strict=True))})
