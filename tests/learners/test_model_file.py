"""The model on its own, and `agq predict`."""

import csv
import io
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner

from agq_site.commands.predict import predict
from learners import Answer, Learner, Model, ModelError, Rule
from learners.model import portable
from learners.tables import ColumnFormat, Kind


@pytest.fixture(scope="module")
def learner(patients):
    return Learner(patients[0], ["ill", "well"], known=patients[1])


@pytest.fixture
def run(learner, tmp_path):
    def run(text, *options):
        learner.model().save(tmp_path / "model")
        (tmp_path / "new.csv").write_text(text)
        return CliRunner().invoke(predict, [str(tmp_path / "model"), str(tmp_path / "new.csv"), *options])

    return run


def test_a_saved_model_predicts_as_its_learner(learner, patients, tmp_path):
    learner.model().save(tmp_path / "model")
    model = Model.load(tmp_path / "model")
    assert model.columns == ["age", "pain", "site", "bmi"]
    assert np.array_equal(model.predict_proba(patients[0]), learner.predict_proba(patients[0]))


def test_the_decision_rule_and_new_names_are_kept(learner, patients):
    pool, chances = patients[0], learner.predict_proba(patients[0])
    model = learner.model().with_decision({"ill": 3}, 0.9).with_labels({"ill": "sick"})
    expected = np.where(chances[:, 0] >= 0.75, "sick", np.where(chances[:, 1] >= 0.9, "well", None))
    assert set(expected) == {"sick", "well", None}
    assert list(Model.from_bytes(model.to_bytes()).predict(pool)) == list(expected)


def test_no_landmark_is_a_record():
    pool = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 6)), columns=list("abcdef"))
    learner = Learner(pool, ["x", "y"])
    learner.tell(Rule(), Answer("x"))
    exponents = np.load(io.BytesIO(learner.model().to_bytes()))["exponents"].reshape(6, 61, -1)
    ranks = pool.rank().to_numpy(dtype=int) - 1
    assert sum(table[codes] for table, codes in zip(exponents, ranks.T, strict=True)).max() < -0.01


def test_formats_say_how_cells_are_read(learner):
    formats = [ColumnFormat("bmi", Kind.NUMBER, missing_codes=("0",), convention="comma")]
    model = Model.from_bytes(learner.model().with_formats(formats).to_bytes())
    table = pa.table({"age": ["60", "61"], "pain": ["MILD", "mild"], "site": ["1", ""], "bmi": ["27,500", "0"]})
    frame = model.read(table)
    assert frame["bmi"].tolist() == pytest.approx([27.5, np.nan], nan_ok=True)
    assert frame["pain"].tolist() == ["mild", "mild"]


def test_other_files_are_refused(learner, monkeypatch):
    whole = learner.model().to_bytes()
    for data in (b"", pickle.dumps({}), whole[:5000], whole[:3000] + b"x" * 9 + whole[3009:]):
        with pytest.raises(ModelError, match="not an AGQ model"):
            Model.from_bytes(data)
    monkeypatch.setattr(portable, "FORMAT", 0)
    with pytest.raises(ModelError, match="Upgrade"):
        Model.from_bytes(whole)


def test_predict_keeps_cells_and_adds_label_and_confidence(run):
    result = run("label;Age;pain;site;bmi\n007;80;Severe;west;27,5\n=1+1;25;none;north;\n")
    header, first, second = csv.reader(io.StringIO(result.stdout))
    assert header == ["label", "Age", "pain", "site", "bmi", "agq_label", "agq_confidence"]
    assert first[:6] == ["007", "80", "Severe", "west", "27,5", "ill"]
    assert (second[0], second[5]) == ("'=1+1", "well")
    assert 0.9 < float(second[6]) <= 1


@pytest.mark.parametrize(
    ("text", "message"), [("age,pain\n1,none\n", "no column “site”"), ("age,pain,site,bmi\nold,none,east,2\n", "“old”")]
)
def test_predict_names_what_it_cannot_read(run, text, message):
    result = run(text)
    assert result.exit_code == 1
    assert message in result.output


def test_predict_never_overwrites_its_input(run, tmp_path):
    assert run("age\n1\n", "-o", str(tmp_path / "new.csv")).exit_code == 2
    assert (tmp_path / "new.csv").read_text() == "age\n1\n"
