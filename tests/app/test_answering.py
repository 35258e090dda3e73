import uuid
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from oracle_ui.labeling.models import Answer, Question
from tests.support.team import run_jobs


def answer(person, question, **verdict):
    verdict = {"label": question["label"], "share": "usually"} | verdict
    return person.post(f"/api/questions/{question['id']}/answer/", verdict)


def about_a_group(team, person=None):
    while (question := team.question(person))["row"] is not None or not question["conditions"]:
        team.answer(person=person)
    return question


def columns_of(question):
    return {condition["column"] for condition in question["conditions"]}


def test_a_few_answers_label_the_whole_table(clinic):
    clinic.answer(15)
    status = clinic.status()
    assert (status["labels_current"], sum(status["label_counts"].values())) == (True, 400)
    assert np.mean(np.array(clinic.labels()) == clinic.simulated.truth) > 0.85


def test_a_question_stays_until_it_is_answered_and_the_next_one_is_already_waiting(clinic):
    first = clinic.question()
    run_jobs()
    assert clinic.question() == first
    answer(clinic.admin, first, share="almost_always")
    second = clinic.admin.post(f"{clinic.api}questions/next/")
    assert second.status_code == 200
    assert second.json()["id"] != first["id"]


def test_the_count_on_a_question_is_that_of_its_sentence(clinic):
    question = about_a_group(clinic)
    assert len(clinic.records(q=question["text"].split(" → ")[0])) == question["matches"]


def test_the_same_answer_twice_is_stored_once_and_a_different_one_is_a_conflict(clinic):
    question, before = about_a_group(clinic), Answer.objects.count()
    shares = ("usually", "usually", "rarely")
    assert [answer(clinic.admin, question, share=share).status_code for share in shares] == [201, 200, 409]
    assert Answer.objects.count() == before + 1


def test_an_answer_counts_after_its_lease_ran_out(clinic):
    question = clinic.question()
    Question.objects.update(leased_until=timezone.now() - timedelta(hours=1))
    assert answer(clinic.admin, question).status_code == 201


@pytest.mark.parametrize("verdict", [{"label": "gout"}, {"share": "often"}, {"share": 1.5}, {"share": None}])
def test_a_senseless_answer_is_refused(clinic, verdict):
    assert answer(clinic.admin, about_a_group(clinic), **verdict).status_code == 400


def test_a_percentage_and_a_guess_are_stored(clinic):
    stored = answer(clinic.admin, about_a_group(clinic), share=0.72, guess=True).json()
    assert (stored["share"], stored["guess"]) == (0.72, True)


def test_a_guess_counts_for_less_than_knowledge(clinic, expert):
    clinic.state("aged over 60 -> osteoarthritis", guess=True)
    clinic.state("aged over 60 -> other", person=expert)
    assert clinic.status()["label_counts"]["other"] > 300


def test_a_column_that_an_expert_cannot_judge_is_not_put_to_them_again(clinic):
    question = about_a_group(clinic)
    column = question["conditions"][0]["column"]
    clinic.admin.ok("post", f"/api/questions/{question['id']}/skip/", {"column": column, "reason": "Not my field"})
    assert not any(column in columns_of(given) for given in clinic.answer(6))


def test_a_sharpened_question_is_answered_with_its_own_conditions_and_count(clinic):
    conditions = [{"column": "age", "gte": 70}]
    stored = answer(clinic.admin, about_a_group(clinic), conditions=conditions).json()
    assert (stored["conditions"], stored["matches"]) == (conditions, (clinic.simulated.table["age"] >= 70).sum())


def test_undo_restores_the_labels_and_asks_again(labeled):
    before, question = labeled.records(), labeled.question()
    answer(labeled.admin, question, share="almost_always")
    assert labeled.records() != before
    labeled.admin.ok("post", f"/api/questions/{question['id']}/undo/")
    assert (labeled.records(), labeled.question()["id"]) == (before, question["id"])


def test_a_changed_answer_supersedes_and_nothing_is_deleted(clinic):
    first = clinic.state("all records -> osteoarthritis")
    changed = clinic.admin.ok("put", f"/api/answers/{first['id']}/", {"label": "other", "share": "almost_always"})
    assert set(clinic.labels()) == {"other"}
    assert [one["id"] for one in clinic.admin.ok("get", f"{clinic.api}answers/")["results"]] == [changed["id"]]
    clinic.admin.ok("delete", f"/api/answers/{changed['id']}/")
    assert (set(clinic.labels()), Answer.objects.count()) == ({None}, 3)


def test_a_rule_is_read_despite_case_order_and_typos_and_reading_stores_nothing(clinic):
    text = "Knee Pain severe or modrate and aged 50-65 -> osteoarthritis"
    read = clinic.admin.ok("post", f"{clinic.api}rules/read/", {"text": text})
    assert read["text"] == "Records aged 50–65 with moderate or severe knee pain"
    assert (read["label"], read["corrections"]) == ("osteoarthritis", [["modrate", "moderate"]])
    assert "bmi" in read["dont_care"]
    assert not Answer.objects.exists()


def test_an_unknown_word_is_named(clinic):
    response = clinic.admin.post(f"{clinic.api}rules/read/", {"text": "aged over 50 and smoker"})
    assert (response.status_code, "smoker" in response.json()["detail"]) == (400, True)


def test_a_stated_rule_sent_twice_is_stored_once(clinic):
    key = str(uuid.uuid4())
    assert clinic.state("aged over 50 -> other", key=key) == clinic.state("aged over 50 -> other", key=key)
    assert Answer.objects.count() == 1


def test_a_correction_shows_at_once_and_always_wins(labeled):
    row = labeled.labels().index("other")
    labeled.admin.ok("post", f"{labeled.api}answers/", {"row": row, "label": "osteoarthritis"})
    for _ in ("before the job", "after it"):
        record = labeled.admin.ok("get", f"{labeled.api}records/{row}/")
        assert (record["label"], record["source"], record["confidence"]) == ("osteoarthritis", "expert", 1)
        run_jobs()


def test_the_review_queue_offers_the_least_certain_records(labeled):
    offered = [record["confidence"] for record in labeled.admin.ok("get", f"{labeled.api}review/")]
    assert offered == sorted(record["confidence"] for record in labeled.records())[: len(offered)]


def test_an_answer_is_told_what_it_changed(labeled):
    before = labeled.labels()
    address = f"/api/answers/{labeled.state('aged over 40 with mild knee pain -> osteoarthritis')['id']}/effect/"
    assert labeled.admin.get(address).status_code == 202
    changed = sum(old != new for old, new in zip(before, labeled.labels(), strict=True))
    assert labeled.admin.ok("get", address)["changed"] == changed > 0


def test_a_tiny_table_runs_out_of_questions(admin):
    team = admin.upload("size,colour\n1,red\n2,blue\n3,red\n")
    for _ in range(60):
        response = admin.post(f"{team.api}questions/next/")
        if response.status_code == 200:
            answer(admin, response.json())
        elif response.status_code == 204:
            break
        run_jobs()
    assert response.status_code == 204


def test_of_two_labels_questions_name_always_the_first(clinic):
    assert {answer["label"] for answer in clinic.answer(8) if answer["row"] is None} == {"osteoarthritis"}


def test_of_two_labels_a_rule_stated_again_for_the_other_replaces_the_first(clinic):
    clinic.state("aged over 60 -> osteoarthritis")
    clinic.state("aged over 60 -> other")
    assert [answer["label"] for answer in clinic.admin.ok("get", f"{clinic.api}answers/")["results"]] == ["other"]


def test_the_editor_keeps_a_condition_that_its_inputs_cannot_spell(clinic):
    conditions = '[{"column": "age", "in": [50, 60]}]'
    assert 'data-inputs="none"' in clinic.admin.submit(f"{clinic.pages}group/editor/", {"conditions": conditions}).text
