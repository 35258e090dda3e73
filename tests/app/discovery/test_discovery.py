import html
import json
import re

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

from agq_site.commands.patterns import patterns
from agq_site.commands.peculiar import peculiar
from agq_site.commands.rules import rules
from learners.rules import Rule
from oracle_ui.discovery import count_columns, reports
from oracle_ui.discovery.models import Analysis
from oracle_ui.jobs import worker
from oracle_ui.jobs.kinds import Queue
from oracle_ui.records.erasing import erase_records
from tests.support import findings
from tests.support.team import Person, run_jobs


@pytest.fixture
def visits(admin):
    return admin.upload(findings.visits(), name="Visits")


@pytest.fixture
def patients(admin):
    return admin.upload(findings.patients(), name="Patients")


@pytest.fixture
def genes(admin):
    return admin.upload(findings.genes(), filename="genes.fasta", name="Genes")


def analyse(team, topic, person=None, **settings):
    person = person or team.admin
    started = person.post(f"{team.api}{topic}/", settings)
    assert (started.status_code, started.json().get("status")) == (202, "working"), started.content
    run_jobs()
    return state(team, topic, person)


def state(team, topic, person=None):
    return (person or team.admin).ok("get", f"{team.api}{topic}/")


def erase(team, conditions, expected):
    erase_records(team.dataset.members.get(user=team.admin.user), Rule.from_dicts(conditions), expected)


def link(visits, patients):
    return {"dataset": visits.dataset.id, "key": "patient id", "other": patients.dataset.id, "other_key": "id"}


def test_peculiar_records_values_and_entities(visits):
    assert state(visits, "peculiar")["status"] == "idle"
    result = analyse(visits, "peculiar", top=5)["result"]
    assert result["records"][0]["row"] == 7
    assert result["records"][0]["reasons"][0]["text"].startswith("TSH 478, where 99% are under ")
    assert result["values"][0]["values"][0]["text"] == "478"
    assert (result["entity_column"], result["entities"][0]["entity"]) == ("patient id", "P001")
    assert "patient id" not in result["columns"]


@pytest.mark.parametrize("column", ["seen", "bed", "dose", "pain"])
def test_a_column_of_any_kind_groups_records_that_then_open(admin, column):
    pains = ["mild", "moderate", "severe"]
    lines = (f"2024-01-{at % 9 + 1:02} 10:3{at % 2},{at % 7},{at % 5 / 2},{pains[at % 3]},{at**3}" for at in range(90))
    team = admin.upload("\n".join(["seen,bed,dose,pain,level", *lines]))
    first = analyse(team, "peculiar", entity=column)["result"]["entities"][0]
    page = admin.get(f"{team.pages}peculiar/", {"show": "entities"}).text
    address = re.search(r'href="([^"]+)">\d+ records</a>, above all', page)[1]
    assert admin.ok("get", "/api" + html.unescape(address))["count"] == first["records"]


def test_the_api_and_the_commands_give_the_same_results(visits, tmp_path):
    (file := tmp_path / "visits.csv").write_text(findings.visits())

    def printed(command, *options):
        return json.loads(CliRunner().invoke(command, [str(file), "--json", *options]).stdout)

    assert analyse(visits, "peculiar", top=20)["result"] == printed(peculiar)
    assert analyse(visits, "mined-rules")["result"] == printed(rules)
    counted = analyse(visits, "patterns", column="drug", patterns=["ith"])["result"]
    assert counted == printed(patterns, "--column", "drug", "ith")


def test_the_first_visit_starts_the_work_and_cells_stay_text(visits):
    assert "Comparing the records" in visits.admin.get(f"{visits.pages}peculiar/").text
    run_jobs()
    for show in ("records", "values", "entities"):
        page = visits.admin.get(f"{visits.pages}peculiar/", {"show": show}).text
        assert "478" in page
        assert "<b>lithium" not in page


def test_an_ignored_column_feeds_nothing_and_a_change_outdates_the_result(visits):
    assert not analyse(visits, "peculiar")["outdated"]
    column = visits.dataset.columns.filter(name="TSH")
    column.update(use="ignored")
    assert state(visits, "peculiar")["outdated"]
    assert "TSH" not in str(analyse(visits, "peculiar")["result"])


def test_erasing_drops_results_and_rows_keep_their_numbers(visits):
    analyse(visits, "peculiar")
    erase(visits, [{"column": "patient id", "in": ["P000"]}], 4)
    assert not Analysis.objects.exists()
    assert analyse(visits, "peculiar")["result"]["records"][0]["row"] == 7


def test_a_run_that_is_replaced_midway_writes_nothing(visits, monkeypatch):
    report = reports.peculiar_report

    def interrupted(*arguments, **options):
        monkeypatch.undo()
        visits.admin.ok("post", f"{visits.api}peculiar/", {"top": 2})
        return report(*arguments, **options)

    monkeypatch.setattr(reports, "peculiar_report", interrupted)
    assert len(analyse(visits, "peculiar", top=9)["result"]["records"]) == 2


def test_a_crash_shows_as_failed_and_can_be_tried_again(visits, monkeypatch):
    monkeypatch.setattr(reports, "peculiar_report", None)
    monkeypatch.setattr(worker, "MAX_ATTEMPTS", 1)
    visits.admin.ok("post", f"{visits.api}peculiar/")
    worker.work(Queue.MINING)
    assert "Try again" in visits.admin.get(f"{visits.pages}peculiar/").text
    monkeypatch.undo()
    assert analyse(visits, "peculiar")["status"] == "ready"


def test_each_kind_of_rule_is_listed_and_opens_as_many_records_as_it_counts(visits):
    association, peculiarity = analyse(visits, "mined-rules")["result"]["rules"]
    assert association["text"] == "Records where ward is surgery → stay is day"
    assert association["exceptions"][0]["text"] == "Except those where urgent is yes → stay is week"
    assert (peculiarity["kind"], peculiarity["hits"]) == ("peculiarity", 12)
    page = visits.admin.get(f"{visits.pages}mined-rules/", {"show": "exceptions"}).text
    addresses = re.findall(r'href="([^"]+)">Open its records', page)
    for address, rule in zip(addresses, [association, *association["exceptions"]], strict=True):
        assert visits.admin.ok("get", "/api" + html.unescape(address))["count"] == rule["covered"]


def test_a_rule_that_concludes_the_models_label_says_so(labeled):
    rule = analyse(labeled, "mined-rules")["result"]["rules"][0]
    assert rule["then_text"] == f"label is {rule['label']}"
    assert rule["labeled_by_model"] == rule["hits"]
    assert "the model’s label</span>" in labeled.admin.get(f"{labeled.pages}mined-rules/").text
    labeled.state("bmi over 30 -> osteoarthritis")
    assert state(labeled, "mined-rules")["outdated"]


def test_the_pages_form_takes_percentages(visits):
    visits.admin.submit(f"{visits.pages}mined-rules/", {"confidence": "95", "support": "7", "top": ""})
    assert state(visits, "mined-rules")["settings"] == {"confidence": 0.95, "support": 0.07, "top": 30}
    assert "Confidence:" in visits.admin.submit(f"{visits.pages}mined-rules/", {"confidence": "nan"}).text


def test_an_analyst_sends_a_rule_and_a_record_to_the_experts(labeled, analyst, expert):
    young = [{"column": "age", "lt": 40}]
    assert analyst.ok("post", f"{labeled.api}ask-experts/", {"conditions": young})["label"] == "other"
    page = analyst.submit(f"{labeled.pages}ask-experts/", {"row": 5, "next": "https://example.org/"})
    assert "Sent." in page.text
    assert page.redirect_chain == [(f"{labeled.pages}mined-rules/", 302)]
    first = labeled.question(expert)
    expert.ok("post", f"/api/questions/{first['id']}/skip/")
    assert (first["conditions"], labeled.question(expert)["row"]) == (young, 5)


@pytest.mark.parametrize(
    ("call", "body", "message"),
    [
        ("ask-experts", {}, "either conditions or a row"),
        ("ask-experts", {"row": 5000}, "no such record"),
        ("ask-experts", {"conditions": [{"column": "patient id", "in": ["P001"]}]}, "no column"),
        ("peculiar", {"entity": "nope"}, "no column “nope”"),
        ("mined-rules", {"support": 0}, "greater than"),
        ("patterns", {"column": "drug", "patterns": ["GAXC"], "iupac": True}, "neither a base"),
        ("count-columns", {"column": "patient id", "patterns": ["P0"]}, "Experts can't see"),
        ("linked-rules", {"links": []}, "at least 1"),
    ],
)
def test_bad_requests_are_refused_at_once(visits, call, body, message):
    response = visits.admin.post(f"{visits.api}{call}/", body)
    assert (response.status_code, message in response.text) == (400, True), response.text


def test_rules_across_datasets_name_where_their_records_are(visits, patients):
    result = analyse(visits, "linked-rules", links=[link(visits, patients)])["result"]
    rule = result["rules"][0]
    assert "diagnosis is bipolar" in rule["text"]
    assert ({rule["dataset"], rule["other_dataset"]}, rule["hits"]) == ({visits.dataset.id, patients.dataset.id}, 12)
    assert sorted(table["linked"] for table in result["tables"]) == [300, 1200]


def test_only_datasets_that_one_may_read_can_be_linked_or_stay_visible(visits, patients):
    analyst, links = visits.add("analyst", "analyst"), [link(visits, patients)]
    seat = patients.dataset.members.create(user=analyst.user, role="expert")
    assert "You can read no dataset" in analyst.post(f"{visits.api}linked-rules/", {"links": links}).text
    assert "Patients" not in analyst.get(f"{visits.pages}linked-rules/").text
    seat.role = "analyst"
    seat.save()
    assert analyse(visits, "linked-rules", analyst, links=links)["result"]["rules"]
    assert state(visits, "linked-rules", visits.add("colleague", "analyst"))["result"] is None
    seat.delete()
    assert state(visits, "linked-rules", analyst)["result"] is None
    assert "bipolar" not in analyst.get(f"{visits.pages}linked-rules/").text


@pytest.mark.parametrize("removal", ["erase", "delete"])
def test_removing_data_of_a_linked_dataset_drops_what_was_found_in_it(visits, patients, removal):
    analyse(visits, "linked-rules", links=[link(visits, patients)])
    if removal == "erase":
        erase(patients, [{"column": "diagnosis", "in": ["bipolar"]}], 12)
    else:
        patients.dataset.delete()
    assert not Analysis.objects.exists()


def test_links_are_added_and_removed_on_the_page(visits, patients):
    address = f"{visits.pages}linked-rules/"
    suggested = re.findall(r'value="([^"]+)" selected', visits.admin.get(address).text)
    assert suggested == [f"{visits.dataset.id}:patient id", f"{patients.dataset.id}:id"]
    visits.admin.submit(address, {"left": f"{visits.dataset.id}:patient id", "right": f"{patients.dataset.id}:id"})
    assert state(visits, "linked-rules")["settings"] == {"links": [link(visits, patients)]}
    visits.admin.submit(address, {"remove": 0})
    run_jobs()
    assert state(visits, "linked-rules")["status"] == "idle"


def test_flagged_records_and_clusters_can_be_browsed(genes):
    found = analyse(genes, "patterns", column="sequence", patterns=["CTG"], both_strands=True, min_count=26, clusters=2)
    assert [(record["row"], record["matches"]) for record in found["result"]["records"]][:2] == [(0, 30), (1, 29)]
    subset = f"patterns:{found['id']}"
    assert [record["row"] for record in genes.records(subset=subset)] == [0, 1, 2, 3, 4]
    assert [record["row"] for record in genes.records(subset=f"{subset}-2")] == list(range(20))
    other = Person("other", admin=True).upload(findings.patients())
    assert other.admin.get(f"{other.api}records/", {"subset": subset}).status_code == 400


def test_a_refused_search_keeps_what_was_typed(genes):
    typed = {"column": "sequence", "patterns": "CAG, GAXC", "iupac": "on", "min_coverage": "12.5"}
    page = genes.admin.submit(f"{genes.pages}sequences/", typed).text
    assert "neither a base" in page
    assert "CAG\nGAXC" in page
    assert 'value="12.5"' in page


def test_counts_become_columns_for_questions_records_exports_and_later_files(genes):
    erase(genes, [{"column": "id", "in": ["gene1"]}], 1)
    settings = {"column": "sequence", "patterns": ["CAG", "GGG"]}
    assert analyse(genes, "count-columns", **settings)["result"] == {"columns": ["CAG count", "GGG count"]}
    assert analyse(genes, "count-columns", **settings)["error"] == "These counts are columns already."
    assert analyse(genes, "count-columns", **settings, both_strands=True)["result"]["columns"][0] == "CAG count (2)"
    genes.state("CAG count over 5 -> yes")
    genes.state("CAG count 5 or less -> no")
    file = SimpleUploadedFile("more.fa", b">new\n" + b"CAG" * 25)
    assert genes.admin.post(f"{genes.api}records/", {"file": file}, format="multipart").status_code == 202
    records = {record["row"]: record for record in genes.records()}
    assert [(records[row]["cells"]["CAG count"], records[row]["label"]) for row in (2, 30, 60)] == [
        ("28", "yes"),
        ("0", "no"),
        ("25", "yes"),
    ]
    assert genes.export().splitlines()[0].lstrip(b"\xef\xbb\xbf").count(b"count") == 4


def test_a_table_of_only_ids_and_sequences_gets_its_used_columns_from_counts(admin):
    team = admin.upload("id,sequence\n" + "".join(f"gene{at},{'CAG' * at}{'T' * 90}\n" for at in range(60)))
    assert not team.dataset.columns.used()
    analyse(team, "count-columns", column="sequence", patterns=["CAG"])
    assert [column.name for column in team.dataset.columns.used()] == ["CAG count"]


def test_counts_are_not_added_to_records_that_changed_meanwhile(genes, monkeypatch):
    widened = count_columns._widened

    def interrupted(segment, *arguments):
        result = widened(segment, *arguments)
        genes.dataset.segments.update(version="0" * 32)
        return result

    monkeypatch.setattr(count_columns, "_widened", interrupted)
    assert "records changed" in analyse(genes, "count-columns", column="sequence", patterns=["CAG"])["error"]
    assert genes.dataset.columns.count() == len(genes.records()[0]["cells"]) == 3
