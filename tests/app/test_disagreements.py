"""Two experts say opposite things of their own accord."""

import pytest


def say(team, person, row, label):
    return person.ok("post", f"{team.api}answers/", {"row": row, "label": label})


def disagreements(team):
    found = team.admin.ok("get", f"{team.api}agreement/")["disagreements"]
    return [{pair["first"]["id"], pair["second"]["id"]} for pair in found]


def test_neither_of_two_labels_for_a_record_stands_until_one_is_taken_back(labeled, expert):
    first = say(labeled, labeled.admin, 7, "osteoarthritis")
    labeled.status()
    second = say(labeled, expert, 7, "other")
    assert labeled.admin.ok("get", f"{labeled.api}records/7/")["source"] != "expert"  # even before the job
    assert labeled.records()[7]["source"] == "model"
    assert disagreements(labeled) == [{first["id"], second["id"]}]
    assert "different labels" in labeled.worked_out("records/7/why/")["summary"]
    labeled.admin.ok("delete", f"/api/answers/{second['id']}/")
    assert (labeled.records()[7]["label"], labeled.records()[7]["source"]) == ("osteoarthritis", "expert")
    assert disagreements(labeled) == []


def test_an_expert_who_changes_their_mind_and_two_who_agree_are_in_no_dispute(labeled, expert):
    say(labeled, expert, 7, "osteoarthritis")
    say(labeled, expert, 7, "other")
    say(labeled, labeled.admin, 7, "other")
    assert (labeled.records()[7]["source"], disagreements(labeled)) == ("expert", [])


@pytest.mark.parametrize("words", ["aged over 60", "aged 62 or over"], ids=["the same rule", "nearly the same records"])
def test_opposite_rules_are_a_disagreement_that_neither_wins(clinic, expert, words):
    first = clinic.state("aged over 60 -> osteoarthritis")
    second = clinic.state(f"{words} -> other", person=expert)
    assert disagreements(clinic) == [{first["id"], second["id"]}]
    confidences = [record["confidence"] or 0.5 for record in clinic.records(q="aged over 65")]
    assert sum(confidences) / len(confidences) < 0.75
    assert clinic.admin.ok("get", f"{clinic.api}agreement/")["pairs"] == 0  # kappa takes only blind answers
    clinic.admin.submit(f"{clinic.pages}agreement/", {"confirm": [first["id"], second["id"]]})
    assert disagreements(clinic) == []


def test_opposite_rules_about_different_records_are_no_disagreement(clinic, expert):
    clinic.state("aged over 60 -> osteoarthritis")
    clinic.state("aged over 40 with no knee pain -> other", person=expert)
    assert disagreements(clinic) == []
