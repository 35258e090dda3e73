"""Datasets and their members, inside the test's own process. Jobs run when a test says so."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from oracle_ui.accounts.models import User
from oracle_ui.datasets.models import Dataset
from oracle_ui.jobs import worker
from oracle_ui.jobs.kinds import Queue
from oracle_ui.jobs.models import Job


def run_jobs():
    while Job.objects.due().exists():
        for queue in Queue:
            worker.work(queue)
    assert not Job.objects.exists(), "A job failed; the captured log says where."


class Person(APIClient):
    """Signed in, for pages and for the API."""

    def __init__(self, name, *, admin=False):
        super().__init__()
        self.default_format = "json"
        self.user = User.objects.create(username=name, is_admin=admin)
        self.force_login(self.user, backend="django.contrib.auth.backends.ModelBackend")

    def submit(self, address, data=None):
        """Send a page's form, and follow where it leads."""
        return self.post(address, data or {}, format="multipart", follow=True)

    def ok(self, method, address, data=None):
        response = getattr(self, method)(address, data)
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    def upload(self, content, labels=("yes", "no"), filename="table.csv", columns=(), **fields):
        file = SimpleUploadedFile(filename, content.encode() if isinstance(content, str) else content)
        data = {"file": file, "labels": list(labels), "columns": json.dumps(list(columns)), **fields}
        response = self.post("/api/datasets/", data, format="multipart")
        assert response.status_code == 202, response.content
        run_jobs()
        return Team(Dataset.objects.get(id=response.json()["id"]), self)


class Team:
    """`api` and `pages` are the dataset's addresses."""

    def __init__(self, dataset, admin):
        self.dataset, self.admin = dataset, admin
        self.api, self.pages = f"/api/datasets/{dataset.id}/", f"/datasets/{dataset.id}/"

    def add(self, name, role):
        person = Person(name)
        self.dataset.members.create(user=person.user, role=role)
        return person

    def status(self):
        run_jobs()
        return self.admin.ok("get", self.api)

    def records(self, **query):
        run_jobs()
        return self.admin.ok("get", f"{self.api}records/", {"page_size": 1000, **query})["results"]

    def labels(self):
        return [record["label"] for record in self.records()]

    def export(self, extension="csv", **query):
        response = self.admin.get(f"{self.api}export.{extension}", query)
        assert response.status_code == 200, response.content
        return response.getvalue()

    def question(self, person=None, **body):
        for _ in range(2):
            response = (person or self.admin).post(f"{self.api}questions/next/", body)
            if response.status_code != 202:
                break
            run_jobs()
        assert response.status_code == 200, response.content
        return response.json()

    def answer(self, count=1, person=None, **body):
        """Have the simulated expert answer, and return the stored answers."""
        person, answers = person or self.admin, []
        for _ in range(count):
            question = self.question(person, **body)
            verdict = self.simulated.verdict(question)
            answers.append(person.ok("post", f"/api/questions/{question['id']}/answer/", verdict))
        run_jobs()
        return answers

    def state(self, text, share="almost_always", person=None, **fields):
        return (person or self.admin).ok("post", f"{self.api}answers/", {"text": text, "share": share, **fields})

    def append(self, content):
        file = SimpleUploadedFile("more.csv", content.encode())
        assert self.admin.post(f"{self.api}records/", {"file": file}, format="multipart").status_code == 202
        return self.status()

    def release(self, name="first"):
        self.worked_out("dashboard/")
        return self.admin.ok("post", f"{self.api}releases/", {"name": name})

    def confirm_preview(self, fields):
        shown = self.admin.get(f"{self.pages}preview/").context["shown"]
        return self.admin.submit(f"{self.pages}preview/", {"shown": shown, **fields})

    def worked_out(self, call):
        """Return what a call says once the job that it starts is done."""
        self.admin.get(self.api + call)
        run_jobs()
        return self.admin.ok("get", self.api + call)
