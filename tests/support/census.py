"""A generated census-like table, and two servers that put a table behind a search form on loopback."""

import json
import sqlite3
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import requests

from tests.support.services import Process, free_port, wait_for

INPUTS = {"sex": ["Female", "Male"], "marital status": ["Divorced", "Married", "Never married"]}
OUTPUTS = ["income", "relationship"]


def census(records=6000, seed=0):
    random = np.random.default_rng(seed)
    age = random.integers(17, 80, records)
    male = random.random(records) < 0.6
    status = np.where(random.random(records) < (age - 10) / 70, "Married", "Never married").astype(object)
    status[random.random(records) < 0.12] = "Divorced"
    married = status == "Married"
    hours = np.where(random.random(records) < 0.45, 40, random.normal(36 + 7 * male, 11).clip(1, 99).astype(int))
    single = np.where(random.random(records) < 22 / age, "Own child", "Not in family")
    return pd.DataFrame(
        {
            "age": age,
            "sex": np.where(male, "Male", "Female"),
            "marital status": status,
            "relationship": np.where(married, np.where(male, "Husband", "Wife"), single),
            "workclass": random.choice(np.array(["Private", "Public", None]), records, p=[0.7, 0.2, 0.1]),
            "hours": hours,
            "income": np.where(random.random(records) < 0.05 + 0.35 * married + 0.1 * (hours > 45), ">50K", "<=50K"),
        }
    )


@contextmanager
def datasette(table, folder):
    """Serve a table with Datasette, and yield the lines that declare its address, count, records and paging."""
    path, port = Path(folder) / "census.db", free_port()
    with closing(sqlite3.connect(path)) as connection:
        table.to_sql("people", connection, index=False)
        # Datasette pages a table by key and a view by offset.
        connection.execute("CREATE VIEW search AS SELECT * FROM people")
    command = [sys.executable, "-m", "datasette", "-i", path, "-h", "127.0.0.1", "-p", port]
    server = Process([*command, "--setting", "suggest_facets", "off"], path.with_suffix(".log"))
    url = f"http://127.0.0.1:{port}/census/search.json"
    server.start()
    try:
        wait_for(lambda: requests.get(url, timeout=30).ok, despite=[requests.ConnectionError])
        yield f"""
            url = "{url}"
            parameters = {{ _shape = "objects" }}
            count = "filtered_table_rows_count"
            records = "rows"
            paging = {{ offset = "_next", limit = "_size" }}
        """
    finally:
        server.stop()


class SearchServer(ThreadingHTTPServer):
    """Answers `?column=value&offset=&limit=` from a table. Each function in `faults` takes over one request."""

    def __init__(self, table):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.records = json.loads(table.to_json(orient="records"))
        self.url = f"http://127.0.0.1:{self.server_port}/search"
        self.faults, self.seen, self.top, self.page_size = [], [], None, 10

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def search(self, asked):
        found = self.records
        for name in asked.keys() & found[0].keys():
            found = [record for record in found if str(record[name]) == str(asked[name])]
        if "min_age" in asked or "max_age" in asked:
            found = [
                one for one in found if int(asked.get("min_age", 0)) <= one["age"] <= int(asked.get("max_age", 99))
            ]
        limit = int(asked.get("limit", self.page_size))
        offset = int(asked.get("offset", (int(asked.get("page", 1)) - 1) * limit))
        return {"meta": {"total": len(found)}, "hits": found[: self.top][offset : offset + limit]}

    def declaration(self, name="registry", **changes):
        """Return TOML that declares this server. A change is a key's value in TOML, or None to leave it out."""
        inputs = ", ".join(f'"{field}" = {{ values = {json.dumps(values)} }}' for field, values in INPUTS.items())
        keys = {
            "url": f'"{self.url}"',
            "count": '"meta.total"',
            "records": '"hits"',
            "paging": '{ offset = "offset", limit = "limit" }',
            "limits": "{ requests_per_second = 100000, backoff_seconds = 0.001 }",
            "inputs": f"{{ {inputs} }}",
            "outputs": json.dumps(OUTPUTS),
        }
        return f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in (keys | changes).items() if value)


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.asked, self.at = json.loads(sent) if sent else dict(parse_qsl(urlsplit(self.path).query)), time.time()
        self.server.seen.append({"asked": self.asked, "at": self.at, "headers": self.headers})
        with suppress(ConnectionError):
            if self.server.faults and (fault := self.server.faults.pop(0)):
                return fault(self)
            found = self.server.search(self.asked)
            self.reply(200, json.dumps(found).encode(), {"X-Total-Count": found["meta"]["total"]})
        return None

    do_POST = do_GET

    def reply(self, status, body=b"", headers=()):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def answering(status, body=b"", **headers):
    """Return a fault for `SearchServer.faults`."""
    return lambda handler: handler.reply(
        status, body, {name.replace("_", "-"): value for name, value in headers.items()}
    )
