"""What the operator configures, read from environment variables. docs/configuration.md lists them."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

SQLITE_OPTIONS = {
    # SQLite has one writer. Taking the lock up front makes a transaction wait its turn instead of failing midway.
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
}


def home() -> Path:
    path = Path(os.environ.get("AGQ_HOME") or "~/.agq").expanduser().resolve()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def secret_key() -> str:
    if key := os.environ.get("AGQ_SECRET_KEY"):
        return key
    path = home() / "secret-key"
    if not path.exists():
        # Linking a finished file means that processes starting together agree on one whole key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()


def sources_file() -> Path:
    return Path(os.environ.get("AGQ_SOURCES") or home() / "sources.toml").expanduser().resolve()


def public_url() -> SplitResult | None:
    return _address("AGQ_URL", "https", "http")


def redis_url() -> str:
    return os.environ["REDIS_URL"] if _address("REDIS_URL", "redis", "rediss") else ""


def database() -> dict[str, Any]:
    if _address("DATABASE_URL", "postgresql", "postgres"):
        chosen = environ.Env.db_url_config(os.environ["DATABASE_URL"])
    else:
        chosen = {"ENGINE": "django.db.backends.sqlite3", "NAME": home() / "agq.sqlite3", "OPTIONS": SQLITE_OPTIONS}
    return {**chosen, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def _address(name: str, *schemes: str) -> SplitResult | None:
    if not (value := os.environ.get(name)):
        return None
    if not value.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        raise ImproperlyConfigured(f"{name} must start with {' or '.join(f'{scheme}://' for scheme in schemes)}")
    return urlsplit(value)
