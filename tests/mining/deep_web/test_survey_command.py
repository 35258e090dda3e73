import json

import pandas as pd
import pytest
from click.testing import CliRunner

from agq_site.cli import main
from tests.support.census import answering


@pytest.fixture
def run(tmp_path, monkeypatch, server):
    monkeypatch.setenv("AGQ_HOME", str(tmp_path))
    (tmp_path / "sources.toml").write_text(server.declaration())
    return lambda *arguments: CliRunner().invoke(main, ["survey", *map(str, arguments)])


def test_a_declared_source_is_reported_in_sentences(run):
    lines = run("registry", "--budget", 40).stdout.splitlines()
    assert lines[0] == "40 of 400 records, from 6 counting and 40 fetching requests"
    assert any(line.endswith("exact  Records where sex is Male") for line in lines)
    assert any(line.endswith("%  Records where income is <=50K") for line in lines)


def test_the_same_command_goes_on_after_a_failure(run, server, tmp_path):
    server.faults = [None] * 30 + [answering(403)]
    failed = run("registry", "--budget", 40)
    assert (failed.exit_code, "goes on from them" in failed.stderr, "credentials" in failed.stderr) == (1, True, True)
    report = json.loads(run("registry", "--budget", 40, "--json").stdout)
    assert (report["fetched"], report["http_requests"], len(server.seen)) == (40, 16, 47)
    assert not list(tmp_path.glob("survey-*.jsonl"))


def test_biased_cells_are_listed(run, server):
    server.top = 30
    output = run("registry", "--budget", 60).stdout
    assert "The estimates are biased" in output
    assert "  Records where sex is Male and marital status is Married: at most" in output


def test_a_rehearsal_writes_its_weighted_sample_as_harmless_text(run, people, tmp_path):
    people[:300].assign(note="=1+1").to_csv(tmp_path / "people.csv", index=False)
    arguments = [tmp_path / "people.csv", "--input", "age", "--output", "income", "--budget", 50]
    assert run(*arguments, "--sample", tmp_path / "sample.csv").exit_code == 0
    sample = pd.read_csv(tmp_path / "sample.csv")
    assert (len(sample), sample["sampling weight"].sum(), set(sample["note"])) == (50, pytest.approx(300), {"'=1+1"})
    assert "must be a new file" in run(*arguments, "--sample", tmp_path / "people.csv").stderr


def test_an_address_is_not_a_source(run, server):
    result = run(server.url)
    assert (result.exit_code, server.seen) == (1, [])
    assert "It declares: registry" in result.stderr
