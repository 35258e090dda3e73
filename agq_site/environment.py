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
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"AGQ_HOME must be a folder that AGQ can write to: {error}") from error
    return path


def secret_key() -> str:
    if key := os.environ.get("AGQ_SECRET_KEY"):
        if len(key) < 50:
            raise ImproperlyConfigured("AGQ_SECRET_KEY must have 50 characters or more")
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
    if (url := _address("AGQ_URL", "https", "http")) and (url.path.strip("/") or url.query or not url.hostname):
        raise ImproperlyConfigured("AGQ_URL must be a host without a path, such as https://agq.example.org")
    return url


def debug() -> bool:
    if (value := os.environ.get("AGQ_DEBUG", "")) not in ("", "0", "1"):
        raise ImproperlyConfigured("AGQ_DEBUG must be 0 or 1")
    return value == "1"


def identity_provider() -> tuple[SplitResult, str, str] | None:
    """Return the OpenID Connect issuer, and the client's id and secret there."""
    names = ("AGQ_OIDC_URL", "AGQ_OIDC_CLIENT_ID", "AGQ_OIDC_CLIENT_SECRET")
    if 0 < len(unset := [name for name in names if not os.environ.get(name)]) < len(names):
        raise ImproperlyConfigured(f"Single sign-on needs {' and '.join(unset)} too")
    issuer = _address(names[0], "https", "http")
    return (issuer, os.environ[names[1]], os.environ[names[2]]) if issuer else None


def redis_url() -> str:
    return os.environ["REDIS_URL"] if _address("REDIS_URL", "redis", "rediss") else ""


def database() -> dict[str, Any]:
    if _address("DATABASE_URL", "postgresql", "postgres"):
        chosen = environ.Env.db_url_config(os.environ["DATABASE_URL"])
        if not chosen["NAME"]:
            raise ImproperlyConfigured("DATABASE_URL must end in the name of a database")
        chosen["OPTIONS"] = {"connect_timeout": 5, **chosen.get("OPTIONS", {})}
    else:
        chosen = {"ENGINE": "django.db.backends.sqlite3", "NAME": home() / "agq.sqlite3", "OPTIONS": SQLITE_OPTIONS}
    return {**chosen, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def _address(name: str, *schemes: str) -> SplitResult | None:
    if not (value := os.environ.get(name)):
        return None
    if not value.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        raise ImproperlyConfigured(f"{name} must start with {' or '.join(f'{scheme}://' for scheme in schemes)}")
    try:
        address = urlsplit(value)
        _ = address.port
    except ValueError as error:  # whose message may quote a password
        raise ImproperlyConfigured(f"{name} has a malformed host or port") from error
    return address
