import io
import json
import time

import pandas as pd
import pytest
from click.testing import CliRunner
from django.utils import timezone

from agq_site.cli import main
from mining import estimate_supports
from mining.deep_web import Estimate, FrameSource, estimates
from oracle_ui.datasets.models import Dataset
from oracle_ui.jobs import worker
from oracle_ui.jobs.kinds import Queue
from oracle_ui.jobs.models import Job
from oracle_ui.surveys import running
from oracle_ui.surveys.models import Batch, Survey
from tests.support.census import INPUTS, OUTPUTS, SearchServer, answering, census
from tests.support.team import Person, Team, run_jobs

START = {"source": "registry", "budget": 30}


def searches(server):
    return [json.dumps(request["asked"]) for request in server.seen]


def test_the_api_the_command_and_python_find_the_same(admin, server, survey, settings, monkeypatch):
    monkeypatch.setattr(running, "SLICE_SECONDS", 0)
    served = admin.ok("get", survey(seed=4))
    arguments = ["survey", "registry", "--sources", str(settings.SURVEY_SOURCES), "--budget=30", "--seed=4", "--json"]
    printed = json.loads(CliRunner().invoke(main, arguments).stdout)
    returned = estimate_supports(FrameSource(census(400)), INPUTS, OUTPUTS, 30, 4).frequent_itemsets()
    assert served["findings"]["itemsets"] == [one | {"truth": None} for one in printed["itemsets"]]
    assert [one["support"] for one in printed["itemsets"]] == [one.support for one in returned]
    counted = [served[key] for key in ("status", "fetched", "count_requests", "fetch_requests", "http_requests")]
    assert counted == ["finished", 30, 6, 30, 36]


def test_a_failed_survey_keeps_its_findings_and_goes_on_without_asking_anything_twice(admin, server, survey):
    server.faults = [None] * 20 + [answering(403)]
    failed = admin.ok("get", at := survey())
    assert (failed["status"], failed["fetched"], failed["findings"]["population"]) == ("failed", 14, 400)
    assert "credentials" in admin.get(at.removeprefix("/api")).text
    admin.ok("post", f"{at}resume/")
    run_jobs()
    assert (admin.ok("get", at)["status"], len(searches(server)), len(set(searches(server)))) == ("finished", 37, 36)


def test_a_hanging_source_gives_up_its_worker_after_each_attempt(admin, server, survey, declare, monkeypatch):
    slices = []
    run = running._Slice.run
    monkeypatch.setattr(running._Slice, "run", lambda self: (run(self), slices.append(len(server.seen))))
    monkeypatch.setattr(running, "SLICE_SECONDS", 0.1)
    declare(server.declaration(limits="{ reply_seconds = 0.5, attempts = 3, backoff_seconds = 0.01 }"))
    server.faults = [lambda _: time.sleep(1)] * 3
    at = survey()
    assert "more than 0.5 s" in admin.ok("get", at)["error"]
    assert slices == [1, 2, 3]


def test_a_job_that_dies_loses_no_reply(admin, server, monkeypatch):
    at = admin.ok("post", "/api/surveys/", START)["id"]
    with monkeypatch.context() as patch:
        patch.setattr(running._Slice, "_note_margin", lambda *_: 1 / 0)
        worker.work(Queue.MINING)
    assert admin.ok("get", f"/api/surveys/{at}/")["fetched"] == 20
    Job.objects.update(due=timezone.now())
    run_jobs()
    assert (admin.ok("get", f"/api/surveys/{at}/")["fetched"], len(server.seen)) == (30, 36)


def test_a_survey_that_failed_after_its_last_record_ends_without_a_request(admin, server, survey):
    at = survey()
    Survey.objects.update(status="failed", sample=None)
    admin.ok("post", f"{at}resume/")
    run_jobs()
    assert (admin.get(f"{at}sample.csv").status_code, len(server.seen)) == (200, 36)


@pytest.mark.parametrize(("most", "note"), [(30, "the search stops at 25%"), (0, "Only single values and pairs")])
def test_where_itemsets_are_too_many_the_page_says_which_it_lists(admin, server, survey, monkeypatch, most, note):
    whole = Estimate.frequent_itemsets

    def capped(estimate, support, length):
        monkeypatch.setattr(estimates, "MAX_CANDIDATES", 1000 if length == 2 else most)
        return whole(estimate, support, length)

    monkeypatch.setattr(Estimate, "frequent_itemsets", capped)
    assert note in admin.get(survey(min_support=0.01).removeprefix("/api")).text


def test_a_larger_budget_narrows_the_margin(admin, server, survey):
    at = survey()
    assert "larger budget" in admin.post(f"{at}resume/").json()["detail"]
    admin.ok("post", f"{at}resume/", {"budget": 120})
    assert admin.post(f"{at}resume/", {"budget": 130}).status_code == admin.get(f"{at}sample.csv").status_code == 409
    run_jobs()
    margins = dict(admin.ok("get", at)["margins"])
    assert margins[120] < 0.6 * margins[30]


def test_a_long_pause_is_spent_in_the_queue_and_holds_for_the_next_survey(admin, server):
    server.faults = [None] * 10 + [answering(429, Retry_After=60)]
    at = f"/surveys/{admin.ok('post', '/api/surveys/', START)['id']}/"
    worker.work(Queue.MINING)
    assert (Job.objects.get().due - timezone.now()).total_seconds() == pytest.approx(60, abs=10)
    assert "The next request waits for" in admin.get(at).text
    assert admin.post("/api/surveys/", START).status_code == 409
    admin.submit(at, {"action": "stop"})
    run_jobs()
    assert [admin.ok("get", f"/api{at}")[key] for key in ("status", "fetched")] == ["stopped", 4]
    admin.ok("post", "/api/surveys/", START)
    worker.work(Queue.MINING)
    assert len(server.seen) == 11


def test_the_sample_becomes_a_dataset_whose_weights_no_question_uses(admin, server, survey):
    made = admin.ok("post", f"{survey(budget=60)}import/", {"labels": ["rich", "poor"]})
    team = Team(Dataset.objects.get(id=made["id"]), admin)
    assert [team.status()[key] for key in ("status", "rows", "name")] == ["ready", 60, "Sample of registry"]
    assert [column.name for column in team.dataset.columns.exclude(use="used")] == ["sampling weight"]
    assert pd.read_csv(io.BytesIO(team.export()))["sampling weight"].sum() == pytest.approx(400)


def test_a_sources_text_stays_text(admin, declare, survey):
    table = census(400).assign(relationship="<b>x</b>\0", note="=1+1", born="01/02/2003")
    with SearchServer(table) as server:
        declare(server.declaration())
        at = survey()
    assert "&lt;b&gt;x&lt;/b&gt;" in admin.get(at.removeprefix("/api")).text
    assert set(pd.read_csv(io.BytesIO(admin.get(f"{at}sample.csv").content))["note"]) == {"'=1+1"}
    team = Team(Dataset.objects.get(id=admin.ok("post", f"{at}import/")["id"]), admin)
    assert [team.records()[0]["cells"][name] for name in ("note", "born")] == ["=1+1", "01/02/2003"]


def test_the_page_names_the_searches_that_show_only_their_top_results(admin, server, survey, declare):
    declare(server.declaration(max_results="80"))
    page = admin.get(survey().removeprefix("/api")).text
    assert "The estimates are biased" in page
    assert "sex is Male and marital status is Married: at most 80 of" in page


def test_no_address_in_a_request_is_fetched_and_none_is_shown(admin, server, survey):
    with SearchServer(census(20)) as other:
        assert admin.post("/api/surveys/", {"source": other.url}).status_code == 400
        assert "No source of that name" in admin.submit("/surveys/", {"source": other.url}).text
        assert admin.post("/api/surveys/", {"source": "registry", "url": other.url}).status_code == 400
        at = survey()
    assert other.seen == []
    for address in (at, at.removeprefix("/api"), "/api/sources/", "/surveys/"):
        assert server.url not in admin.get(address).text


def test_a_source_is_for_admins_and_its_listed_users_while_they_are_listed(admin, server, survey, declare):
    listed, other = Person("listed"), Person("other")
    declare(server.declaration(users='["listed"]'))
    at = survey(listed)
    assert [len(person.ok("get", "/api/sources/")) for person in (admin, listed, other)] == [1, 1, 0]
    assert [person.get(at).status_code for person in (admin, listed, other)] == [200, 200, 404]
    assert ['href="/surveys/"' in person.get("/").text for person in (admin, listed, other)] == [True, True, False]
    assert (other.post("/api/surveys/", START).status_code, listed.post(f"{at}import/").status_code) == (400, 403)
    declare(server.declaration())
    assert (listed.get(at).status_code, listed.ok("get", "/api/surveys/")["results"]) == (404, [])


def test_a_faulty_file_of_sources_is_explained_to_admins_alone(admin, server, declare):
    declare(server.declaration(records=None))
    assert "records: Field required" in admin.get("/surveys/").text
    assert "Tell whoever runs this server" in Person("other").get("/api/sources/").json()["detail"]


def test_a_survey_does_not_go_on_with_a_changed_form(admin, server, survey, declare):
    at = survey()
    declare(server.declaration(outputs='["hours"]'))
    admin.ok("post", f"{at}resume/", {"budget": 50})
    run_jobs()
    assert "Start a new survey" in admin.ok("get", at)["error"]
    assert admin.get(f"{at}sample.csv").status_code == 200


def test_deleting_a_survey_removes_its_records_and_its_job(admin, server, survey):
    admin.ok("post", f"{(at := survey())}resume/", {"budget": 50})
    admin.ok("delete", at)
    assert (Batch.objects.count(), Job.objects.count(), admin.get(at).status_code) == (0, 0, 404)


def test_bad_input_is_refused(admin, server, survey):
    changes = [{"budget": 0}, {"budget": 10**30}, {"min_support": "nan"}, {"seed": 2**31}, {"source": "a\0"}]
    for change in [*changes, {"method": "best"}, {"dataset": 1}, {"inputs": ["sex"]}]:
        assert admin.post("/api/surveys/", START | change).status_code == 400, change
    assert admin.post(f"{survey()}import/", {"labels": ["same", "same"]}).status_code == 400
    assert admin.get(f"/api/surveys/{10**30}/").status_code == 404
    assert not Dataset.objects.exists()
