"""What AGQ writes, it reads back as it was."""

import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from agq_site.commands.predict import predict
from learners import Answer, Learner
from learners.rules import Rule, Values
from learners.tables import read_cells, read_table
from learners.tables.writing import write_csv, write_parquet
from learners.tables.xlsx import write_xlsx

CELLS = ["+ve", "-ve", "'+ve", "''+ve", "'tis", "'", "=1+1", " =1", "@home", "-5", "'-5", "-", "'-", "é=", ""]


def written(write, table):
    return b"".join(write(table.schema, [table]))


@pytest.mark.parametrize(
    ("write", "name"), [(write_csv, "t.csv"), (write_xlsx, "t.xlsx"), (write_parquet, "t.parquet")]
)
def test_cells_and_headers_come_back_from_every_format(write, name):
    numbers = [str(number) for number in range(len(CELLS))]
    table = pa.table({"n": numbers, "+/-": CELLS, "=head": CELLS, "'=head": CELLS, "'quoted'": CELLS})
    assert read_cells(written(write, table), name).table.to_pydict() == table.to_pydict()


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("'=+-@ 1.a\t", max_size=5), min_size=1, max_size=8))
def test_any_mix_of_signs_and_apostrophes_comes_back_from_a_csv(cells):
    table = pa.table({"n": [str(number) for number in range(len(cells))], "cell": cells})
    assert read_cells(written(write_csv, table), "t.csv").table["cell"].to_pylist() == cells


def test_the_reader_says_when_it_took_apostrophes_off():
    assert "apostrophe" in read_cells(b"n,test\n1,'+ve\n", "t.csv").notes[0]
    assert read_cells(b"n,song\n1,'tis\n", "t.csv").notes == []


def test_predicting_on_its_own_output_changes_no_label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"age": range(20, 80), "test": ["+ve", "-ve"] * 30}).to_csv("first.csv", index=False)
    learner = Learner(read_table("first.csv"), ["ill", "well"])
    learner.tell(Rule((Values("test", ("+ve",)),)), Answer("ill", "almost_always"))
    learner.tell(Rule((Values("test", ("-ve",)),)), Answer("well", "almost_always"))
    learner.model().save("model.agq")
    CliRunner().invoke(predict, ["model.agq", "first.csv", "-o", "second.csv"])
    CliRunner().invoke(predict, ["model.agq", "second.csv", "-o", "third.csv"])
    third = pd.read_csv("third.csv")
    assert third["agq_label"].tolist() == third["label"].tolist() == ["ill", "well"] * 30
    assert set(third["test"]) == {"'+ve", "'-ve"}
