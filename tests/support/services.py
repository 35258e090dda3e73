"""Throw-away PostgreSQL, PgBouncer, MariaDB and Redis servers on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path

import psycopg2
import pymysql
import redis


class NotInstalled(Exception):
    pass


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def program(name):
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), "/usr/sbin"]
    debian = os.pathsep.join(map(str, folders))
    if found := shutil.which(name) or shutil.which(name, path=debian):
        return found
    raise NotInstalled(f"{name} isn't installed")


def wait_for(check, seconds=90, *, every=0.05, despite=()):
    """Return the first true result of `check`."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(*despite):
            if result := check():
                return result
        time.sleep(every)
    raise TimeoutError(f"Still waiting for {check.__qualname__} after {seconds} s")


class Process:
    """A program with all its children, which can be ended and started again."""

    def __init__(self, command, log, **options):
        self.command, self.log, self.options, self.running = list(map(str, command)), log, options, None

    def start(self):
        with self.log.open("a") as log:
            self.running = subprocess.Popen(
                self.command, stdout=log, stderr=log, start_new_session=True, **self.options
            )

    def stop(self, how=signal.SIGKILL):
        if self.running:
            with suppress(ProcessLookupError):
                os.killpg(self.running.pid, how)
            self.running.wait()
            self.running = None


class Server:
    def __init__(self, parent=None):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="agq-", dir=parent)), free_port()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


class PostgreSQL(Server):
    def __init__(self, *, durable=False, parent=None):
        initdb, postgres = program("initdb"), program("postgres")
        super().__init__(parent)
        owner = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
        if owner:
            shutil.chown(self.folder, **owner)
        data, options = self.folder / "data", {**owner, "cwd": self.folder}
        command = [initdb, "-D", data, "-U", "agq", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run(command, check=True, capture_output=True, **options)
        command = [postgres, "-D", data, "-h", "127.0.0.1", "-p", self.port, "-k", "", *([] if durable else ["-F"])]
        self.process = Process(command, self.folder / "log", **options)
        self.url = f"postgresql://agq@127.0.0.1:{self.port}/postgres"

    def start(self):
        self.process.start()
        wait_for(lambda: psycopg2.connect(self.url), despite=[psycopg2.OperationalError]).close()

    def stop(self):
        self.process.stop(signal.SIGQUIT)  # at once, as in a crash: the next start recovers from its log

    def new_database(self):
        name = f"agq_{uuid.uuid4().hex}"
        with closing(psycopg2.connect(self.url)) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name}")
        return self.url.removesuffix("postgres") + name


class PgBouncer(Server):
    """Pools by transaction, as harshly as it can: whatever a transaction leaves in its session is wiped."""

    def __init__(self, postgresql):
        pgbouncer = program("pgbouncer")
        super().__init__()
        self.postgresql = postgresql
        settings = [
            "[databases]",
            f"* = host=127.0.0.1 port={postgresql.port} user=agq",
            "[pgbouncer]",
            "listen_addr = 127.0.0.1",
            f"listen_port = {self.port}",
            "unix_socket_dir =",
            "auth_type = any",
            "pool_mode = transaction",
            "default_pool_size = 4",
            "server_reset_query_always = 1",
        ]
        (self.folder / "pgbouncer.ini").write_text("\n".join(settings))
        owner = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
        if owner:
            shutil.chown(self.folder, **owner)
        self.process = Process([pgbouncer, "pgbouncer.ini"], self.folder / "log", cwd=self.folder, **owner)

    def start(self):
        self.process.start()
        wait_for(
            lambda: psycopg2.connect(self.pooled(self.postgresql.url)), despite=[psycopg2.OperationalError]
        ).close()

    def stop(self):
        self.process.stop()

    def pooled(self, url):
        return url.replace(f":{self.postgresql.port}/", f":{self.port}/")


class MariaDB(Server):
    def __init__(self):
        install, server = program("mariadb-install-db"), program("mariadbd")
        super().__init__()
        options = ["--no-defaults", f"--datadir={self.folder / 'data'}", "--innodb-log-file-size=4M"]
        if os.geteuid() == 0:
            options.append("--user=root")  # or it refuses to run
        subprocess.run([install, *options, "--auth-root-authentication-method=normal"], check=True, capture_output=True)
        address = ["--bind-address=127.0.0.1", f"--port={self.port}", f"--socket={self.folder / 'socket'}"]
        command = [server, *options, *address, "--character-set-server=utf8mb4"]
        self.process = Process(command, self.folder / "log", cwd=self.folder)

    def start(self):
        self.process.start()
        wait_for(self.connect, despite=[pymysql.OperationalError]).close()

    def stop(self):
        self.process.stop()

    def connect(self):
        return pymysql.connect(host="127.0.0.1", port=self.port, user="root", database="test")


class Redis(Server):
    def __init__(self):
        server = program("redis-server")
        super().__init__()
        command = [server, "--bind", "127.0.0.1", "--port", self.port, "--save", ""]
        self.process = Process(command, self.folder / "log", cwd=self.folder)
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        self.process.start()
        wait_for(redis.Redis.from_url(self.url).ping, despite=[redis.ConnectionError])

    def stop(self):
        self.process.stop()


class TlsRedis(Redis):
    """Also listens with TLS, under a certificate for "localhost" that is its own authority."""

    def __init__(self):
        openssl = program("openssl")
        super().__init__()
        self.tls_port = free_port()
        self.certificate = self.folder / "certificate.pem"
        key = self.folder / "key.pem"
        command = [openssl, "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", self.certificate]
        names = ["-subj", "/CN=Test Redis", "-addext", "subjectAltName=DNS:localhost"]
        subprocess.run([*command, *names], check=True, capture_output=True)
        files = ["--tls-cert-file", str(self.certificate), "--tls-key-file", str(key)]
        self.process.command += ["--tls-port", str(self.tls_port), "--tls-auth-clients", "no", *files]
