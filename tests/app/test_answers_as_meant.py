"""Labels and standing change while a card is open. The answer keeps its meaning, and the reply tells the truth."""

import html
import json
import re

import pytest

RULE = [{"column": "age", "gt": 60}]


@pytest.fixture
def gout(clinic):
    return clinic.admin.ok("post", f"{clinic.api}labels/", {"name": "gout"})["id"]


def rename_and_reuse_the_name(team, label_id):
    team.admin.ok("patch", f"{team.api}labels/{label_id}/", {"name": "crystals"})
    return team.admin.ok("post", f"{team.api}labels/", {"name": "gout"})["id"]


def merge(team, label_id):
    team.admin.ok("post", f"{team.api}labels/{label_id}/merge/", {"into": "other"})


def answer(person, question, **body):
    return person.post(f"/api/questions/{question['id']}/answer/", {"share": "usually", **body})


def withdraw(team, person):
    team.admin.ok("put", f"{team.api}experts/{person.user.id}/", {"withdrawn": True})


@pytest.mark.parametrize("name", ["Gout", "go\u200but"])
def test_a_name_means_the_label_that_had_it_when_the_question_was_handed_out(clinic, gout, name):
    question = clinic.question()
    rename_and_reuse_the_name(clinic, gout)
    stored = answer(clinic.admin, question, label=name).json()
    assert stored["label"] == "crystals"


def test_a_name_that_was_handed_out_for_two_labels_is_refused_and_an_id_is_not(clinic, gout):
    question = clinic.question()
    new = rename_and_reuse_the_name(clinic, gout)
    assert clinic.question()["id"] == question["id"]
    assert answer(clinic.admin, question, label="gout").status_code == 409
    assert answer(clinic.admin, question, label_id=new).json()["label"] == "gout"


def test_a_name_that_came_after_the_question_is_understood(clinic, gout):
    question = clinic.question()
    rename_and_reuse_the_name(clinic, gout)
    assert answer(clinic.admin, question, label="crystals").json()["label"] == "crystals"


@pytest.mark.parametrize("subject", [{"conditions": RULE}, {"row": 3}])
def test_a_statement_and_its_change_name_their_label_by_id(clinic, gout, subject):
    rename_and_reuse_the_name(clinic, gout)
    verdict = {"label_id": gout, "share": "usually"}
    stated = clinic.admin.ok("post", f"{clinic.api}answers/", subject | verdict)
    changed = clinic.admin.ok("put", f"/api/answers/{stated['id']}/", verdict | {"guess": True})
    assert stated["label"] == changed["label"] == "crystals"


def test_a_label_must_be_given_once_and_be_of_this_dataset(clinic, gout, admin):
    foreign = admin.upload("x\n1\n2\n").dataset.labels.first().id
    question = clinic.question()
    for body in ({}, {"label_id": foreign}, {"label": "other", "label_id": gout}):
        assert answer(admin, question, **body).status_code == 400


def test_an_answer_about_a_label_that_was_merged_meanwhile_is_stored_as_it_was_said(clinic, gout):
    question = clinic.question()
    merge(clinic, gout)
    stored = answer(clinic.admin, question, label="gout", share="almost_never", conditions=RULE).json()
    assert (stored["label"], stored["counts_as"]) == ("gout", "other")
    assert stored["detail"].startswith("Kept, but it doesn't count: Records aged over 60 → almost never gout (since")
    assert "set aside" in clinic.admin.ok("get", f"/api/answers/{stored['id']}/effect/")["text"]


def test_an_answer_about_a_merged_label_is_shown_as_said_and_can_be_changed_under_that_name(clinic, gout):
    stored = clinic.state("aged over 60 -> gout", "usually")
    merge(clinic, gout)
    page = clinic.admin.get(f"/answers/{stored['id']}/change/").text
    assert "You said: usually gout (since merged into other)." in page
    changed = clinic.admin.ok("put", f"/api/answers/{stored['id']}/", {"label": "gout", "share": "almost_always"})
    assert (changed["label"], changed["counts_as"]) == ("gout", "other")


@pytest.mark.parametrize("way", ["question", "page", "undo"])
def test_a_low_share_said_before_its_label_was_widened_is_set_aside_however_late_it_is_stored(clinic, gout, way):
    clinic.state("aged under 40 -> gout")
    verdict = {"label": "other", "share": "almost_never", "conditions": RULE}
    question = clinic.question()
    page = clinic.admin.get(f"{clinic.pages}rule/", {"text": "aged over 60"}).text
    card = json.loads(html.unescape(re.search(r'data-send="(.*?)"', page)[1]))
    clinic.admin.ok("post", f"{clinic.api}answers/", verdict)
    restated = clinic.state("aged over 60 -> other")
    merge(clinic, gout)
    if way == "question":
        stored = answer(clinic.admin, question, **verdict).json()
    elif way == "page":
        stored = clinic.admin.ok("post", card["url"], card["body"] | verdict)
    else:
        stored = clinic.admin.ok("post", restated["undo"])["standing"]
    assert "merged" in stored["set_aside"]


def test_a_withdrawn_expert_is_told_that_nothing_they_send_counts(clinic, expert):
    check = clinic.question(expert, kind="spot_check")
    withdraw(clinic, expert)
    checked = answer(expert, check, label="other").json()
    stated = clinic.state("aged over 60 -> other", person=expert)
    compared = expert.ok("post", f"{clinic.api}pair-answers/", {"rows": [1, 2], "same": True})
    for reply in (checked, stated, compared):
        assert re.fullmatch(r"Kept, but it doesn't count: .* An admin withdrew it\.", reply["detail"])
        assert not reply["counts"]
    clinic.status()
    for reply in (checked, stated):
        assert "set aside" in expert.ok("get", f"/api/answers/{reply['id']}/effect/")["text"]
    page = expert.submit(f"{clinic.pages}same-kind/answers/", {"rows": [3, 4], "same": "true"}).text
    assert "An admin withdrew it." in page
    assert "Saved" not in page


def test_an_answer_about_a_record_that_was_erased_meanwhile_is_not_called_saved(clinic):
    check = clinic.question(kind="spot_check")
    clinic.admin.ok("post", f"{clinic.api}erase/", {"text": f"record {check['row']}", "expected": 1})
    assert answer(clinic.admin, check, label="other").json()["detail"].endswith("Its record was erased.")


def test_of_two_labels_a_second_opinion_also_names_the_first(clinic, expert):
    clinic.admin.ok("patch", clinic.api, {"second_opinion_rate": 0.5})
    for _ in range(2):
        last = clinic.question()
        answer(clinic.admin, last, label="other")
    repeat = clinic.question(expert)
    assert (repeat["conditions"], repeat["label"]) == (last["conditions"], "osteoarthritis")
    answer(expert, repeat, label="osteoarthritis", share="rarely")
    agreement = clinic.admin.ok("get", f"{clinic.api}agreement/")
    assert (agreement["pairs"], agreement["disagreements"]) == (1, [])
