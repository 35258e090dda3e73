import io

import pyarrow.parquet as pq
import pytest
from django.apps import apps

from tests.support.team import run_jobs


def everything_stored():
    """Every value of every table as text, with Parquet unpacked."""
    for model in apps.get_models():
        for row in model.objects.values().iterator():
            for value in row.values():
                is_parquet = isinstance(value, bytes | memoryview) and bytes(value[:4]) == b"PAR1"
                yield str(pq.read_table(io.BytesIO(value)).to_pydict() if is_parquet else value)


def erase(team, text, expected):
    return team.admin.post(f"{team.api}erase/", {"text": text, "expected": expected})


def test_an_erased_person_is_gone_from_every_copy_and_other_rows_keep_their_numbers(labeled):
    labeled.admin.ok("post", f"{labeled.api}answers/", {"row": 16, "label": "other"})
    assert any("K00017" in value for value in everything_stored())
    assert erase(labeled, "patient id is K00017", 1).status_code == 204
    records = labeled.records()
    assert not any("K00017" in value for value in everything_stored())
    assert [(record["row"], record["cells"]["patient id"]) for record in records[15:17]] == [
        (15, "K00016"),
        (17, "K00018"),
    ]
    assert sum(labeled.status()["label_counts"].values()) == labeled.dataset.index.count() == 399
    assert labeled.admin.get(f"{labeled.api}records/16/").status_code == 404
    assert labeled.answer(3)


def test_nothing_is_erased_unless_the_count_is_the_one_shown(labeled):
    assert erase(labeled, "aged over 80", 1).status_code == 409
    assert labeled.status()["rows"] == 400


def test_deleting_a_dataset_asks_first_and_then_removes_all_of_it(labeled):
    labeled.answer(2)
    assert "can't be undone" in labeled.admin.get(f"{labeled.pages}delete/").text
    assert labeled.status()["rows"] == 400
    labeled.admin.submit(f"{labeled.pages}delete/")
    assert labeled.admin.get(labeled.api).status_code == 404
    run_jobs()
    ours = [model for model in apps.get_models() if model.__module__.startswith("oracle_ui")]
    assert [model.__name__ for model in ours if model.objects.exists()] == ["User"]


@pytest.fixture
def families(admin):
    rows = "".join(f"{20 + row % 50},{['Miller', 'Baker', 'Jones'][row % 3]}\n" for row in range(90))
    return admin.upload(f"age,family\n{rows}97,Zebedee\n")


@pytest.mark.parametrize(("text", "cause"), [("family is Zebedeo", "Zebedee"), ("age over 90 -> yes", "label")])
def test_erasing_guesses_at_no_typo_and_drops_no_label(families, text, cause):
    assert cause in erase(families, text, 1).json()["detail"]
    assert families.status()["rows"] == 91


def test_a_value_that_only_the_erased_had_leaves_answers_and_releases_and_the_rest_still_counts(families):
    for text in ("family is Zebedee or Baker -> yes", "family is not Zebedee -> no", "family is Zebedee -> yes"):
        families.state(text, "usually")
    families.release()
    assert erase(families, "family is Zebedee", 1).status_code == 204
    age, family = (column["profile"] for column in families.worked_out("columns/"))
    assert (age["high"], sum(age["counts"]), family["values"]) == (69, 90, {"Baker": 30, "Jones": 30, "Miller": 30})
    assert not any("Zebedee" in value for value in everything_stored())
    answers = families.admin.ok("get", f"{families.api}answers/")["results"]
    assert [bool(answer["set_aside"]) for answer in answers] == [True, False, False]
    assert answers[2]["conditions"] == [{"column": "family", "in": ["Baker"]}]


def test_a_record_can_be_erased_by_its_number(families):
    assert "Erase 1 record" in families.admin.submit(f"{families.pages}data/", {"text": "Record 90"}).text
    assert erase(families, "record 90", 1).status_code == 204
    assert families.records()[-1]["row"] == 89
