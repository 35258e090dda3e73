"""Simulated experts, and `agq simulate`."""

import pandas as pd
import pytest
from click.testing import CliRunner

from agq_site.commands.simulate import simulate
from learners import Answer, Question, Rule
from learners.simulation import CountingExpert

POOL, TRUTH = pd.DataFrame({"size": range(10)}), list("aaabbbbbbb")


@pytest.fixture
def run(patients, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients[0].assign(Outcome=patients[1]).to_csv("clinic.csv", index=False)
    return lambda *options: CliRunner().invoke(simulate, ["clinic.csv", "--answers", "10", "--runs", "1", *options])


def test_the_counting_expert_answers_from_the_true_labels():
    expert = CountingExpert(POOL, TRUTH, ["a", "b"])
    assert expert(Question(label="a", rule=Rule())) == Answer("a", "rarely")
    assert expert(Question(label="a", row=9)) == Answer("b")
    assert expert(Question(label="a", rule=Rule.parse("size over 50", POOL))) is None


def test_bias_moves_shares_but_not_single_records():
    expert = CountingExpert(POOL, TRUTH, ["a", "b"], bias=6)
    assert expert(Question(label="a", rule=Rule())).share in ("almost_never", "almost_always")
    assert [expert(Question(label="a", row=row)).label for row in range(10)] == TRUTH


def test_simulate_prints_questions_and_a_table_and_draws_a_new_picture(run, tmp_path):
    (tmp_path / "clinic-curves.png").write_text("mine")
    lines = run("--label", "outcome").stdout.splitlines()
    assert lines[0] == "Questions that bayes asked in the first run:"
    scores = {line.split()[0]: line.split()[2] for line in lines if line.startswith(("bayes", "uncertainty", "random"))}
    assert len(scores) == 3
    assert float(scores["bayes"].rstrip("%")) > 85
    assert (tmp_path / "clinic-curves.png").read_text() == "mine"
    assert (tmp_path / "clinic-curves-2.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--label", "result"], "no column “result”"),
        (["--label", "bmi"], "2 to 50 different values"),
        (["--label", "Outcome", "--strategy", "magic"], "feature-labeling"),
        (["--label", "Outcome", "--ignore", "height"], "no column “height”"),
        (["--label", "Outcome", "--picture", "clinic.csv"], ".png"),
    ],
)
def test_simulate_names_what_is_wrong(run, options, message):
    result = run(*options)
    assert result.exit_code in (1, 2)
    assert message in result.output
