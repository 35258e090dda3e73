import json

import pytest

from oracle_ui.groups import computing
from oracle_ui.groups.job_kinds import REGROUP
from oracle_ui.jobs.models import Job, State


def test_groups_are_found_by_a_job_and_described(ward):
    assert ward.analyst.ok("get", f"{ward.api}groups/")["status"] == "working"
    assert "Finding the groups" in ward.analyst.get(f"{ward.pages}groups/").text
    found = ward.settled()
    assert (found["status"], found["suggested_count"], len(found["points"])) == ("ready", 3, 120)
    assert [(one["size"], one["precision"], one["coverage"]) for one in found["groups"]] == [
        (size, 1, 1) for size in (60, 40, 20)
    ]
    page = ward.expert.get(f"{ward.pages}groups/").text
    assert "3 groups in 120 records" in page
    assert "&lt;b&gt;knee" in page
    assert "data-refresh" not in page


def test_analysts_browse_and_export_by_group(ward):
    ward.settled()
    assert ward.rows("group:3") == list(range(100, 120))
    assert len(ward.team.export(subset="group:2").splitlines()) == 41
    assert ward.admin.get(f"{ward.api}records/", {"subset": "group:9"}).status_code == 400


def test_the_number_of_groups_can_be_chosen_and_given_back(ward):
    ward.analyst.ok("put", f"{ward.api}groups/", {"count": 2})
    assert len(ward.settled()["groups"]) == 2
    ward.analyst.submit(f"{ward.pages}groups/count/", {"count": ""})
    assert len(ward.settled()["groups"]) == 3
    assert ward.analyst.put(f"{ward.api}groups/", {"count": 21}).status_code == 400


def test_naming_groups_gives_a_dataset_its_labels_and_labels_every_record(ward):
    ward.settled()
    names = ["young", "inflamed", "old"]
    for number, name in enumerate(names, 1):
        ward.name(number, name)
    assert ward.team.labels() == [names[kind - 1] for kind in ward.truth]
    assert [group["label"] for group in ward.settled()["groups"]] == names
    assert "Labels now" in ward.analyst.get(f"{ward.pages}groups/").text


def test_a_name_follows_the_history_and_a_new_one_replaces_it(ward):
    ward.settled()
    ward.name(2, "inflamed")
    ward.name(1, "yuong")
    answer = ward.name(1, "young")
    assert [one["label"] for one in ward.expert.ok("get", f"{ward.api}answers/")["results"]] == ["young", "inflamed"]
    changed = ward.expert.ok("put", f"/api/answers/{answer['id']}/", {"label": "inflamed", "share": "usually"})
    assert ward.settled()["groups"][0]["label"] == "inflamed"
    ward.expert.ok("delete", f"/api/answers/{changed['id']}/")
    assert ward.settled()["groups"][0]["label"] is None


def test_a_name_goes_to_the_records_that_were_shown_even_if_the_groups_have_shifted(ward):
    seen = ward.settled()["groups"][2]
    ward.admin.ok("put", f"{ward.api}groups/", {"count": 2})
    ward.settled()
    form = {"label": "old", "share": "usually", "conditions": json.dumps(seen["conditions"]), "typical": 110}
    assert "once a second name" in ward.expert.submit(f"{ward.pages}groups/3/name/", form).text
    assert ward.expert.ok("get", f"{ward.api}answers/")["results"][0]["conditions"] == seen["conditions"]


def test_renaming_replaces_a_name_whose_rule_has_since_moved(ward):
    ward.settled()
    ward.name(1, "young", conditions=[{"column": "age", "lte": 33}])
    other = ward.name(2, "inflamed")
    renamed = ward.name(1, "mild")
    standing = ward.team.dataset.answers.standing().values_list("id", flat=True)
    assert set(standing) == {other["id"], renamed["id"]}


def test_naming_one_group_leaves_the_others_their_colours(ward):
    def colours():
        return [cluster.colour for cluster, *_ in ward.expert.get(f"{ward.pages}groups/").context["cards"]]

    ward.settled()
    before = colours()
    ward.name(1, "young")
    assert colours() == before
    ward.name(3, "old")
    assert len(set(colours())) == 3


def test_a_refused_name_leaves_no_label_behind(ward):
    ward.settled()
    body = {"label": "none", "share": "usually", "conditions": [{"column": "age", "gte": 500}]}
    assert ward.expert.post(f"{ward.api}groups/1/name/", body).status_code == 400
    assert not ward.team.dataset.labels.exists()


def test_a_column_made_private_leaves_the_groups_at_once(ward):
    ward.use(age="ignored", crp="ignored")
    assert "site" in ward.settled(person=ward.expert)["groups"][0]["text"]
    ward.use(age="used", site="private")
    hidden = ward.expert.ok("get", f"{ward.api}groups/")
    assert (hidden["groups"], hidden["points"]) == ([], [])
    assert "site" not in json.dumps([ward.settled(person=ward.expert), ward.pair()])


def test_erased_records_leave_groups_pairs_and_marks(ward):
    ward.say([5, 70], False)
    ward.say([6, 71], False)
    ward.admin.ok("post", f"{ward.api}like/", {"row": 70, "interesting": True})
    ward.settled()
    ward.erase(70)
    assert 70 not in [row for row, *_ in ward.settled()["points"]]
    assert ward.rows("group:2") == [row for row in range(60, 100) if row != 70]
    assert [one["rows"] for one in ward.admin.ok("get", f"{ward.api}pair-answers/")["results"]] == [[6, 71]]
    assert ward.settled("like")["marks"] == []


def test_columns_that_tell_nothing_apart_give_a_reason(admin):
    team = admin.upload("a,b\n1,x\n1,x\n1,x\n")
    admin.get(f"{team.api}groups/")
    admin.post(f"{team.api}pairs/next/")
    team.status()
    assert "No column in use" in admin.get(f"{team.pages}groups/").text
    assert admin.ok("get", f"{team.api}groups/")["status"] == "failed"
    assert admin.post(f"{team.api}pairs/next/").status_code == 204


def test_a_failed_job_is_shown_and_can_be_tried_again(ward):
    ward.admin.ok("get", f"{ward.api}groups/")
    Job.objects.of(REGROUP, ward.team.dataset.id).update(state=State.FAILED, error="It broke.")
    assert "It broke." in ward.expert.get(f"{ward.pages}groups/").text
    ward.expert.submit(f"{ward.pages}groups/")
    assert ward.settled()["status"] == "ready"


def test_a_large_table_is_asked_about_through_a_sample(ward, monkeypatch):
    monkeypatch.setattr(computing, "ASKED_AMONG", 30)
    for row in range(1, 5):
        ward.say([0, row], True)
    ward.compare(6)
    assert [group["size"] for group in ward.settled()["groups"]] == [60, 40, 20]


def test_marks_rank_the_rest_for_their_owner_alone(ward):
    assert "A random few" in ward.analyst.get(f"{ward.pages}like/").text
    ward.analyst.submit(f"{ward.pages}like/", {"row": 110, "interesting": "true"})
    ward.analyst.ok("post", f"{ward.api}like/", {"row": 111, "interesting": False})
    ward.analyst.submit(f"{ward.pages}like/", {"row": 111, "interesting": ""})
    ward.analyst.ok("post", f"{ward.api}like/", {"row": 0, "interesting": False})
    found = ward.settled("like", ward.analyst)
    assert {one["row"] for one in found["results"][:19]} == set(range(100, 120)) - {110}
    assert {110, 111} <= set(ward.rows(found["subset"]))
    assert 0 not in ward.rows(found["subset"])
    assert ward.settled("like")["results"] == []
    ward.analyst.ok("delete", f"{ward.api}like/")
    assert ward.settled("like", ward.analyst)["marks"] == []


@pytest.mark.parametrize(
    ("address", "body"),
    [
        ("like/", {"row": 120, "interesting": True}),
        ("like/", {"row": 10**30, "interesting": True}),
        ("pair-answers/", {"rows": [3, 3], "same": True}),
        ("pair-answers/", {"rows": [3, 120], "same": True}),
        ("pair-answers/", {"rows": [3, 4]}),
        ("pair-answers/", [1]),
        ("groups/99/name/", {"label": "x", "share": "usually"}),
        ("groups/1/name/", {"label": "x\0", "share": "usually"}),
        ("groups/1/name/", {"label": "x", "share": "usually", "conditions": []}),
    ],
)
def test_bad_input_is_refused(ward, address, body):
    ward.settled()
    assert ward.admin.post(ward.api + address, body).status_code == 400


def test_once_questions_are_being_answered_only_an_admin_adds_a_label_by_naming(ward):
    ward.settled()
    ward.name(1, "young")
    ward.name(2, "inflamed")
    ward.admin.ok(
        "post", f"/api/questions/{ward.team.question()['id']}/answer/", {"label": "young", "share": "usually"}
    )
    naming = f"{ward.api}groups/3/name/", {"label": "old", "share": "usually"}
    assert (ward.expert.post(*naming).status_code, ward.admin.post(*naming).status_code) == (400, 201)
