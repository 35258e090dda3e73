"""Undo names its step, and brings back the one before it."""

import uuid

import pytest

from oracle_ui.labeling.models import Answer

RULE = "aged over 60 -> osteoarthritis"


def standing(team):
    return [(one["label"], one["share"]) for one in team.admin.ok("get", f"{team.api}answers/")["results"]]


def answer(team, question, label="other", **fields):
    body = {"label": label, "share": "almost_always", **fields}
    return team.admin.ok("post", f"/api/questions/{question['id']}/answer/", body)


def change(team, stored, share, **fields):
    return team.admin.ok("put", f"/api/answers/{stored['id']}/", {"label": stored["label"], "share": share, **fields})


def skip(team, question):
    return team.admin.post(f"/api/questions/{question['id']}/skip/", {"turn": question["turn"]})


def undo(team, step):
    return team.admin.ok("post", step["undo"])


@pytest.mark.parametrize("how", ["changed", "stated again"])
def test_undo_brings_back_the_answer_before_and_says_so(clinic, how):
    first = clinic.state(RULE, "usually")
    labels = clinic.records()
    second = change(clinic, first, "rarely") if how == "changed" else clinic.state(RULE, "rarely")
    assert clinic.records() != labels
    reply = undo(clinic, second)
    assert reply["detail"] == (
        "Undone: Records aged over 60 → rarely osteoarthritis. "
        "Your answer is now: Records aged over 60 → usually osteoarthritis."
    )
    assert standing(clinic) == [("osteoarthritis", "usually")]
    assert clinic.records() == labels
    assert Answer.objects.count() == 3
    audit = clinic.admin.ok("get", f"{clinic.api}audit/")["results"]
    assert [line["action"] for line in audit[:2]] == ["brought back", "undid"]


def test_undo_walks_back_through_every_step_and_each_may_come_twice(clinic):
    steps = [clinic.state(RULE, share) for share in ("usually", "rarely", "about_half")]
    left = [[("osteoarthritis", "rarely")], [("osteoarthritis", "usually")], []]
    for step, expected in zip(reversed(steps), left, strict=True):
        undo(clinic, step)
        rows = Answer.objects.count()
        assert undo(clinic, step)["detail"].startswith("Already undone")
        assert standing(clinic) == expected
        assert Answer.objects.count() == rows


def test_undo_of_an_answer_that_was_changed_since_is_refused(clinic):
    first = clinic.state(RULE, "usually")
    change(clinic, first, "rarely")
    response = clinic.admin.post(first["undo"])
    assert response.status_code == 409
    assert "changed since" in response.json()["detail"]
    assert standing(clinic) == [("osteoarthritis", "rarely")]


def test_undo_brings_back_no_answer_beside_a_newer_one_about_the_same_records(clinic):
    sharpened = change(clinic, clinic.state(RULE, "usually"), "usually", conditions=[{"column": "age", "gt": 70}])
    clinic.state(RULE, "rarely")
    assert clinic.admin.post(sharpened["undo"]).status_code == 409


def test_undo_in_an_older_tab_leaves_the_newer_answer_and_the_open_question(clinic):
    question = clinic.question()
    first = answer(clinic, question)
    undo(clinic, first)
    assert clinic.question()["id"] == question["id"]
    newer = answer(clinic, question, "osteoarthritis")
    following = clinic.question()
    assert undo(clinic, first)["standing"]["id"] == newer["id"]
    assert standing(clinic) == [("osteoarthritis", "almost_always")]
    assert clinic.question() == following


def test_an_answer_that_is_brought_back_is_still_asked_or_volunteered(clinic):
    question = clinic.question()
    for stored, question_id in [(answer(clinic, question), question["id"]), (clinic.state(RULE), None)]:
        restored = undo(clinic, change(clinic, stored, "usually"))["standing"]
        assert Answer.objects.get(id=restored["id"]).question_id == question_id


def test_undo_of_a_records_second_label_shows_the_first_at_once(labeled):
    for label in ("other", "osteoarthritis"):
        stored = labeled.admin.ok("post", f"{labeled.api}answers/", {"row": 3, "label": label})
        labeled.status()
    undo(labeled, stored)
    record = labeled.admin.ok("get", f"{labeled.api}records/3/")
    assert (record["label"], record["source"]) == ("other", "expert")


def test_an_answer_brought_back_after_its_record_was_erased_is_set_aside(labeled):
    for label in ("other", "osteoarthritis"):
        stored = labeled.admin.ok("post", f"{labeled.api}answers/", {"row": 399, "label": label})
    labeled.admin.ok("post", f"{labeled.api}erase/", {"text": "record 399", "expected": 1})
    assert "It doesn't count. Its record was erased." in undo(labeled, stored)["detail"]
    assert labeled.admin.ok("get", f"{labeled.api}records/")["count"] == 399
    assert labeled.status()["labels_current"]


def test_an_answer_that_arrives_again_after_its_undo_stays_undone(clinic):
    question, key = clinic.question(), str(uuid.uuid4())
    undo(clinic, answer(clinic, question, key=key))
    assert "since been changed or taken back" in answer(clinic, question, key=key)["detail"]
    assert standing(clinic) == []


def test_a_change_from_an_older_tab_is_not_called_saved_once_it_was_undone(clinic):
    first = clinic.state(RULE, "usually")
    undo(clinic, change(clinic, first, "rarely"))
    again = clinic.admin.put(f"/api/answers/{first['id']}/", {"label": "osteoarthritis", "share": "rarely"})
    assert again.status_code == 409
    assert "changed or taken back since" in clinic.admin.get(f"/answers/{first['id']}/change/", follow=True).text


def test_undo_of_a_skip_leaves_a_newer_answer(clinic):
    question = clinic.question()
    skipped = skip(clinic, question).json()
    assert undo(clinic, skipped)["detail"].startswith("Undone: your “can't say” on ")
    answer(clinic, question)
    assert clinic.admin.post(skipped["undo"]).status_code == 409
    assert "you have answered that question since" in clinic.admin.submit(f"/questions/{question['id']}/again/").text
    assert standing(clinic) == [("other", "almost_always")]


def test_an_older_skip_and_its_undo_leave_a_newer_turn_alone(clinic):
    question = clinic.question()
    skipped = skip(clinic, question).json()
    undo(clinic, skipped)
    assert skip(clinic, question).status_code == 409
    assert skip(clinic, clinic.question()).status_code == 200
    following = clinic.question()
    assert clinic.admin.post(skipped["undo"]).status_code == 409
    assert "skipped that question again" in clinic.admin.submit(f"/questions/{question['id']}/again/", {"turn": 0}).text
    assert clinic.question() == following
    clinic.admin.submit(f"/questions/{question['id']}/again/", {"turn": 1})
    assert clinic.question()["id"] == question["id"]
