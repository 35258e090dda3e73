import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from agq_site.commands.patterns import patterns
from agq_site.commands.peculiar import peculiar
from agq_site.commands.rules import rules


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    patients = pd.DataFrame({"patient_id": range(400), "age": rng.integers(20, 80, 400), "drug": "none"})
    patients["retired"] = np.where(patients.age >= 65, "yes", "no")
    patients.loc[:9, "drug"] = "lithium\x1b"
    labs = pd.DataFrame({"patient_id": np.arange(1200) % 400, "TSH": rng.gamma(9, 0.2, 1200).round(1)})
    labs.loc[:9, "TSH"] = np.arange(478, 468, -1)
    with closing(sqlite3.connect("clinic.db")) as database:
        for name, table in {"patients": patients, "labs": labs}.items():
            table.to_csv(f"{name}.csv", index=False)
            table.to_sql(name, database, index=False)
    Path("genes.fa").write_text(">a\nGGTATAAAGG\n>b\nCCTTTATACC\n>c\nGGGGGGGGGG\n")
    Path("days.csv").write_text("seen,n\n03/04/2024,1\n05/06/2024,2\n01/02/2024,3\n")


def run(command, line, status=0):
    result = CliRunner().invoke(command, line, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.mark.parametrize("source", ["labs.csv", "clinic.db --table labs"])
def test_peculiar_lists_records_values_and_entities(source):
    output = run(peculiar, source)
    assert "TSH 478, where 99% are under" in output.splitlines()[3]
    assert "TSH: 478, 477" in output
    assert int(output.partition("Peculiar entities by patient_id")[2].split()[0]) < 10
    assert json.loads(run(peculiar, f"{source} --json --top 2"))["records"][1]["row"] == 1


def test_rules_are_sentences_with_counts():
    output = run(rules, "patients.csv --label retired")
    assert "Records aged 65 or over → retired is yes\n" in output
    assert "(100%), against 0% of the others" in output
    assert "No association rule" in run(rules, "patients.csv --ignore retired")
    assert "390  Records where drug is none" in run(rules, "patients.csv --itemsets --support 0.5")


@pytest.mark.parametrize(
    "sources",
    [
        "patients.csv labs.csv --link patient_id",
        "clinic.db --link patient_id",
        "clinic.db --link patients.patient_id=labs.patient_id",
    ],
)
def test_rules_across_tables(sources):
    output = run(rules, sources)
    assert "n patients, drug is" in output
    assert "by patient_id: 10 of 10 (100%)" in output
    assert "\x1b" not in output


def test_patterns_are_counted_marked_and_written():
    output = run(patterns, "genes.fa TATAWA --iupac --both-strands --clusters 2 --output counts.csv")
    assert "2 of 3 records flagged in sequence" in output
    assert "CC[TTTATA]CC" in output
    assert pd.read_csv("counts.csv")[["count of TATAWA", "cluster"]].values.tolist() == [[1, 1], [1, 1], [0, 2]]


def test_an_ambiguous_column_can_be_settled():
    assert "more than one way" in run(peculiar, "days.csv", 1)
    assert "2024-06-05" in run(peculiar, "days.csv --reading seen=day_first")


@pytest.mark.parametrize(
    ("command", "line", "message"),
    [
        (peculiar, "nowhere.csv", "neither a file nor"),
        (peculiar, "clinic.db", "The tables: labs, patients."),
        (peculiar, "labs.csv --ignore tsh", "no column “tsh”"),
        (rules, "labs.csv --support 0", "above 0"),
        (rules, "clinic.db --link age", "Fewer than two"),
        (rules, "clinic.db --link wards.id=labs.patient_id", "isn't TABLE.COLUMN"),
        (rules, "clinic.db labs.csv --link patient_id", "the same name"),
        (patterns, "genes.fa GAXC --iupac", "neither a base"),
        (patterns, "days.csv 47 --reading seen=day_first", "No column holds text"),
        (patterns, "genes.fa GG --output labs.csv", "exists already"),
    ],
)
def test_refusals_are_explained(command, line, message):
    assert message in run(command, line, 1)
