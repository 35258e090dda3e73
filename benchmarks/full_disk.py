"""Fill the volume that holds the data while simulated experts answer, free it again, and check that nothing is lost.

python -m benchmarks.full_disk FOLDER

FOLDER is the top of a small scratch volume, such as one from `mount -t tmpfs -o size=200m tmpfs FOLDER`.
"""

import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from tests.support.clinic import LABELS, knee_clinic
from tests.support.crowd import ScriptedExpert, assert_nothing_lost
from tests.support.install import Install
from tests.support.services import PostgreSQL, Redis, wait_for

LARGEST_VOLUME = 2**30  # so that nobody fills a real disk by mistake


def fill(filler):
    with suppress(OSError), filler.open("ab", buffering=0) as file:
        while True:
            file.write(bytes(2**16))


def try_a_full_disk(install, volume, restart_database=lambda: None):
    admin, (content, simulated) = install.admin(), knee_clinic(20_000)
    admin.settled(at := admin.upload(content, LABELS))
    experts = [ScriptedExpert(install.invite(admin, at, name), at, simulated) for name in ("a", "b")]
    for expert in experts:
        expert.start()
    experts[0].carries_on()
    fill(filler := volume / "filler")
    wait_for(lambda: fill(filler) or any(expert.statuses[503] for expert in experts), 300, every=1)
    time.sleep(15)
    filler.unlink()
    start = time.perf_counter()
    restart_database()
    experts[0].carries_on()
    recovered = time.perf_counter() - start
    assert_nothing_lost(install, admin, at, experts)
    replies = dict(sum((expert.statuses for expert in experts), Counter()))
    return f"replies {replies}; answering again {recovered:.0f} s after there was room; nothing lost or doubled"


volume = Path(sys.argv[1]).resolve()
if shutil.disk_usage(volume).total > LARGEST_VOLUME:
    sys.exit(f"{volume} is on a volume of more than 1 GB. Give a small scratch volume.")
with tempfile.TemporaryDirectory(dir=volume) as folder, Install(Path(folder, "home")) as embedded:
    print("sqlite:", try_a_full_disk(embedded, volume))
with tempfile.TemporaryDirectory() as folder, PostgreSQL(durable=True, parent=volume) as database, Redis() as redis:

    def restart_if_it_gave_up():
        """PostgreSQL shuts down when it can't write its log. Compose's restart policy starts it again."""
        if database.process.running.poll() is not None:
            database.start()

    with Install(Path(folder, "home"), DATABASE_URL=database.url, REDIS_URL=redis.url) as install:
        print("postgresql:", try_a_full_disk(install, volume, restart_if_it_gave_up))
