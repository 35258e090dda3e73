"""A group's name says no more than the answer that it is."""


def labels(ward):
    return [label["name"] for label in ward.admin.ok("get", f"{ward.api}labels/")]


def test_a_mistyped_name_is_no_label_once_it_is_corrected(ward):
    ward.settled()
    ward.name(1, "yuong")
    ward.name(2, "inflamed")
    ward.name(1, "young")
    assert labels(ward) == ["inflamed", "young"]
    assert {"inflamed", "young"} <= set(ward.team.labels())


def test_a_mistyped_name_also_goes_if_it_was_taken_back_first(ward):
    ward.settled()
    ward.expert.ok("delete", f"/api/answers/{ward.name(1, 'yuong')['id']}/")
    ward.name(2, "inflamed")
    ward.name(1, "young")
    assert labels(ward) == ["inflamed", "young"]


def test_a_large_group_without_a_name_takes_no_others(ward):
    ward.settled()
    ward.name(2, "inflamed")
    ward.name(3, "old")
    assert set(ward.team.labels()[:60]) == {None}


def test_a_name_such_as_normal_takes_no_other_group_and_nor_does_its_correction(ward):
    ward.settled()
    ward.name(3, "old")
    for name in ("normal", "inflamed"):
        ward.name(2, name)
        assert ward.team.labels().count(name) == 40


def test_renaming_keeps_a_label_that_an_admin_added_or_another_answer_names(ward):
    ward.settled()
    ward.admin.ok("post", f"{ward.api}labels/", {"name": "young"})
    ward.name(1, "young")
    ward.name(2, "older")
    ward.name(3, "older")
    ward.name(1, "mild")
    ward.name(3, "oldest")
    assert labels(ward) == ["young", "older", "mild", "oldest"]
    assert "young" not in ward.team.labels()


def test_a_name_that_is_taken_back_labels_no_record(ward):
    ward.settled()
    ward.name(1, "young")
    ward.expert.ok("delete", f"/api/answers/{ward.name(2, 'tpyo')['id']}/")
    assert set(ward.team.labels()) == {"young", None}


def test_two_experts_names_for_one_group_are_a_disagreement(ward):
    ward.settled()
    ward.name(2, "inflamed")
    ward.name(1, "young")
    ward.admin.ok("post", f"{ward.api}groups/1/name/", {"label": "hip", "share": "almost_always"})
    assert ward.settled()["groups"][0]["label"] is None
    assert set(ward.team.labels()[:60]) == {None}
    assert "names for this group disagree" in ward.admin.get(f"{ward.pages}groups/").text
    assert len(ward.admin.ok("get", f"{ward.api}agreement/")["disagreements"]) == 1
    assert ward.settled(person=ward.expert)["groups"][0]["label"] == "young"  # an expert sees only their own


def test_a_name_does_not_pass_to_a_wider_group_after_regrouping(ward):
    ward.settled()
    names = ["young", "inflamed", "old"]
    for number, name in enumerate(names, 1):
        ward.name(number, name)
    ward.admin.ok("put", f"{ward.api}groups/", {"count": 2})
    sizes = dict(zip(names, (60, 40, 20), strict=True))
    kept, joined = sorted(ward.settled()["groups"], key=lambda group: group["label"] is None)
    assert (kept["size"], joined["label"]) == (sizes[kept["label"]], None)
    assert ward.admin.get(f"{ward.pages}groups/").text.count("Said of an earlier group") == 2
    ward.name(joined["number"], "mixed")
    assert ward.team.dataset.answers.standing().count() == 4
