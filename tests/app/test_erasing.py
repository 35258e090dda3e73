import io
import json

import pyarrow.parquet as pq
import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from oracle_ui.jobs.kinds import RELABEL
from oracle_ui.jobs.models import Job, State, Superseded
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
    assert erase(labeled, "patient id is K00017", 1).status_code == 202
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
    assert erase(families, "family is Zebedee", 1).status_code == 202
    age, family = (column["profile"] for column in families.worked_out("columns/"))
    assert (age["high"], sum(age["counts"]), family["values"]) == (69, 90, {"Baker": 30, "Jones": 30, "Miller": 30})
    assert not any("Zebedee" in value for value in everything_stored())
    answers = families.admin.ok("get", f"{families.api}answers/")["results"]
    assert [bool(answer["set_aside"]) for answer in answers] == [True, False, False]
    assert answers[2]["conditions"] == [{"column": "family", "in": ["Baker"]}]


def test_a_record_can_be_erased_by_its_number(families):
    assert "Erase 1 record" in families.admin.submit(f"{families.pages}data/", {"text": "Record 90"}).text
    assert erase(families, "record 90", 1).status_code == 202
    assert families.records()[-1]["row"] == 89


def test_an_erasure_says_when_it_has_finished(families):
    assert erase(families, "record 90", 1).json()["finished"] is None
    assert families.admin.ok("get", families.api)["erasing"]
    assert "not finished" in families.admin.get(f"{families.pages}data/").text
    assert not families.status()["erasing"]
    [erasure] = families.admin.ok("get", f"{families.api}erasures/")
    assert (erasure["records"], erasure["user"], bool(erasure["finished"])) == (1, "admin", True)
    assert "not finished" not in families.admin.get(f"{families.pages}data/").text


def test_the_confirmation_shows_the_records_cells(families):
    page = families.admin.submit(f"{families.pages}data/", {"text": "age over 90"}).text
    assert "<td>97</td><td>Zebedee</td>" in page


def test_the_confirmation_erases_only_the_records_that_it_showed(families):
    page, fields = f"{families.pages}data/", {"text": "age over 90"}
    shown = families.admin.submit(page, fields).context["erasing"]["shown"]
    erase(families, "record 90", 1)
    families.append("age,family\n95,Baker\n")
    assert "Nothing was erased" in families.admin.submit(page, {**fields, "expected": 1, "shown": shown}).text
    shown = families.admin.submit(page, fields).context["erasing"]["shown"]
    assert "Records erased: 1." in families.admin.submit(page, {**fields, "expected": 1, "shown": shown}).text


def test_a_file_that_was_named_after_the_erased_loses_its_name(families):
    for name in ("new_TomQuaxworth-2.csv", "march.csv"):
        file = SimpleUploadedFile(name, f"age,family\n40,{'Quaxworth' if 'Tom' in name else 'Baker'}\n".encode())
        families.admin.post(f"{families.api}records/", {"file": file}, format="multipart")
        run_jobs()
    erase(families, "family is Quaxworth", 1)
    stored = list(everything_stored())
    assert not any("Quaxworth" in value for value in stored)
    assert "march.csv" in stored


def test_the_model_that_knew_an_erased_record_is_not_handed_out(families):
    families.state("age over 50 -> yes")
    families.status()
    assert b"Zebedee" in families.admin.get(f"{families.api}model.agq").content
    erase(families, "record 90", 1)
    assert not any("Zebedee" in value for value in everything_stored())
    assert families.admin.get(f"{families.api}model.agq").status_code == 503
    families.status()
    assert b"Zebedee" not in families.admin.get(f"{families.api}model.agq").content


@pytest.fixture
def visits(admin):
    """Only record 40 weighs 77.31, came on 17 May, has a note on a quokka, and has a stray text for its dose."""
    rows = [f"{60 + row},2024-0{1 + row % 9}-01,sore knee after walk {row},{row % 20}" for row in range(40)]
    rows.append("77.31,2024-05-17,bitten by a quokka on holiday,call 0171 5550123")
    rows[3] = rows[3].removesuffix("3") + "999"
    columns = [
        {"name": "note", "kind": "text", "use": "used"},
        {"name": "dose", "reading": "point", "add_missing_codes": ["999"]},
    ]
    return admin.upload("\n".join(["weight,seen,note,dose", *rows]), columns=columns)


@pytest.mark.parametrize(
    ("conditions", "afterwards"),
    [
        ([{"column": "weight", "gte": 77.31}], [{"column": "weight", "gte": 78}]),
        ([{"column": "weight", "gt": 65, "lt": 77.31}], [{"column": "weight", "gt": 65, "lte": 77}]),
        ([{"column": "weight", "in": [60, 77.31]}], [{"column": "weight", "in": [60]}]),
        ([{"column": "seen", "lte": "2024-05-17"}], [{"column": "seen", "lte": "2024-05-01"}]),
        ([{"column": "weight", "gte": 70}], [{"column": "weight", "gte": 70}]),
        ([{"column": "weight", "gt": 77.3, "lt": 77.4}], None),
        ([{"column": "note", "contains": "Quokka"}], None),
        (
            [{"column": "weight", "gte": 77, "lte": 78}, {"column": "seen", "gt": "2024-05-01", "lt": "2024-06-01"}],
            None,
        ),
    ],
)
def test_a_rule_loses_what_it_quoted_and_keeps_its_other_records(visits, conditions, afterwards):
    body = {"conditions": conditions, "label": "yes", "share": "usually"}
    stated = visits.admin.ok("post", f"{visits.api}answers/", body)
    visits.release()
    erase(visits, "record 40", 1)
    [answer] = visits.admin.ok("get", f"{visits.api}answers/")["results"]
    if afterwards:
        assert (answer["conditions"], answer["set_aside"]) == (afterwards, "")
        covered = visits.records(conditions=json.dumps(afterwards))
        assert covered == visits.records(conditions=json.dumps(conditions))
    else:
        assert answer["set_aside"] == "It was about records that were erased."
    [reported] = visits.admin.ok("get", f"{visits.api}releases/")[0]["report"]["answers"]
    assert (reported["id"], reported["text"]) == (stated["id"], answer["text"])


def test_a_number_goes_from_a_rule_also_after_its_column_has_changed_kind(visits):
    visits.state("weight at least 77.31 -> yes")
    visits.admin.ok("post", f"{visits.api}columns/", [{"name": "weight", "kind": "category"}])
    erase(visits, "record 40", 1)
    assert not any("77.31" in value for value in everything_stored())


def test_a_cell_kept_as_a_missing_code_goes_and_a_usual_code_stays(visits):
    assert "call 0171 5550123" in visits.admin.ok("get", f"{visits.api}columns/")[3]["missing_codes"]
    erase(visits, "record 40", 1)
    erase(visits, "record 3", 1)
    assert visits.admin.ok("get", f"{visits.api}columns/")[3]["missing_codes"] == ["999"]
    assert not any("5550123" in value for value in everything_stored())


def test_messages_and_reasons_that_quote_a_record_go_with_it(visits):
    assert "quokka" in visits.append("weight,seen,note,dose\nquokka,2024-05-17,x,1\n")["error"]
    for reason in ("Is this the quokka man?", "Is it the quokka's knee?", "I can't judge a sore knee"):
        visits.admin.ok("post", f"/api/questions/{visits.question()['id']}/skip/", {"reason": reason})
    erase(visits, "record 40", 1)
    stored = list(everything_stored())
    assert not any("quokka" in value for value in stored)
    assert "I can't judge a sore knee" in stored


def test_a_job_that_began_before_an_erasure_stores_nothing_and_starts_again(families):
    families.state("age over 50 -> yes")
    waiting = Job.objects.of(RELABEL, families.dataset.id)
    waiting.update(state=State.RUNNING)
    running = waiting.get()
    erase(families, "record 90", 1)
    with pytest.raises(Superseded), running.step(1):
        pass
    assert families.status()["labels_current"]


def test_records_in_many_segments_are_erased_a_few_segments_at_a_time(families, monkeypatch):
    monkeypatch.setattr("oracle_ui.records.erasing.BATCH_BYTES", 1)
    families.append("age,family\n30,Miller\n98,Zebedee\n")
    families.state("family is Zebedee or Baker -> yes")
    assert erase(families, "family is Zebedee", 2).json()["records"] == 2
    assert families.status()["rows"] == 91
    assert not any("Zebedee" in value for value in everything_stored())
