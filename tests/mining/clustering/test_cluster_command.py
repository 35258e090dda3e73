import json

import pandas as pd
import pytest
from click.testing import CliRunner

from agq_site.commands.cluster import cluster


@pytest.fixture
def run(tmp_path, monkeypatch, three_kinds):
    monkeypatch.chdir(tmp_path)
    three_kinds[0].to_csv("t.csv", index=False)
    return lambda *options, typed=None: CliRunner().invoke(cluster, ["t.csv", *options], input=typed)


def test_it_suggests_describes_and_writes_the_groups(run, three_kinds):
    report = json.loads(run("--json", "--output", "groups.csv", "--ignore", "crp").stdout)
    assert report["columns"] == ["age", "site"]
    assert [(group["size"], group["precision"]) for group in report["groups"]] == [(90, 1), (60, 1), (30, 1)]
    assert (pd.read_csv("groups.csv").group == three_kinds[1] + 1).all()


def test_answers_typed_in_are_saved_undone_and_resumed(run):
    assert "≠" in run("--ask", "2", "--answers", "a.csv", typed="y\nundo\nn\n?\n").stderr
    run("--ask", "5", "--answers", "a.csv", typed="n\nquit\n")
    assert pd.read_csv("a.csv").same.tolist() == ["no", "?", "no"]


def test_a_file_whose_only_answer_was_undone_can_be_resumed(run):
    run("--ask", "2", "--answers", "a.csv", typed="y\nundo\nquit\n")
    run("--ask", "1", "--answers", "a.csv", typed="n\n")
    assert pd.read_csv("a.csv").same.tolist() == ["no"]


def test_naming_groups_labels_every_record(run, three_kinds):
    names = "--name 1 mild almost_always --name 2 =severe almost_always --name 3 mild almost_always"
    assert "Labels: mild 120, =severe 60" in run(*names.split(), "-o", "out.csv").stdout
    assert ((pd.read_csv("out.csv").label == "'=severe") == (three_kinds[1] == 1)).all()


def test_contradictions_in_a_spreadsheet_of_answers_are_shown(run, tmp_path):
    (tmp_path / "a.csv").write_text("First;Second;Same\n0;1;Yes\n\n1;2;TRUE\n0;2;no\n")
    assert "Left out: rows 0 and 2 are different kinds" in run("--answers", "a.csv").stdout


def test_like_ranks_the_unmarked_records(run):
    rows = json.loads(run("--like", "170", "--unlike", "0", "--json").stdout)["more_like_these"]
    assert len(rows) == 10
    assert set(rows) <= set(range(150, 180)) - {170}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--groups", "0"], "from 1 to 100"),
        (["--ignore", "bmi"], "no column “bmi”"),
        (["--output", "t.csv"], "different files"),
        (["--answers", "absent.csv"], "absent.csv"),
        (["--name", "1", "a", "usually"], "two different names"),
        (["--name", "1", "a", "usually", "--name", "9", "b", "usually"], "no group 9"),
        (["--name", "1", "a", "usually", "--ask", "1"], "--ask first"),
        (["--like", "999"], "0 to 179"),
    ],
)
def test_bad_options_fail_with_their_cause(run, options, message):
    result = run(*options)
    assert result.exit_code
    assert message in result.stderr


def test_groups_found_in_a_text_are_labeled_by_that_text(run):
    topics = ["refund money back please", "parcel delivery late again"]
    notes = [f"{topics[row % 2]} ticket {row}" for row in range(200)]
    pd.DataFrame({"note": notes}).to_csv("t.csv", index=False)
    names = "--name 1 first almost_always --name 2 second almost_always"
    run("--text", "note", "-k", "2", *names.split(), "-o", "out.csv")
    written = pd.read_csv("out.csv")
    assert written["group"].value_counts().tolist() == [100, 100]
    assert written["label"].tolist() == written["group"].map({1: "first", 2: "second"}).tolist()
