"""Several experts, and an admin who changes things midway."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from oracle_ui.labeling.models import Answer
from tests.support.team import run_jobs


def change_column(team, name, **change):
    team.admin.ok("post", f"{team.api}columns/", [{"name": name, **change}])


def answers(team, person=None):
    return (person or team.admin).ok("get", f"{team.api}answers/")["results"]


def label_address(team, name):
    return f"{team.api}labels/{team.dataset.labels.get(name=name).id}/"


@pytest.fixture
def pair(clinic, expert):
    """Two experts. Each question that the first answers goes to the second too."""
    clinic.admin.ok("patch", clinic.api, {"second_opinion_rate": 1})
    return expert, clinic.add("second", "expert")


def test_experts_get_different_questions(clinic):
    questions = [clinic.question(clinic.add(name, "expert")) for name in ("one", "two", "three")]
    assert len({question["text"] for question in questions}) == 3


def test_second_opinions_are_blind_and_give_the_agreement(clinic, pair):
    first = clinic.answer(8, pair[0])
    assert answers(clinic, pair[1]) == []
    second = clinic.answer(8, pair[1])
    assert {one["text"] for one in first} == {one["text"] for one in second}
    agreement = clinic.admin.ok("get", f"{clinic.api}agreement/")
    assert (agreement["pairs"], agreement["kappa"], agreement["disagreements"]) == (8, 1, [])


def test_a_disagreement_is_listed_until_an_admin_settles_it(clinic, pair):
    for person, share in zip(pair, ("almost_always", "almost_never"), strict=True):
        question = clinic.question(person)
        given = person.ok("post", f"/api/questions/{question['id']}/answer/", {"label": "other", "share": share})
    assert len(clinic.admin.ok("get", f"{clinic.api}agreement/")["disagreements"]) == 1
    clinic.admin.submit(f"/answers/{given['id']}/retract/", {"settling": ""})
    assert clinic.admin.ok("get", f"{clinic.api}agreement/")["disagreements"] == []


def test_an_answer_that_the_rest_contradict_is_listed_until_it_is_confirmed(labeled, expert):
    labeled.answer(12)
    odd = labeled.state("aged under 42 -> osteoarthritis", person=expert)
    run_jobs()
    listed = labeled.admin.ok("get", f"{labeled.api}agreement/")["contradictions"]
    assert odd["id"] in [one["id"] for one in listed]
    labeled.admin.ok("post", f"{labeled.api}answers/{odd['id']}/confirm/")
    assert len(labeled.admin.ok("get", f"{labeled.api}agreement/")["contradictions"]) == len(listed) - 1


def test_withdrawing_a_person_takes_out_their_answers_until_restored(labeled, expert):
    before = labeled.records()
    labeled.state("bmi over 25 -> osteoarthritis", person=expert)
    with_them = labeled.records()
    for withdrawn, expected in ((True, before), (False, with_them)):
        labeled.admin.ok("put", f"{labeled.api}experts/{expert.user.id}/", {"withdrawn": withdrawn})
        assert labeled.records() == expected
    assert before != with_them


def test_renaming_a_label_or_a_column_changes_only_words(labeled):
    before = labeled.labels()
    labeled.admin.ok("patch", label_address(labeled, "other"), {"name": "something else"})
    change_column(labeled, "knee pain", title="soreness", values=["none", "mild = slight", "moderate", "severe"])
    assert labeled.labels() == [label.replace("other", "something else") for label in before]
    assert answers(labeled)[0]["text"] == "Records where soreness is none or slight"


def test_a_label_can_be_added_and_merged_without_losing_an_answer(labeled):
    labeled.admin.ok("post", f"{labeled.api}labels/", {"name": "gout"})
    labeled.state("crp over 8 -> gout")
    assert labeled.status()["label_counts"]["gout"] > 0
    labeled.admin.ok("post", f"{label_address(labeled, 'gout')}merge/", {"into": "other"})
    counts = labeled.status()["label_counts"]
    assert (list(counts), sum(counts.values())) == (["osteoarthritis", "other"], 400)
    assert (answers(labeled)[0]["label"], answers(labeled)[0]["set_aside"]) == ("gout", "")
    assert Answer.objects.count() == 4


@pytest.mark.parametrize(
    ("change", "back"), [({"use": "ignored"}, {"use": "used"}), ({"kind": "category"}, {"kind": "number"})]
)
def test_an_answer_that_a_column_change_makes_meaningless_is_set_aside_until_it_is_undone(labeled, change, back):
    before = labeled.records()
    change_column(labeled, "age", **change)
    assert [bool(one["set_aside"]) for one in answers(labeled)] == [False, True, True]
    assert labeled.records() != before
    change_column(labeled, "age", **back)
    assert labeled.records() == before


def test_a_column_made_private_vanishes_for_experts_even_from_old_rules_and_suggestions(clinic, expert):
    clinic.state("morning stiffness over 30 -> other", person=expert)
    change_column(clinic, "morning stiffness", use="private")
    seen = [expert.get(clinic.pages + page).text for page in ("", "history/", "rule/", "records/0/", "review/")]
    seen += [expert.get(clinic.api + call).text for call in ("answers/", "columns/")]
    seen += [expert.post(f"{clinic.api}rules/read/", {"text": "morning stifnes over 3"}).text]
    seen += [str(clinic.answer(4, expert))]
    assert not any("stiffness" in text for text in seen)
    private, unknown = (
        expert.post(f"{clinic.api}rules/read/", {"conditions": [{"column": name, "gt": 1}]}).text.replace(name, "")
        for name in ("morning stiffness", "shoe size")
    )
    assert private == unknown


def test_a_data_dictionary_gives_sentences_their_words(clinic):
    lines = "Variable;Label;Units;Values\nCRP;C-reactive protein;mg/L;\nsex;;;female = woman|male = man\nnope;x;;\n"
    file = SimpleUploadedFile("dictionary.csv", lines.encode())
    notes = clinic.admin.post(f"{clinic.api}dictionary/", {"file": file}, format="multipart").json()["notes"]
    assert ["nope" in note for note in notes] == [True]
    conditions = [{"column": "crp", "gt": 5}, {"column": "sex", "in": ["female"]}]
    read = clinic.admin.ok("post", f"{clinic.api}rules/read/", {"conditions": conditions})
    assert read["text"] == "Records with C-reactive protein over 5 mg/L where sex is woman"


def test_a_second_opinion_on_a_record_gives_nothing_of_the_first_away(labeled, expert):
    labeled.admin.ok("patch", labeled.api, {"second_opinion_rate": 1})
    labeled.admin.ok("post", f"{labeled.api}ask-experts/", {"row": 7})
    labeled.admin.ok("post", f"/api/questions/{labeled.question()['id']}/answer/", {"label": "other"})
    assert labeled.question(expert)["text"] == "Record 7 → osteoarthritis?"
    assert expert.get(f"{labeled.pages}records/7/").status_code == 302


def test_a_form_opened_earlier_cannot_make_a_private_column_public(labeled, expert):
    shown = labeled.admin.get(f"{labeled.pages}columns/").context["shown"]
    labeled.admin.ok("post", f"{labeled.api}columns/", [{"name": "sex", "use": "private"}])
    page = labeled.admin.submit(f"{labeled.pages}columns/", {"shown": shown, "use-2": "used", "title-3": "BMI"})
    assert "changed meanwhile" in page.text
    assert page.context["rows"][2].fields["use"] == "private"
    assert "sex" not in [column["name"] for column in expert.ok("get", f"{labeled.api}columns/")]


def test_merging_away_a_label_that_no_record_is_said_to_have_costs_no_other_answer(labeled):
    labeled.state("bmi under 22 -> rarely other", None)
    before, gout = labeled.labels(), labeled.admin.ok("post", f"{labeled.api}labels/", {"name": "gout"})
    labeled.state("bmi over 30 -> gout", "almost_never")
    labeled.admin.ok("post", f"{labeled.api}labels/{gout['id']}/merge/", {"into": "other"})
    assert labeled.labels() == before
