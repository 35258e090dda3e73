"""Naming, adding and merging labels, and how far each is given."""

from importlib import import_module

import pytest
from django.apps import apps

from oracle_ui.datasets.models import Origin
from tests.support.clinic import knee_clinic
from tests.support.team import run_jobs

RA = "rheumatoid arthritis"


def add(team, name):
    return team.admin.ok("post", f"{team.api}labels/", {"name": name})["id"]


def id_of(team, name):
    return team.dataset.labels.current().get(name=name).id


def history(team):
    return team.admin.ok("get", f"{team.api}answers/")["results"]


def test_rules_for_a_rare_label_give_it_to_about_their_records(admin):
    team = admin.upload(knee_clinic(3000)[0], [RA, "other"])
    rules = ["crp over 30 and morning stiffness over 55", "morning stiffness over 65", "crp over 25 and aged under 45"]
    for rule in rules:
        team.state(f"{rule} -> {RA}", "usually")
    covered = {record["row"] for rule in rules for record in team.records(q=rule)}
    assert team.status()["label_counts"][RA] == pytest.approx(len(covered), rel=0.15)
    question = team.question()
    asked_about = {record["row"] for record in team.records(q=question["text"].split(" → ")[0])}
    assert question["row"] is None
    assert len(asked_about & covered) < 0.2 * len(asked_about)


@pytest.mark.parametrize("has_catch_all", [True, False])
def test_an_added_label_gets_no_record_until_an_answer_speaks_for_it(clinic, has_catch_all):
    clinic.answer(10)
    clinic.admin.ok("patch", f"{clinic.api}labels/{id_of(clinic, 'other')}/", {"is_catch_all": has_catch_all})
    before = clinic.labels()
    add(clinic, "gout")
    assert clinic.status()["label_counts"]["gout"] == 0
    assert sum(old != new for old, new in zip(before, clinic.labels(), strict=True)) <= 12
    stated = clinic.state("crp over 20 -> gout")
    assert clinic.status()["label_counts"]["gout"] <= 2 * stated["matches"]


@pytest.mark.parametrize("name", ["other", "no arthritis"])
def test_an_added_label_does_not_take_the_rest_because_of_its_name(admin, name):
    team = admin.upload(knee_clinic()[0], [RA, "gout", "osteoarthritis"])
    team.state(f"morning stiffness over 50 -> {RA}", "usually")
    add(team, name)
    assert team.status()["label_counts"][name] == 0


def test_a_record_that_no_answer_gives_a_label_is_undetermined_and_says_why(admin):
    team = admin.upload(knee_clinic()[0], [RA, "gout", "osteoarthritis"])
    stated = team.state(f"morning stiffness over 50 -> {RA}", "usually")
    assert team.status()["label_counts"] == {
        RA: pytest.approx(stated["matches"], abs=4),
        "gout": 0,
        "osteoarthritis": 0,
    }
    record = team.records(undetermined=True)[0]
    assert "No answer gives it a label yet" in team.worked_out(f"records/{record['row']}/why/")["summary"]
    assert admin.ok("post", f"{team.api}predict/", {"records": [record["cells"]]})[0]["label"] is None


def test_after_a_merge_answers_read_as_they_were_given(labeled):
    gout = add(labeled, "gout")
    labeled.state("aged under 30 -> gout", "almost_never")
    labeled.state("crp over 20 -> gout", "usually")
    labeled.admin.ok("post", f"{labeled.api}labels/{gout}/merge/", {"into": "other"})
    assert [(one["label"], one["counts_as"]) for one in history(labeled)[:2]] == [("gout", "other")] * 2
    assert "Usually gout (since merged into other)" in labeled.admin.get(f"{labeled.api}rulebook.txt").text
    for page in ("history/", "audit/"):
        assert labeled.admin.get(labeled.pages + page).text.count("(since merged into other)") == 2


def test_a_merge_says_beforehand_which_answers_it_sets_aside(labeled):
    gout = add(labeled, "gout")
    labeled.state("crp over 20 -> gout", "usually")
    labeled.state("aged under 30 -> gout", "almost_never")
    labeled.state("aged over 75 with severe knee pain -> other", "almost_never")
    labeled.state("aged under 25 -> osteoarthritis", "almost_never")
    preview = labeled.admin.ok("post", f"{labeled.api}labels/{gout}/merge/preview/", {"into": "other"})
    address, choice = f"{labeled.pages}labels/{gout}/merge/", {"into": id_of(labeled, "other")}
    assert "sets aside 2 of 7 answers" in labeled.admin.get(address, choice).text
    assert not any(one["set_aside"] for one in history(labeled))
    assert "now part of" in labeled.admin.submit(address, choice).text
    assert {one["id"] for one in history(labeled) if one["set_aside"]} == {one["id"] for one in preview["set_aside"]}
    assert "already part of" in labeled.admin.submit(address, choice).text


def test_merging_the_label_that_holds_the_rest_widens_the_other_though_no_answer_names_it(clinic):
    clinic.state("aged under 50 -> osteoarthritis", "almost_never")
    add(clinic, "gout")
    run_jobs()
    clinic.admin.ok("post", f"{clinic.api}labels/{id_of(clinic, 'other')}/merge/", {"into": "osteoarthritis"})
    assert history(clinic)[0]["set_aside"]


def test_merging_away_an_unused_label_keeps_the_others_known_rate(labeled):
    labeled.admin.ok("patch", f"{labeled.api}decisions/", {"labels": [{"name": "other", "known_rate": 0.7}]})
    labeled.admin.ok("post", f"{labeled.api}labels/{add(labeled, 'ohter')}/merge/", {"into": "other"})
    assert labeled.admin.ok("get", f"{labeled.api}labels/")[1]["known_rate"] == 0.7


def test_a_label_counts_as_added_late_only_once_there_are_answers(clinic):
    add(clinic, "gout")
    clinic.state("aged under 50 -> other")
    add(clinic, RA)
    origins = clinic.dataset.labels.values_list("origin", flat=True)
    assert list(origins.all()) == [Origin.FIRST] * 3 + [Origin.ADDED]

    clinic.dataset.labels.update(origin=Origin.FIRST)  # as format 1 stored them
    import_module("oracle_ui.datasets.migrations.0003_label_origin").mark_added_labels(apps, None)
    assert list(origins.all()) == [Origin.FIRST] * 3 + [Origin.ADDED]


@pytest.mark.parametrize(
    "name",
    [
        "\u200b",
        "\u3164",
        "\u2800 \ufe0f",
        "OTHER",
        "oth\u200ber",
        "\u043ether",
        "ｏｔｈｅｒ",
        "oth\u00ader",
        "other\u200d",
    ],
    ids=ascii,
)
def test_a_name_that_shows_nothing_or_looks_like_another_is_refused_wherever_it_is_given(clinic, name):
    assert clinic.admin.post(f"{clinic.api}labels/", {"name": name}).status_code == 400
    address = f"{clinic.api}labels/{id_of(clinic, 'osteoarthritis')}/"
    assert clinic.admin.patch(address, {"name": name}).status_code == 400
    with pytest.raises(AssertionError, match="label"):
        clinic.admin.upload("a\n1\n2\n", ["other", name])


def test_names_that_only_resemble_each_other_are_kept_as_they_read(clinic):
    names = ["type 1", "type I", "resume", "résumé", "نمی\u200cدانم", "подагра"]
    for name in [*names, " soft\u00a0 \u202etissue\n"]:
        add(clinic, name)
    assert [label["name"] for label in clinic.admin.ok("get", f"{clinic.api}labels/")][2:] == [*names, "soft tissue"]


def test_the_label_for_everything_else_outlasts_a_rename_and_can_be_chosen(admin):
    team = admin.upload(knee_clinic()[0], [RA, "gout", "other"])
    team.state(f"morning stiffness over 50 -> {RA}")
    rest = team.status()["label_counts"]["other"]
    admin.ok("patch", f"{team.api}labels/{id_of(team, 'other')}/", {"name": "Sonstige"})
    assert team.status()["label_counts"]["Sonstige"] == rest > 300
    admin.submit(f"{team.pages}labels/{id_of(team, 'gout')}/", {"name": "gout", "is_catch_all": "true"})
    assert team.status()["label_counts"] == {RA: 400 - rest, "gout": rest, "Sonstige": 0}
    admin.submit(f"{team.pages}labels/{id_of(team, 'gout')}/", {"name": "gout"})
    assert len(team.records(undetermined=True)) >= rest


def test_after_a_rename_answers_read_as_they_were_given(labeled):
    labeled.admin.ok("patch", f"{labeled.api}labels/{id_of(labeled, 'osteoarthritis')}/", {"name": "wear"})
    assert (history(labeled)[-1]["answered_as"], history(labeled)[-1]["label"]) == ("osteoarthritis", "wear")
    assert "osteoarthritis (since renamed to wear)" in labeled.admin.get(f"{labeled.api}rulebook.txt").text
    for page in ("history/", "audit/"):
        assert "(since renamed to wear)" in labeled.admin.get(labeled.pages + page).text


def test_a_merge_says_first_that_it_moves_the_label_for_everything_else(clinic):
    gout = clinic.admin.ok("post", f"{clinic.api}labels/", {"name": "gout"})["id"]
    for label in clinic.dataset.labels.exclude(id=gout):
        preview = clinic.admin.get(f"{clinic.pages}labels/{label.id}/merge/", {"into": gout}).text
        assert ("becomes the label for everything else" in preview) == (label.name == "other")
