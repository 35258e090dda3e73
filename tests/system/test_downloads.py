"""Downloads that nobody reads hold up nobody, and take bounded room."""

import http.client
import select
import socket
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
import requests
from django.urls import get_resolver

from tests.support.clinic import LABELS, knee_clinic
from tests.support.install import Install
from tests.support.services import wait_for

MEGABYTE = 10**6


def serving(home, **limits):
    install = Install(home)
    changes = "".join(f"server.{name} = {value}; " for name, value in limits.items())
    code = f"import agq_site.wsgi; from agq_site import cli, server; {changes}cli.main()"
    install.web.command[:1] = [sys.executable, "-c", code]
    return install


def upload_30_megabytes(admin):
    generator = np.random.default_rng(0)
    lines = [f"{number % 7},{number % 5},x{generator.bytes(150).hex()}" for number in range(100_000)]
    dataset_id = admin.upload("\n".join(["a,b,key", *lines]).encode(), ["yes", "no"])
    admin.settled(dataset_id)
    return f"datasets/{dataset_id}/export.csv"


def pause(stack, admin, address):
    client = stack.enter_context(closing(http.client.HTTPConnection(urlsplit(admin.url).netloc, timeout=90)))
    client.request("GET", f"/api/{address}", headers={"Authorization": f"Token {admin.token}"})
    client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**18)
    return client


def spooled_bytes(install):
    descriptors = Path(f"/proc/{install.web.running.pid}/fd").iterdir()
    files = [file for file in descriptors if file.readlink().name.endswith("(deleted)")]
    return sum(file.stat().st_size for file in files)


def test_paused_downloads_hold_up_nobody_and_can_go_on(tmp_path):
    with serving(tmp_path / "home") as install, ExitStack() as stack:
        admin = install.admin()
        address = upload_30_megabytes(admin)
        paused = [pause(stack, admin, address) for _ in range(20)]
        assert requests.get(f"{install.url}/health/", timeout=30).ok
        replies = [client.getresponse() for client in paused]
        assert requests.get(f"{install.url}/ready/", timeout=30).ok
        whole = admin.get(address).content
        assert len(whole) > 30 * MEGABYTE
        assert replies[0].read() == replies[-1].read() == whole


def test_past_the_limit_the_longest_paused_downloads_are_broken_off(tmp_path):
    install = serving(tmp_path / "home", MOST_UNSENT_BYTES=100 * MEGABYTE, PAUSED_SECONDS=1)
    with install, ExitStack() as stack:
        admin = install.admin()
        address = upload_30_megabytes(admin)
        replies = [pause(stack, admin, address).getresponse() for _ in range(16)]
        assert len(admin.get(address).content) > 30 * MEGABYTE
        assert wait_for(lambda: spooled_bytes(install), despite=[FileNotFoundError]) < 200 * MEGABYTE
        with pytest.raises(http.client.IncompleteRead):
            replies[0].read()
    assert "Traceback" not in install.log.read_text()


def test_an_abandoned_download_leaves_nothing_behind(tmp_path):
    with serving(tmp_path / "home", ABANDONED_SECONDS=2) as install, ExitStack() as stack:
        admin = install.admin()
        reply = pause(stack, admin, upload_30_megabytes(admin)).getresponse()
        wait_for(lambda: spooled_bytes(install), despite=[FileNotFoundError])
        wait_for(lambda: spooled_bytes(install) == 0, despite=[FileNotFoundError])
        with pytest.raises(http.client.IncompleteRead):
            reply.read()


def test_calls_that_wait_for_a_job_hold_up_nobody(tmp_path, redis_server):
    with Install(tmp_path / "home", REDIS_URL=redis_server.url, queues=["bulk"]) as install, ExitStack() as stack:
        admin = install.admin()
        dataset_id = admin.upload(knee_clinic()[0], LABELS)
        wait_for(lambda: admin.ok("GET", f"datasets/{dataset_id}/")["status"] == "ready")
        calls = 10 * ["export.csv", "model.agq", "sql/"]  # no worker gives labels, so each waits as long as it may
        waiting = [pause(stack, admin, f"datasets/{dataset_id}/{call}").sock for call in calls]
        assert admin.ok("GET", "datasets/")
        answered, _, _ = select.select(waiting, [], [], 0)
        assert answered == []


def test_the_routes_that_wait_exist():
    from agq_site.server import WAITING_CALLS

    assert {route for _, route in WAITING_CALLS}.issubset(get_resolver().reverse_dict)
