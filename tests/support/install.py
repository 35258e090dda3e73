"""A whole install, run as an operator would run it, and a client for its API."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import requests

from tests.support.services import Process, free_port, wait_for

PROGRAMS = Path(sys.executable).parent
CHECKOUT = Path(__file__).parents[2]


class Install:
    """`agq serve` and, given a REDIS_URL, a Celery worker for each entry of `queues` and the beat."""

    def __init__(self, home, *, demo=False, programs=PROGRAMS, queues=("questions", "labels,bulk,mining"), **env):
        self.home, self.programs, port = Path(home), programs, free_port()
        self.home.mkdir(parents=True, exist_ok=True)
        self.url, self.log = f"http://127.0.0.1:{port}", self.home.with_suffix(".log")
        ours = ("AGQ_", "DATABASE_URL", "REDIS_URL", "DJANGO_", "PYTHONPATH")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {"AGQ_HOME": str(home), **({"PYTHONPATH": str(CHECKOUT)} if programs == PROGRAMS else {}), **env}
        self.web = self.process("agq", "serve", "--port", port, "--demo" if demo else "--no-demo")
        self.workers = []
        if "REDIS_URL" in env:
            self.workers = [self.worker(names) for names in queues] + [self.celery("beat")]

    def process(self, program, *arguments, **env):
        return Process([self.programs / program, *arguments], self.log, env=self.env | env, cwd=self.home)

    def celery(self, *arguments, **env):
        return self.process("celery", "-A", "agq_site.celery", *arguments, **env)

    def worker(self, queues, **env):
        return self.celery("worker", "-Q", queues, "-c", "1", "-n", f"{queues}{free_port()}", **env)

    def __enter__(self):
        try:
            self.start_web()
            for worker in self.workers:
                worker.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in (self.web, *self.workers):
            process.stop()

    def start_web(self):
        def answers():
            assert self.web.running.poll() is None, self.log.read_text()
            return requests.get(f"{self.url}/ready/", timeout=60).ok

        self.web.start()
        wait_for(answers, despite=[requests.ConnectionError])

    def agq(self, *arguments):
        """Run a command, and return the last line that it printed."""
        command = [self.programs / "agq", *map(str, arguments)]
        done = subprocess.run(command, env=self.env, cwd=self.home, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()[-1]

    def python(self, code):
        """Run code with Django set up, and return what it printed."""
        command = [sys.executable, "-c", f"import django; django.setup()\n{textwrap.dedent(code)}"]
        env = self.env | {"DJANGO_SETTINGS_MODULE": "agq_site.settings"}
        done = subprocess.run(command, env=env, cwd=self.home, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def admin(self, name="admin"):
        link = self.agq("user", "add", name, "--admin")
        api = Api(self.url, self.agq("token", name))
        api.password_link = link
        return api

    def invite(self, admin, dataset_id, name, role="expert", password="a long test password"):
        """Join by an invitation link and make a token, all through the pages."""
        link = admin.ok("POST", f"datasets/{dataset_id}/invitations/", json={"role": role})["url"]
        with requests.Session() as session:
            submit(session, link, username=name, password1=password, password2=password)
            page = submit(session, f"{self.url}/account/", name="tests")
        return Api(self.url, re.search(r'id="secret"[^>]*value="(\w+)"', page.text)[1])


def submit(session, address, **fields):
    session.get(address)
    response = session.post(address, {"csrfmiddlewaretoken": session.cookies["csrftoken"], **fields})
    response.raise_for_status()
    return response


class Api(requests.Session):
    """Takes addresses below /api/."""

    def __init__(self, url, token):
        super().__init__()
        self.url, self.token, self.trust_env = url, token, False
        self.headers["Authorization"] = f"Token {token}"

    def request(self, method, url, **options):
        return super().request(method, url if "://" in url else f"{self.url}/api/{url}", **{"timeout": 120} | options)

    def ok(self, method, url, **options):
        response = self.request(method, url, **options)
        assert response.ok, (response.status_code, response.text[:500])
        return response.json() if response.content else None

    def upload(self, content, labels, name="table", **fields):
        data = {"name": name, "labels": labels, **fields}
        return self.ok("POST", "datasets/", data=data, files={"file": ("table.csv", content)})["id"]

    def settled(self, dataset_id, seconds=120, every=0.05):
        """Return a dataset once it is imported and its labels reflect every answer."""

        def dataset_if_settled():
            dataset = self.ok("GET", f"datasets/{dataset_id}/")
            assert dataset["status"] != "failed", dataset["error"]
            return dataset["labels_current"] and not dataset["appending"] and dataset

        return wait_for(dataset_if_settled, seconds, every=every)

    def answers(self, dataset_id):
        found, address = [], f"datasets/{dataset_id}/answers/"
        while address:
            page = self.ok("GET", address)
            found, address = found + page["results"], page["next"]
        return found

    def next_question(self, dataset_id, **body):
        def reply_if_ready():
            response = self.post(f"datasets/{dataset_id}/questions/next/", json=body)
            assert response.ok, (response.status_code, response.text[:500])
            return response.status_code != 202 and [response.json() if response.content else None]

        return wait_for(reply_if_ready, every=0.01)[0]

    def answer(self, dataset_id, expert, count=1, **body):
        """Answer questions as a simulated expert would, and return the stored answers."""
        questions = (self.next_question(dataset_id, **body) for _ in range(count))
        return [self.ok("POST", f"questions/{one['id']}/answer/", json=expert.verdict(one)) for one in questions]
