"""Spot checks, concerns, rates and costs, reasons, and advice."""

import numpy as np
import pytest

from oracle_ui.labeling.models import Question

CHECK = {"kind": "spot_check"}


def quality(team, **query):
    return team.admin.ok("get", f"{team.api}quality/", query)


def concerns(team):
    return {concern["kind"]: concern for concern in team.worked_out("dashboard/")["concerns"]}


def decide(team, floor=0, **label):
    body = {"labels": [{"name": "osteoarthritis", **label}], "confidence_floor": floor}
    preview = {shift["label"]: shift["then"] for shift in team.admin.ok("post", f"{team.api}decisions/preview/", body)}
    team.admin.ok("patch", f"{team.api}decisions/", body)
    counts = team.status()["label_counts"]
    assert preview == counts | {None: 400 - sum(counts.values())}
    return preview


def test_accuracy_is_not_measured_until_there_are_checks(labeled):
    assert (quality(labeled)["checks"], quality(labeled)["accuracy"]) == (0, None)
    for page in ("", "quality/", "export/"):
        assert "Accuracy is not measured" in labeled.admin.get(labeled.pages + page).text


def test_checks_measure_the_model_and_teach_it_nothing(clinic, expert):
    clinic.state("aged over 60 -> osteoarthritis")
    clinic.state("aged 60 or under -> other")
    before, truth = clinic.records(), clinic.simulated.truth
    rows = [answer["row"] for answer in clinic.answer(25, expert, **CHECK)]
    clinic.add("other", "expert").ok("post", f"{clinic.api}answers/", {"row": rows[0], "label": truth[rows[0]]})
    assert [one for one in clinic.records() if one["row"] not in rows] == [
        one for one in before if one["row"] not in rows
    ]
    guesses, truth = np.array([before[row]["label"] for row in rows]), truth[rows]
    measured = quality(clinic)
    assert (measured["checks"], measured["accuracy"]["estimate"]) == (25, np.mean(guesses == truth))
    assert measured["baseline"] == max(np.mean(truth == "other"), np.mean(truth != "other"))
    assert measured["labels"][1]["recall"]["estimate"] == np.mean(guesses[truth == "other"] == "other")
    assert measured["labels"][1]["precision"]["estimate"] == np.mean(truth[guesses == "other"] == "other")


def test_a_check_is_blind_stays_until_answered_and_puts_off_the_open_question(labeled):
    question, check = labeled.question(), labeled.question(**CHECK)
    assert (check["label"], check["conditions"], labeled.question(**CHECK)) == (None, [], check)
    assert labeled.admin.get(f"{labeled.pages}records/{check['row']}/").status_code == 302
    labeled.admin.ok("post", f"/api/questions/{check['id']}/skip/")
    assert (quality(labeled)["declined"], labeled.question()["id"]) == (1, question["id"])


def test_checks_are_mixed_in_at_the_set_rate(labeled):
    labeled.admin.ok("patch", labeled.api, {"check_rate": 0.25})
    assert [answer["spot_check"] for answer in labeled.answer(8)] == [False, False, False, True] * 2


def test_checks_are_drawn_only_from_what_the_model_labels_and_each_once(admin):
    team = admin.upload("age,known\n20,no\n30,\n60,\n70,yes\n", columns=[{"name": "known", "use": "labels"}])
    for _ in range(2):
        admin.ok("post", f"/api/questions/{team.question(**CHECK)['id']}/answer/", {"label": "no"})
    assert sorted(Question.objects.filter(is_check=True).values_list("row", flat=True)) == [1, 2]
    assert admin.post(f"{team.api}questions/next/", CHECK).status_code == 204


def test_figures_split_by_an_ignored_column_but_not_for_experts(labeled, expert):
    labeled.admin.ok("post", f"{labeled.api}columns/", [{"name": "sex", "use": "ignored"}])
    labeled.answer(6, **CHECK)
    groups = {group["name"]: group for group in quality(labeled, by="sex")["groups"]}
    women = [record["label"] for record in labeled.records(q="sex is female")]
    assert groups["female"]["labels"][1]["rate"] == women.count("other") / len(women)
    assert groups["female"]["checks"] + groups["male"]["checks"] == 6
    assert expert.get(f"{labeled.api}quality/", {"by": "sex"}).status_code == 403


def test_sex_driving_the_labels_is_pointed_out_and_one_click_ignores_it(clinic):
    clinic.state("sex is female -> osteoarthritis")
    clinic.state("sex is male -> other")
    assert concerns(clinic)["sensitive_column"]["column"] == "sex"
    clinic.admin.submit(f"{clinic.pages}quality/ignore/", {"name": "sex"})
    assert concerns(clinic) == {}


def test_a_label_that_no_answer_supports_and_a_rate_that_checks_contradict_are_pointed_out(clinic):
    for age in range(20, 70, 5):
        clinic.state(f"aged over {age} -> osteoarthritis", "almost_never")
    assert "osteoarthritis" in concerns(clinic)["unsupported_label"]["text"]
    clinic.answer(30, **CHECK)
    assert "osteoarthritis" in concerns(clinic)["contradicted_rate"]["text"]


def test_an_answer_that_known_labels_contradict_is_pointed_out(admin):
    rows = [f"{age},{'' if age % 4 == 0 else 'yes' if age > 50 else 'no'}" for age in range(20, 80)]
    team = admin.upload("\n".join(["age,known", *rows]), columns=[{"name": "known", "use": "labels"}])
    team.state("aged under 40 -> no")
    assert concerns(team) == {}
    wrong = team.state("aged over 55 -> no")
    assert concerns(team)["contradicted_answer"]["answer"]["id"] == wrong["id"]


def test_records_to_check_come_from_the_answers_that_move_the_most_labels(labeled):
    weighty = labeled.worked_out("dashboard/")["weighty"]
    assert weighty[0]["reach"] > 0.1
    for one in weighty:
        assert {*one["rows"]} <= {record["row"] for record in labeled.records(q=one["answer"]["text"])}


def test_a_known_rate_sets_the_count_as_the_preview_says(labeled):
    assert decide(labeled, known_rate=0.2)["osteoarthritis"] == pytest.approx(80, abs=2)


def test_a_costly_miss_gives_the_label_more_often(labeled):
    assert decide(labeled)["osteoarthritis"] < decide(labeled, miss_cost=5)["osteoarthritis"]


def test_a_floor_leaves_unsure_records_undetermined_as_a_facet_and_first_to_review(labeled):
    unsure = {record["row"] for record in labeled.records() if record["confidence"] < 0.8}
    assert decide(labeled, floor=0.7995)[None] == len(unsure) > 20
    assert {record["row"] for record in labeled.records(undetermined=True)} == unsure
    assert {record["row"] for record in labeled.admin.ok("get", f"{labeled.api}review/")} <= unsure


def test_rates_that_cannot_all_hold_are_refused(labeled):
    body = {"labels": [{"name": name, "known_rate": 0.7} for name in ("osteoarthritis", "other")]}
    assert "140%" in labeled.admin.patch(f"{labeled.api}decisions/", body).json()["detail"]


def test_a_records_reasons_name_the_answers_who_gave_them_and_the_columns(labeled):
    row = labeled.records(label="osteoarthritis", sort="-confidence")[0]["row"]
    assert labeled.admin.get(f"{labeled.api}records/{row}/why/").status_code == 202
    why = labeled.worked_out(f"records/{row}/why/")
    strongest = why["pushes_for"][0]
    assert (strongest["answer"]["label"], strongest["answer"]["expert"], strongest["covers"]) == (
        why["label"],
        "admin",
        True,
    )
    assert why["effects"][0]["column"] in ("age", "knee pain")


def test_a_label_against_every_covering_rule_is_explained(labeled):
    decide(labeled, known_rate=0.7)
    row = labeled.records(label="osteoarthritis", q="mild knee pain")[0]["row"]
    why = labeled.worked_out(f"records/{row}/why/")
    assert why["against_every_rule"]
    assert why["summary"].startswith("It has this label because of the known rate of “osteoarthritis” (70%).")


def test_advice_goes_from_go_on_to_spot_check_to_stop(labeled):
    def advice():
        return labeled.worked_out("dashboard/")["advice"]["action"]

    assert advice() == "go_on"
    labeled.answer(36)
    assert advice() == "spot_check"
    labeled.answer(50, **CHECK)
    assert advice() == "stop"


def test_a_check_takes_no_conditions_and_one_that_is_taken_back_leaves_a_trace(labeled):
    address = f"/api/questions/{labeled.question(kind='spot_check')['id']}/answer/"
    sharper = {"label": "other", "share": "rarely", "conditions": [{"column": "age", "gte": 80}]}
    assert labeled.admin.post(address, sharper).status_code == 400
    labeled.admin.ok("delete", f"/api/answers/{labeled.admin.ok('post', address, {'label': 'other'})['id']}/")
    quality = labeled.worked_out("quality/")
    assert (quality["checks"], quality["taken_back"]) == (0, 1)


def test_a_release_is_never_made_without_its_concerns(clinic):
    clinic.state("sex is female -> osteoarthritis")
    clinic.state("sex is male -> other")
    clinic.status()
    assert clinic.admin.post(f"{clinic.api}releases/", {"name": "early"}).status_code == 202
    assert "“sex” drives the labels" in clinic.worked_out("releases/")[0]["report"]["concerns"][0]


def test_confidence_follows_a_known_rate_in_the_table_and_in_the_model(labeled):
    labeled.admin.ok("patch", f"{labeled.api}decisions/", {"labels": [{"name": "osteoarthritis", "known_rate": 0.8}]})
    least_sure = labeled.records(sort="confidence")[0]
    [predicted] = labeled.admin.ok("post", f"{labeled.api}predict/", {"records": [least_sure["cells"]]})
    assert predicted["confidence"] == pytest.approx(least_sure["confidence"], abs=0.002)
    assert least_sure["confidence"] >= 0.5
