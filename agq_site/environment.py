"""What the operator configures, read from environment variables. docs/configuration.md lists them."""

import os
import secrets
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

from agq_site.file_systems import OWNER_ONLY, is_on_the_network

SQLITE_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",
    "fullfsync=ON",  # on macOS, a plain fsync leaves the data in the disk's cache
    "secure_delete=ON",
    "wal_autocheckpoint=0",  # oracle_ui/checkpoints.py says why
    "journal_size_limit=0",  # a log that starts afresh is cut off, with the old pages in it
)
SQLITE_OPTIONS = {
    # SQLite has one writer. Taking the lock up front makes a transaction wait its turn instead of failing midway.
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
    "init_command": "; ".join(f"PRAGMA {pragma}" for pragma in SQLITE_PRAGMAS),
}


def home_path() -> Path:
    return Path(os.environ.get("AGQ_HOME") or "~/.agq").expanduser().resolve()


def home() -> Path:
    try:
        home_path().mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"AGQ_HOME must be a folder that AGQ can write to: {error}") from error
    return home_path()


def secret_key() -> str:
    if key := os.environ.get("AGQ_SECRET_KEY"):
        if len(key) < 50:
            raise ImproperlyConfigured("AGQ_SECRET_KEY must have 50 characters or more")
        return key
    path = home() / "secret-key"
    if not path.exists():
        _create_key(path)
    return path.read_text()


def _create_key(path: Path) -> None:
    """Processes that start together must agree on one whole key."""
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            draft = path.with_suffix(".draft")
            draft.touch(OWNER_ONLY)
            draft.write_text(secrets.token_urlsafe(50))
            draft.rename(path)


def sources_file() -> Path:
    return Path(os.environ.get("AGQ_SOURCES") or home_path() / "sources.toml").expanduser().resolve()


def public_url() -> SplitResult | None:
    if (url := _address("AGQ_URL", "https", "http")) and (url.path.strip("/") or url.query or not url.hostname):
        raise ImproperlyConfigured("AGQ_URL must be a host without a path, such as https://agq.example.org")
    return url


def proxies() -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(text) for text in os.environ.get("AGQ_PROXIES", "").replace(",", " ").split()]
    except ValueError as error:
        raise ImproperlyConfigured("AGQ_PROXIES must list addresses or networks, as in 127.0.0.1,10.0.0.0/8") from error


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
    address = _address("REDIS_URL", "redis", "rediss")
    if address is None:
        return ""
    if address.scheme == "redis":
        return os.environ["REDIS_URL"]
    # Celery checks no certificate unless it is told to, nor if it doesn't understand what it is told.
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true", **dict(parse_qsl(address.query))}
    if options["ssl_cert_reqs"] not in ("required", "CERT_REQUIRED", "none", "CERT_NONE"):
        raise ImproperlyConfigured("In REDIS_URL, ssl_cert_reqs must be required or none")
    if "ssl_ca_certs" in options and not Path(options["ssl_ca_certs"]).is_file():
        raise ImproperlyConfigured(f"In REDIS_URL, ssl_ca_certs names no file: {options['ssl_ca_certs']}")
    return address._replace(query=urlencode(options)).geturl()


def sqlite_file() -> Path | None:
    return None if os.environ.get("DATABASE_URL") else home_path() / "agq.sqlite3"


def database() -> dict[str, Any]:
    file = sqlite_file()
    chosen = _sqlite(file) if file else _postgresql()
    return {**chosen, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def _sqlite(file: Path) -> dict[str, Any]:
    if is_on_the_network(file):
        raise ImproperlyConfigured(
            f"AGQ_HOME, {file.parent}, is on a network drive, where SQLite can lose data. Move that folder to a disk "
            "of this machine and set AGQ_HOME to it, or use PostgreSQL by setting DATABASE_URL."
        )
    home()
    return {"ENGINE": "agq_site.databases.sqlite", "NAME": file, "OPTIONS": SQLITE_OPTIONS}


def _postgresql() -> dict[str, Any]:
    _address("DATABASE_URL", "postgresql", "postgres")
    chosen = environ.Env.db_url_config(os.environ["DATABASE_URL"], engine="agq_site.databases.postgresql")
    if not chosen["NAME"]:
        raise ImproperlyConfigured("DATABASE_URL must end in the name of a database")
    chosen["OPTIONS"] = {"connect_timeout": 5, **chosen.get("OPTIONS", {})}
    return chosen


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
