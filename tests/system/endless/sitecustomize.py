"""On the PYTHONPATH of an install, this gives each queue a job that lasts until a file named "go on" appears."""

import time
from pathlib import Path

from oracle_ui.jobs.kinds import Kind, Queue

for queue in Queue:
    Kind(f"endless {queue}", queue, "sitecustomize.endless")


def endless(job):
    while not Path("go on").exists():
        time.sleep(0.05)
