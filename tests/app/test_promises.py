"""Whatever people do, in whatever order, labels and history say what the answers said and no more."""

import csv
import io
from dataclasses import dataclass

from django.db import transaction
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from oracle_ui.datasets.models import Dataset
from oracle_ui.labeling.models import Answer
from oracle_ui.records.relabeling import differences_from_rebuild
from tests.support.clinic import knee_clinic
from tests.support.team import Person, run_jobs

RULES = ["aged over 60", "aged under 45", "severe knee pain", "morning stiffness over 30"]
NAMES = ["wear", "injury", "gout", "bursitis", "normal", "sprain"]

people = st.sampled_from(["admin", "expert"])
shares = st.sampled_from(["almost_never", "rarely", "usually", "almost_always"])
picks = st.integers(0, 11)


def pick(options, number):
    options = list(options)
    return options[number % len(options)]


@dataclass(frozen=True)
class Said:
    person: str
    subject: str
    row: int | None
    label: int
    name: str
    share: str
    replaced: "Said | None" = None


class Project(RuleBasedStateMachine):
    """Keeps its own account of what was said, apart from the product's."""

    def __init__(self):
        super().__init__()
        self.atomic = transaction.atomic()
        self.atomic.__enter__()
        admin = Person("admin", admin=True)
        self.team = admin.upload(knee_clinic(60)[0], NAMES[:2])
        self.people = {"admin": admin, "expert": self.team.add("expert", "expert")}
        self.names = {label["id"]: label["name"] for label in self.get("labels/")}
        self.merged = {}  # label id → the one that stands for it
        self.added = set()
        self.rows = set(range(60))
        self.next_row = 60
        self.standing = {}  # by answer id
        self.spent_undos = []
        self.open = {}  # person → their question, and the id of the label that it showed
        self.stored = {}

    def teardown(self):
        transaction.set_rollback(True)
        self.atomic.__exit__(None, None, None)

    def get(self, call):
        return self.team.admin.ok("get", self.team.api + call)

    def post(self, call, body, person="admin"):
        return self.people[person].ok("post", self.team.api + call, body)

    @property
    def current(self):
        return [label for label in self.names if label not in self.merged]

    @property
    def free_names(self):
        return [name for name in NAMES if name not in {self.names[label] for label in self.current}]

    def counts_as(self, label):
        return self.merged.get(label, label)

    def history(self):
        return self.get("answers/")["results"]

    def note(self, person, reply, label, share, replaced_id=None):
        replaced = self.standing.pop(replaced_id, None)
        self.standing[reply["id"]] = Said(
            person, reply["text"], reply["row"], label, self.names[label], share, replaced
        )

    def volunteer(self, person, body, label, share):
        reply = self.post("answers/", {**body, "label": self.names[label], "share": share}, person)
        replaceable = [
            answer_id
            for answer_id, said in self.standing.items()
            if (said.person, said.subject) == (person, reply["text"])
            and (said.row is not None or said.label == label or len(self.current) == 2)
        ]
        self.note(person, reply, label, share, max(replaceable, default=None))

    @rule(person=people, words=st.sampled_from(RULES), label=picks, share=shares)
    def state_a_rule(self, person, words, label, share):
        self.volunteer(person, {"text": words}, pick(self.current, label), share)

    @rule(person=people, row=st.integers(0, 1), label=picks)
    def label_a_record(self, person, row, label):
        self.volunteer(person, {"row": sorted(self.rows)[row]}, pick(self.current, label), "almost_always")

    @rule(person=people, share=shares)
    def answer_the_open_question_and_open_the_next(self, person, share):
        """Anything may happen between the two."""
        if person in self.open:
            question, label = self.open.pop(person)
            if question["row"] is None or question["row"] in self.rows:
                share = share if question["row"] is None else "almost_always"
                verdict = {"label": question["label"], "share": share}
                reply = self.people[person].post(f"/api/questions/{question['id']}/answer/", verdict)
                assert reply.status_code in (201, 409), reply.content
                if reply.status_code == 201:
                    self.note(person, reply.json(), label, share)
        question = self.team.question(self.people[person])
        label = next(label for label in self.current if self.names[label] == question["label"])
        self.open[person] = question, label

    @precondition(lambda self: self.standing)
    @rule(which=picks, label=picks, share=shares)
    def change(self, which, label, share):
        answer_id, said = pick(self.standing.items(), which)
        share = share if said.row is None else "almost_always"
        label = pick(self.current, label)
        verdict = {"label_id": label, "share": share}
        self.note(
            said.person,
            self.people[said.person].ok("put", f"/api/answers/{answer_id}/", verdict),
            label,
            share,
            answer_id,
        )

    @precondition(lambda self: self.standing)
    @rule(which=picks)
    def undo(self, which):
        answer_id, said = pick(self.standing.items(), which)
        address = f"/api/answers/{answer_id}/undo/"
        reply = self.people[said.person].post(address)
        if reply.status_code == 409:  # the earlier answer would stand beside a later one about its records
            assert said.replaced
            return
        del self.standing[answer_id]
        if said.replaced:
            self.standing[reply.json()["standing"]["id"]] = said.replaced
        else:
            self.open.pop(said.person, None)
        self.spent_undos.append((said.person, address))

    @precondition(lambda self: self.spent_undos)
    @rule(which=picks)
    def undo_again_from_an_older_tab(self, which):
        person, address = pick(self.spent_undos, which)
        assert self.people[person].post(address).status_code in (200, 409)

    @rule(person=people, label=picks, share=shares)
    def answering_and_undoing_leaves_every_label_as_it_was(self, person, label, share):
        before = self.team.records()
        body = {"text": "bmi over 27", "label_id": pick(self.current, label), "share": share}
        undo = self.post("answers/", body, person)["undo"]
        run_jobs()
        self.people[person].ok("post", undo)
        assert self.team.records() == before

    @precondition(lambda self: self.free_names)
    @rule(label=picks, name=picks)
    def renaming_changes_only_words(self, label, name):
        label = pick(self.current, label)
        old, new = self.names[label], pick(self.free_names, name)
        expected = [new if given == old else given for given in self.team.labels()]
        self.team.admin.ok("patch", f"{self.team.api}labels/{label}/", {"name": new})
        self.names[label] = new
        assert self.team.labels() == expected

    @precondition(lambda self: self.free_names)
    @rule(name=picks)
    def add_a_label(self, name):
        label = self.post("labels/", {"name": pick(self.free_names, name)})
        self.names[label["id"]] = label["name"]
        if self.standing:
            self.added.add(label["id"])

    @precondition(lambda self: len(self.current) > 2)
    @rule(label=picks, into=picks)
    def merging_sets_aside_what_it_said_it_would(self, label, into):
        label = pick(self.current, label)
        into = pick([other for other in self.current if other != label], into)
        body = {"into": self.names[into]}
        expected = {one["id"] for one in self.history() if one["set_aside"]}
        expected |= {one["id"] for one in self.post(f"labels/{label}/merge/preview/", body)["set_aside"]}
        self.post(f"labels/{label}/merge/", body)
        self.merged = {old: into if new == label else new for old, new in self.merged.items()} | {label: into}
        if label not in self.added:
            self.added.discard(into)
        assert {one["id"] for one in self.history() if one["set_aside"]} == expected

    @rule(count=st.integers(1, 3))
    def appending_changes_no_earlier_label(self, count):
        before = self.team.records()
        self.team.append(knee_clinic(count, seed=self.next_row)[0].decode())
        self.rows |= set(range(self.next_row, self.next_row + count))
        self.next_row += count
        assert self.team.records()[: len(before)] == before

    @rule(row=st.integers(0, 2))
    def erase(self, row):
        row = sorted(self.rows)[row]
        self.post("erase/", {"text": f"record {row}", "expected": 1})
        self.rows.remove(row)

    @invariant()
    def history_is_what_was_said(self):
        fields = ("expert", "answered_as", "share", "label", "counts_as")
        assert {one["id"]: tuple(one[field] for field in fields) for one in self.history()} == {
            key: (said.person, said.name, said.share, self.names[said.label], self.names[self.counts_as(said.label)])
            for key, said in self.standing.items()
        }

    @invariant()
    def no_stored_answer_is_changed_or_lost(self):
        stored = {answer.id: (answer.expert_id, answer.label_id, answer.share) for answer in Answer.objects.all()}
        assert self.stored.items() <= stored.items()
        self.stored = stored

    @invariant()
    def every_interface_gives_the_labels_that_follow_from_the_answers(self):
        status, records = self.team.status(), self.team.records()
        labels = [record["label"] for record in records]
        exported = csv.DictReader(io.StringIO(self.team.export().decode()))
        assert [record["row"] for record in records] == sorted(self.rows)
        assert (status["rows"], status["labels_current"]) == (len(self.rows), True)
        assert status["label_counts"] == {self.names[one]: labels.count(self.names[one]) for one in self.current}
        assert [line["label"] or None for line in exported] == labels
        assert differences_from_rebuild(Dataset.objects.get(id=self.team.dataset.id)) == 0

    @invariant()
    def an_added_label_has_no_record_until_an_answer_speaks_for_it(self):
        counts = self.team.status()["label_counts"]
        spoken_for = {self.counts_as(said.label) for said in self.standing.values() if said.share != "almost_never"}
        if len(self.current) > 2:  # of two, an answer against one speaks for the other
            assert not any(counts[self.names[label]] for label in self.added - spoken_for - self.merged.keys())

    @invariant()
    def a_record_has_the_experts_label_unless_they_disagree(self):
        latest = {(said.row, said.person): self.counts_as(said.label) for _, said in sorted(self.standing.items())}
        disputed = {pair["first"]["row"] for pair in self.get("agreement/")["disagreements"]}
        for record in self.team.records():
            given = {label for (row, _), label in latest.items() if row == record["row"]}
            assert (record["source"] == "expert") == (len(given) == 1)
            assert len(given) != 1 or record["label"] == self.names[given.pop()]
            assert len(given) < 2 or record["row"] in disputed


def test_labels_and_history_keep_their_promises_through_any_sequence_of_changes():
    patient = settings(
        max_examples=8, stateful_step_count=25, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(seed(13)(Project), settings=patient)
