import numpy as np
from django.utils import timezone

from oracle_ui.groups.display import side_by_side


def test_a_pair_stays_its_experts_and_others_get_another(ward):
    assert ward.expert.post(f"{ward.api}pairs/next/").status_code == 202
    mine, theirs = ward.pair(), ward.pair(ward.admin)
    assert ward.pair() == mine
    assert mine["rows"][0] != theirs["rows"][0]
    assert [line["column"] for line in mine["cells"]] == ["age", "crp", "site"]


def test_a_lapsed_lease_frees_the_pair_and_it_can_still_be_answered(ward):
    mine = ward.pair()
    ward.team.dataset.pair_questions.update(leased_until=timezone.now())
    assert ward.pair(ward.admin)["rows"] == mine["rows"]
    assert ward.expert.post(f"/api/pairs/{mine['id']}/answer/", {"same": False}).status_code == 201


def test_the_same_answer_again_stores_nothing_and_another_is_refused(ward):
    address = f"/api/pairs/{ward.pair()['id']}/"
    assert ward.expert.post(f"{address}answer/", {}, format="multipart").status_code == 400
    codes = [ward.expert.post(f"{address}answer/", {"same": same}).status_code for same in (True, True, False)]
    assert codes == [201, 200, 409]
    assert ward.expert.post(f"{address}skip/").status_code == 409
    assert ward.team.dataset.pair_answers.count() == 1


def test_undo_takes_the_answer_back_and_asks_again(ward):
    question = ward.compare(1)
    ward.pair()
    ward.expert.ok("post", f"/api/pairs/{question['id']}/undo/")
    assert ward.pair() == question | {"turn": 1}
    assert ward.expert.ok("get", f"{ward.api}pair-answers/")["results"] == []


def test_a_skipped_pair_is_not_asked_again_unless_the_expert_wants_it(ward):
    question = ward.pair()
    ward.expert.ok("post", f"/api/pairs/{question['id']}/skip/")
    assert not set(ward.pair()["rows"]) & set(question["rows"])
    assert "Ask me again" in ward.expert.get(f"{ward.pages}history/").text
    ward.expert.submit(f"/pairs/{question['id']}/again/")
    assert ward.pair() == question | {"turn": 1}


def test_answers_redraw_the_groups_until_their_expert_is_withdrawn(ward):
    ward.admin.ok("put", f"{ward.api}groups/", {"count": 2})
    before = ward.settled()["groups"]
    assert [group["size"] for group in before] == [60, 60]
    ward.compare(8, truth=ward.truth == 3)
    assert sorted(group["size"] for group in ward.settled()["groups"]) == [20, 100]
    ward.admin.ok("put", f"{ward.api}experts/{ward.expert.user.id}/", {"withdrawn": True})
    assert ward.settled()["groups"] == before


def test_contradictions_are_shown_to_those_concerned_until_one_answer_changes(ward):
    bystander = ward.team.add("bystander", "expert")
    chain = [ward.say([0, 1], True), ward.say([1, 2], True, ward.admin), ward.say([0, 2], False)]
    [found] = ward.settled(person=ward.expert)["contradictions"]
    assert found["left_out"]["id"] == chain[2]["id"]
    assert [one["expert"] for one in found["against"]] == ["expert", "another expert"]
    assert "contradict each other" in ward.analyst.get(f"{ward.pages}groups/").text
    assert ward.settled(person=bystander)["contradictions"] == []
    ward.expert.submit(f"{ward.pages}same-kind/answers/", {"rows": [2, 0], "same": "true"})
    assert ward.settled()["contradictions"] == []


def test_a_second_opinion_is_asked_blind_and_a_disagreement_shown(ward):
    ward.admin.ok("patch", ward.api, {"second_opinion_rate": 0.5})
    last, other = ward.compare(2), ward.team.add("other", "expert")
    repeat = ward.pair(other)
    assert repeat["rows"] == last["rows"]
    assert other.ok("get", f"{ward.api}pair-answers/")["results"] == []
    other.ok("post", f"/api/pairs/{repeat['id']}/answer/", {"same": len(set(ward.truth[last["rows"]])) > 1})
    assert ward.settled()["contradictions"][0]["left_out"]["expert"] == "other"


def test_pairs_run_out_on_a_small_table(ward):
    small = ward.admin.upload("x\n1\n2\n9\n")
    ward.api = small.api
    ward.admin.ok("put", f"{small.api}groups/", {"count": 2})
    ward.compare(2, ward.admin, np.array([0, 0, 1]))
    assert ward.pair(ward.admin) is None
    assert "No pair is left" in ward.admin.post(f"{small.pages}same-kind/").text


def test_differences_are_between_values_and_not_spellings(admin):
    team = admin.upload("dose,smoker,crp,age\n7,Yes,,30\n7.0,yes,?,41\n8,no,3,50\n")
    assert [line.differs for line in side_by_side(team.dataset, [0, 1])] == [False, False, False, True]


def test_numbers_that_are_close_do_not_stand_out(admin):
    team = admin.upload("x\n" + "\n".join(map(str, range(100))))
    assert [side_by_side(team.dataset, [50, row])[0].stands_out for row in (51, 75, 85)] == [False, False, True]


def said(ward):
    return [answer["same"] for answer in ward.expert.ok("get", f"{ward.api}pair-answers/")["results"]]


def test_undo_of_a_changed_pair_brings_back_the_answer_before_however_often_it_is_sent(ward):
    address = f"{ward.api}pair-answers/"
    first, second = (ward.expert.ok("post", address, {"rows": [1, 2], "same": same}) for same in (True, False))
    assert ward.expert.post(first["undo"]).status_code == 409
    assert ward.expert.ok("post", second["undo"])["detail"] == (
        "Undone: Records 1 and 2 are different kinds. Your answer is now: Records 1 and 2 are the same kind."
    )
    assert ward.expert.ok("post", second["undo"])["detail"].startswith("Already undone")
    assert said(ward) == [True]
    ward.expert.ok("post", first["undo"])
    assert said(ward) == []


def test_steps_from_an_older_tab_leave_a_pairs_newer_answer(ward):
    question = ward.pair()
    address, sent = f"/api/pairs/{question['id']}/", {"same": True, "key": "1" * 32}
    skipped = ward.expert.ok("post", f"{address}skip/", {"turn": 0})
    ward.expert.ok("post", skipped["undo"])
    assert ward.expert.post(f"{address}skip/", {"turn": 0}).status_code == 409
    first = ward.expert.ok("post", f"{address}answer/", sent)
    ward.expert.ok("post", first["undo"])
    assert "since been changed or taken back" in ward.expert.ok("post", f"{address}answer/", sent)["detail"]
    assert ward.pair()["id"] == question["id"]
    ward.expert.ok("post", f"{address}answer/", {"same": False})
    following = ward.pair()
    assert ward.expert.ok("post", first["undo"])["standing"]["same"] is False
    assert ward.expert.post(skipped["undo"]).status_code == 409
    assert "answered that question since" in ward.expert.submit(f"/pairs/{question['id']}/again/").text
    assert (said(ward), ward.pair()) == ([False], following)


def test_erasing_reaches_a_pair_that_was_changed_and_brought_back(ward):
    ward.say([1, 2], True)
    changed = ward.expert.ok("post", f"{ward.api}pair-answers/", {"rows": [2, 1], "same": False})
    ward.expert.ok("post", changed["undo"])
    ward.erase(1)
    assert not ward.team.dataset.pair_answers.exists()


def test_undo_of_a_groups_second_name_shows_the_first_again(ward):
    ward.settled()
    ward.name(2, "other")
    first = ward.name(1, "young")
    changed = ward.expert.ok("put", f"/api/answers/{first['id']}/", {"label": "other", "share": "usually"})
    ward.expert.ok("post", changed["undo"])
    assert ward.settled()["groups"][0]["label"] == "young"
