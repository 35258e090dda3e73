import socket

import numpy as np
import pytest

from tests.support.clinic import LABELS, knee_clinic


@pytest.fixture(autouse=True)
def quick_site(db, settings, monkeypatch):
    monkeypatch.setattr("oracle_ui.records.waiting.PATIENCE", 0)  # no worker runs meanwhile
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.WHITENOISE_AUTOREFRESH = True  # or else every client lists all static files first


@pytest.fixture(autouse=True)
def no_outside_calls(monkeypatch):
    """Every HTTP client starts by looking its host up."""
    hosts, look_up = set(), socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        hosts.add(host)
        assert host == "127.0.0.1"
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    yield
    assert hosts <= {"127.0.0.1"}  # also where the caller swallowed the failure


@pytest.fixture
def admin():
    from tests.support.team import Person  # Django is set up after this file is loaded

    return Person("admin", admin=True)


@pytest.fixture
def clinic(admin):
    """400 generated patients, with no answer yet."""
    content, simulated = knee_clinic()
    team = admin.upload(content, LABELS, name="Clinic")
    team.simulated = simulated
    return team


@pytest.fixture
def labeled(clinic):
    """The clinic after three rules."""
    clinic.state("aged 50 or over with moderate or severe knee pain -> osteoarthritis")
    clinic.state("aged under 50 -> other")
    clinic.state("knee pain is none or mild -> other")
    clinic.status()
    return clinic


@pytest.fixture
def expert(clinic):
    return clinic.add("expert", "expert")


@pytest.fixture
def analyst(clinic):
    return clinic.add("analyst", "analyst")


@pytest.fixture(autouse=True)
def files_left_alone(monkeypatch):
    """No file can be rewritten inside a test's transaction. tests/system/test_erasing.py searches real ones."""
    for database in ("sqlite", "postgresql"):
        monkeypatch.setattr(f"oracle_ui.records.remnants.{database}.clear", lambda job: "")


@pytest.fixture(autouse=True)
def seeded_lot(monkeypatch):
    monkeypatch.setattr("oracle_ui.labeling.checks._lot", np.random.default_rng(0))
