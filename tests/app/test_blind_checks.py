"""A spot check counts only from someone who wasn't shown that record's label."""

import pytest

CHECK = {"kind": "spot_check"}


def counts(team):
    quality = team.worked_out("quality/")
    return quality["checks"], quality["not_blind"]


def answer(person, check):
    return person.ok("post", f"/api/questions/{check['id']}/answer/", {"label": "other"})


LOOKS = {
    "the table": lambda team, check: team.admin.get(f"{team.pages}records/", {"page_size": 1000}),
    "the list of records": lambda team, check: team.records(),
    "the record": lambda team, check: team.admin.get(f"{team.api}records/{check['row']}/"),
    "the reasons": lambda team, check: team.admin.get(f"{team.pages}records/{check['row']}/why/"),
    "an export": lambda team, check: team.export(),
    "a release": lambda team, check: team.admin.get(f"{team.api}releases/{team.release()['id']}/export.csv"),
    "a prediction": lambda team, check: team.admin.post(f"{team.api}predict/", {"records": [check["cells"], {}]}),
}


@pytest.mark.parametrize("look", LOOKS)
def test_an_answer_after_a_look_at_the_label_labels_the_record_but_is_no_check(labeled, look):
    check = labeled.question(**CHECK)
    LOOKS[look](labeled, check)
    stored = answer(labeled.admin, check)
    assert (stored["spot_check"], counts(labeled)) == (False, (0, 1))
    assert "doesn't count as a spot check" in stored["detail"]
    assert labeled.records()[check["row"]]["source"] == "expert"


def test_skipping_looking_and_undoing_makes_no_check(labeled, expert):
    check = labeled.question(expert, **CHECK)
    undo = expert.ok("post", f"/api/questions/{check['id']}/skip/")["undo"]
    assert expert.get(f"{labeled.pages}records/{check['row']}/").status_code == 200
    expert.ok("post", undo)
    answer(expert, check)
    assert counts(labeled) == (0, 1)


def test_looking_at_other_records_or_looking_afterwards_spoils_nothing(labeled):
    check = labeled.question(**CHECK)
    labeled.admin.get(f"{labeled.api}records/{check['row'] - 1}/")
    labeled.admin.ok("post", f"{labeled.api}predict/", {"records": [check["cells"] | {"age": "17"}]})
    stored = answer(labeled.admin, check)
    labeled.status()
    labeled.export()
    labeled.admin.ok("put", f"/api/answers/{stored['id']}/", {"label": "osteoarthritis"})
    assert counts(labeled) == (1, 0)


def test_a_record_that_one_person_has_seen_is_kept_for_another(labeled, expert):
    labeled.records(page_size=150)
    assert all(given["row"] >= 150 for given in labeled.answer(12, **CHECK))
    done, passed_on = counts(labeled)
    assert (done, passed_on > 0) == (12, True)
    assert all(given["row"] < 150 for given in labeled.answer(passed_on, expert, **CHECK))
    assert counts(labeled) == (12 + passed_on, 0)


def test_someone_who_has_exported_everything_is_warned_and_gets_no_checks_mixed_in(labeled):
    labeled.export()
    labeled.admin.ok("patch", labeled.api, {"check_rate": 1})
    assert labeled.question()["label"] is not None
    assert "won't count as" in labeled.admin.post(f"{labeled.pages}spot-check/").text


def test_predicting_stored_records_shows_their_labels_before_any_is_drawn(labeled, analyst):
    table = analyst.ok("get", f"{labeled.api}records/", {"page_size": 400})["results"]
    labeled.admin.ok("post", f"{labeled.api}predict/", {"records": [record["cells"] for record in table]})
    labeled.answer(3, **CHECK)
    assert counts(labeled) == (0, 3)
