import gzip
import logging
import time
from email.utils import formatdate

import numpy as np
import pandas as pd
import pytest

from mining.deep_web import BiasWarning, SourceError, SurveyError, bins, estimate_supports
from mining.deep_web.sources.client import Pace
from mining.deep_web.sources.opening import open_source
from tests.support.census import INPUTS, OUTPUTS, SearchServer, answering, datasette

WOMEN = {"sex": "Female"}


@pytest.fixture
def women(people):
    return people[:400].query("sex == 'Female'")


@pytest.fixture
def count(server, declare):
    """Count the women through the server. `count.pauses` has the pauses asked for, which are not really made."""

    def count(**changes):
        with open_source(declare(server.declaration(**changes)), sleep=count.pauses.append) as source:
            return source.count(WOMEN)

    count.pauses = []
    return count


def test_a_real_datasette_is_surveyed(people, declare, tmp_path):
    table = people[:1500].sort_values("income")
    with datasette(table, tmp_path) as address:
        declared = declare(f"""[census]{address}
            limits.requests_per_second = 1000
            outputs = ["income", "hours"]
            cuts.hours = [34, 40]
            inputs.workclass = {{ values = ["Private", "Public"], missing = {{ workclass__isnull = 1 }} }}
            inputs.age = {{ cuts = [40], gt = "age__gt", lte = "age__lte" }}
        """)
        form = declared.form()
        with open_source(declared) as source:
            inputs = {name: field.values for name, field in form.inputs.items()}
            result = estimate_supports(source, inputs, form.outputs, 120, cuts=form.cuts)
    assert (result.population, result.fetched, result.biased_cells) == (1500, 120, [])
    assert result.support({"workclass": None}) == pytest.approx(table["workclass"].isna().mean())
    low, high = result.interval({"income": ">50K"})
    assert abs(result.support({"income": ">50K"}) - (table["income"] == ">50K").mean()) < high - low < 0.17


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"method": '"POST"'},
        {"count": None, "count_header": '"X-Total-Count"'},
        {"paging": '{ offset = "offset" }'},
        {"paging": '{ page = "page", first_page = 1, limit = "limit" }'},
        {"paging": '{ page = "page", first_page = 1, page_size = 10 }'},
    ],
    ids=str,
)
def test_every_kind_of_paging_reaches_the_same_records(server, declare, women, changes):
    with open_source(declare(server.declaration(**changes))) as source:
        assert source.count(WOMEN) == len(women)
        for offset, limit in [(0, 1), (17, 3), (52, 7), (len(women) - 1, 5), (len(women), 1)]:
            assert [one["age"] for one in source.fetch(WOMEN, offset, limit)] == list(women["age"][offset:][:limit])


def test_bins_reach_a_form_whose_bounds_are_inclusive(server, declare, people):
    inputs = '{ age = { cuts = [30, 50], gte = "min_age", lte = "max_age", step = 1 } }'
    with open_source(declare(server.declaration(inputs=inputs))) as source:
        counts = [source.count({"age": interval}) for interval in bins([30, 50])]
    assert counts == pd.cut(people["age"][:400], [0, 30, 50, 99]).value_counts(sort=False).tolist()


def test_a_source_without_paging_is_asked_once_a_cell_and_called_biased(server, declare):
    with open_source(declare(server.declaration(paging='{ limit = "limit" }'))) as source, pytest.warns(BiasWarning):
        result = estimate_supports(source, INPUTS, OUTPUTS, 100)
    assert (result.fetched, result.fetch_requests, len(result.biased_cells)) == (100, 6, 6)


def test_requests_keep_to_the_rate_limit(server, declare):
    with open_source(declare(server.declaration(limits="{ requests_per_second = 20 }"))) as source:
        start = time.time()
        for _ in range(6):
            source.count(WOMEN)
    assert server.seen[-1]["at"] - start >= 5 / 20


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(server, count, women, as_date):
    server.faults = [answering(429, Retry_After=formatdate(time.time() + 100, usegmt=True) if as_date else "100")]
    assert count() == len(women)
    assert count.pauses == [pytest.approx(100, abs=5)]


def test_a_long_retry_after_stops_the_survey_and_holds_for_the_next_one(server, declare):
    server.faults, pace = [answering(503, Retry_After="3600")], Pace()
    for _ in range(2):
        with open_source(declare(server.declaration()), pace=pace) as source, pytest.raises(SourceError, match="pause"):
            source.count(WOMEN)
    assert len(server.seen) == 1


def test_passing_faults_are_retried_after_growing_pauses(server, count, women):
    def hang_up(handler):
        handler.close_connection = True

    server.faults = [answering(500), hang_up, answering(503, Retry_After="soon"), answering(502)]
    assert count(limits="{ backoff_seconds = 10 }") == len(women)
    assert np.divide(count.pauses, [10, 20, 40, 80]) == pytest.approx(1, abs=0.3)


def test_attempts_are_capped(server, count):
    server.faults = [answering(500)] * 9
    with pytest.raises(SourceError, match="status 500, at attempt 6 of 6"):
        count()
    assert len(server.seen) == 6


@pytest.mark.parametrize("opening", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n"])
def test_a_reply_that_drips_is_cut_off(server, count, opening):
    def drip(handler):
        handler.wfile.write(opening)
        for _ in range(400):
            handler.wfile.write(b" ")
            time.sleep(0.02)

    server.faults = [drip]
    with pytest.raises(SourceError, match=r"more than 0\.2 s"):
        count(limits="{ reply_seconds = 0.2, attempts = 1 }")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (answering(200, b" " * 60_000), "more than 50,000 bytes"),
        (answering(200, gzip.compress(b" " * 5_000_000), Content_Encoding="gzip"), "more than 50,000 bytes"),
        (answering(200, b"{}", Content_Encoding="gzip, gzip"), "compressed"),
        (answering(200, b"<html>Sign in</html>"), "not JSON"),
        (answering(200, b"[" * 40_000), "not JSON"),
        (answering(200, b'{"meta": {"total": -3}}'), "no whole number at “meta.total”"),
        (answering(200, b"[]"), "no whole number"),
        (answering(401), "credentials"),
        (answering(403), "credentials"),
        (answering(400), "status 400"),
    ],
)
def test_a_lasting_fault_is_explained_and_not_retried(server, count, fault, message):
    server.faults = [fault]
    with pytest.raises(SourceError, match=message):
        count(limits="{ reply_bytes = 50000 }")
    assert len(server.seen) == 1


def test_a_redirect_within_the_host_is_followed_but_not_for_ever(server, count, women):
    server.faults = [answering(302, Location="/moved?sex=Female")]
    assert count() == len(women)
    server.faults = [answering(302, Location="/again")] * 10
    with pytest.raises(SourceError, match="redirects more than"):
        count()


def test_a_redirect_to_another_host_or_port_is_refused(server, count, people):
    with SearchServer(people[:10]) as other:
        for target in (other.url, server.url.replace("127.0.0.1", "localhost")):
            server.faults, server.seen = [answering(307, Location=target)], []
            with pytest.raises(SourceError, match="another host"):
                count()
            assert (len(server.seen), other.seen) == (1, [])


def test_credentials_come_from_the_environment_and_reach_only_the_source(server, count, monkeypatch, caplog):
    secrets = {"headers": '{ Authorization = "Bearer ${REGISTRY_KEY}" }', "parameters": '{ key = "${REGISTRY_KEY}" }'}
    with pytest.raises(SurveyError, match="variable REGISTRY_KEY"):
        count(**secrets)
    monkeypatch.setenv("REGISTRY_KEY", "s3cret")
    server.faults = [answering(400, b"unknown key s3cret")]
    with caplog.at_level(logging.INFO), pytest.raises(SourceError) as refusal:
        count(**secrets)
    assert (server.seen[0]["headers"]["Authorization"], server.seen[0]["asked"]["key"]) == ("Bearer s3cret", "s3cret")
    assert "s3cret" not in f"{refusal.value}{caplog.text}"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"url": '"file:///data.json"'}, "url: .*scheme"),
        ({"url": None}, "either url or database"),
        ({"recods": '"hits"'}, "recods: Extra inputs"),
        ({"count": None}, "either count or count_header"),
        ({"paging": '{ page = "page" }'}, "first_page"),
        ({"inputs": "{ age = { cuts = [30] } }"}, "inputs.age: cuts need"),
        ({"inputs": '{ age = { cuts = [30], gte = "a", lte = "b" } }'}, "need step"),
        ({"inputs": '{ sex = { values = ["F"], missing = true } }'}, "missing must give"),
        ({"outputs": '["sex"]'}, "“registry”: “sex” can't be both"),
        ({"outputs": "[oops"}, "not valid TOML"),
    ],
)
def test_a_faulty_declaration_is_refused_with_its_place(server, declare, changes, message):
    with pytest.raises(SurveyError, match=message):
        declare(server.declaration(**changes))
