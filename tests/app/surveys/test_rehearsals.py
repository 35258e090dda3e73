import io

import pandas as pd
import pytest

from oracle_ui.datasets.models import Dataset
from oracle_ui.surveys.models import Batch, Survey
from tests.support.team import Team, run_jobs


@pytest.fixture
def form(clinic):
    return {"dataset": clinic.dataset.id, "inputs": ["sex", "age"], "outputs": ["knee pain", "bmi"]}


def test_a_rehearsal_shows_the_truth_and_meets_it_with_every_record(clinic, analyst, survey, form):
    at = survey(analyst, **form, budget=60)
    assert any(one["support"] != one["truth"] for one in analyst.ok("get", at)["findings"]["itemsets"])
    analyst.ok("post", f"{at}resume/", {"budget": 1000})
    run_jobs()
    itemsets = analyst.ok("get", at)["findings"]["itemsets"]
    assert [one["support"] for one in itemsets] == pytest.approx([one["truth"] for one in itemsets])
    assert max(one["high"] - one["low"] for one in itemsets) == 0


def test_the_sample_holds_whole_records_as_typed_and_keeps_private_columns_private(clinic, admin, survey, form):
    admin.ok("post", f"{clinic.api}columns/", [{"name": "bmi", "use": "private"}])
    made = admin.ok("post", f"{survey(**form)}import/")
    team = Team(Dataset.objects.get(id=made["id"]), admin)
    typed = [record["cells"] for record in clinic.records()]
    cells = [record["cells"] for record in team.records()]
    assert sum(float(record.pop("sampling weight")) for record in cells) == pytest.approx(400)
    assert (len(cells), [record for record in cells if record not in typed]) == (30, [])
    assert team.dataset.columns.get(name="bmi").use == "private"
    assert clinic.dataset.events.filter(action="exported").count() == 1


def test_only_those_who_may_browse_rehearse(clinic, expert, analyst, survey, form):
    assert expert.post("/api/surveys/", form).status_code == 400
    assert "Clinic" not in expert.get("/surveys/", {"dataset": clinic.dataset.id}).text
    at = survey(analyst, **form)
    assert len(pd.read_csv(io.BytesIO(analyst.get(f"{at}sample.csv").content))) == 30
    clinic.dataset.members.filter(user=analyst.user).update(role="expert")
    assert analyst.get(at).status_code == analyst.get(f"{at}sample.csv").status_code == 404


def test_a_form_that_makes_no_sense_is_explained_and_stays_filled_in(admin, form):
    for change, message in [({"outputs": ["age"]}, "both an input"), ({"inputs": ["nope"]}, "no column")]:
        assert message in admin.post("/api/surveys/", form | change).json()["detail"]
    page = admin.submit("/surveys/", form | {"outputs": [], "budget": 77, "min_support": "0.25"}).text
    for kept in ("one or more outputs", 'name="inputs" value="sex" checked', 'value="77"', 'value="0.25" selected'):
        assert kept in page


def test_erasing_records_deletes_the_rehearsals(clinic, admin, survey, form):
    survey(**form)
    admin.ok("post", f"{clinic.api}erase/", {"text": "patient id is K00001", "expected": 1})
    assert (Survey.objects.count(), Batch.objects.count()) == (0, 0)


def test_a_rehearsal_goes_with_its_dataset(clinic, admin, survey, form):
    at = survey(**form)
    admin.ok("delete", clinic.api)
    assert admin.get(at).status_code == 404
    run_jobs()
    assert not Survey.objects.exists()
