import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from django.core.exceptions import ImproperlyConfigured
from django.utils.text import slugify
from drf_spectacular.generators import SchemaGenerator

from agq_site import environment
from agq_site.cli import main
from oracle_ui.jobs.kinds import Queue

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [
        ("AGQ_URL", "agq.example.org", environment.public_url),
        ("AGQ_URL", "https://example.org/agq", environment.public_url),
        ("AGQ_PROXIES", "nginx", environment.proxies),
        ("AGQ_DEBUG", "yes please", environment.debug),
        ("AGQ_SECRET_KEY", "short", environment.secret_key),
        ("AGQ_HOME", __file__, environment.home),
        ("DATABASE_URL", "mysql://db/agq", environment.database),
        ("DATABASE_URL", "postgresql://db:port/agq", environment.database),
        ("DATABASE_URL", "postgresql://db", environment.database),
        ("REDIS_URL", "localhost:6379", environment.redis_url),
        ("REDIS_URL", "rediss://localhost/0?ssl_cert_reqs=requried", environment.redis_url),
        ("REDIS_URL", "rediss://localhost/0?ssl_ca_certs=missing.pem", environment.redis_url),
    ],
)
def test_a_malformed_setting_is_refused_by_name(monkeypatch, name, value, read):
    monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured, match=name):
        read()


def test_half_a_single_sign_on_names_what_is_missing(monkeypatch):
    monkeypatch.setenv("AGQ_OIDC_URL", "https://login.example.org")
    with pytest.raises(ImproperlyConfigured, match="AGQ_OIDC_CLIENT_ID"):
        environment.identity_provider()


def test_djangos_deployment_checks_and_the_api_schema_are_clean_behind_tls():
    command = [sys.executable, CHECKOUT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, env=os.environ | {"AGQ_URL": "https://agq.example.org"}, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_every_setting_and_command_is_documented():
    manual = (CHECKOUT / "docs" / "configuration.md").read_text()
    source = "".join(path.read_text() for path in (CHECKOUT / "agq_site").glob("*.py"))
    names = {*re.findall(r'"(AGQ_\w+|\w+_URL)"', source), *(f"agq {command}" for command in main.commands)}
    assert [name for name in names if f"`{name}" not in manual] == []


def test_every_api_address_is_documented():
    manual = "".join(path.read_text() for path in (CHECKOUT / "docs").glob("*.md"))
    addresses = SchemaGenerator().get_schema(public=True)["paths"]
    tails = (re.sub(r"^/api/(datasets/{dataset_id}/)?", "", address) for address in addresses)
    assert [tail for tail in tails if not re.search(re.sub(r"{\w+}", r"\\w+", tail), manual)] == []


def test_every_link_between_the_docs_leads_somewhere():
    for page in [CHECKOUT / "README.md", *(CHECKOUT / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / name if name else page).read_text(errors="replace")
            assert not anchor or anchor in map(slugify, re.findall(r"^#+ (.*)", text, re.MULTILINE)), (page, anchor)


def test_compose_has_a_worker_for_every_queue():
    services = yaml.safe_load((CHECKOUT / "docker-compose.yml").read_text())["services"].values()
    served = re.findall(r"--queues (\S+)", " ".join(service.get("command", "") for service in services))
    assert sorted(",".join(served).split(",")) == sorted(Queue)
