"""What a survey calls exact is the truth, or the survey says why it can't be had."""

import json
import sqlite3
import time
from contextlib import closing

import pandas as pd
import psycopg2
import pytest

from mining.deep_web import Form, FrameSource, Reply, SourceError, Survey, bins
from mining.deep_web.sources.opening import open_source
from tests.support.census import INPUTS, OUTPUTS, answering

YOUNG, OLD = bins([25])
NOTHING = answering(200, json.dumps({"meta": {"total": 0}, "hits": []}).encode())
WITH_AN_EMPTY_SEARCH = '{ sex = { values = ["Other", "Female", "Male"] } }'


def surveyed(declared, budget=40, survey=None):
    survey = survey or Survey(declared.form())
    with open_source(declared) as source:
        list(survey.run(source, budget))
    return survey.estimate()


@pytest.fixture(params=["sqlite", "postgresql"])
def table(request, tmp_path, declare):
    """Store one column `x` of the given type, and return a declaration of it as an input."""
    is_sqlite = request.param == "sqlite"
    location = tmp_path / "people.db" if is_sqlite else request.getfixturevalue("postgresql").new_database()

    def table(sql_type, cells, field, view="SELECT * FROM stored", more=""):
        with closing((sqlite3 if is_sqlite else psycopg2).connect(location)) as connection:
            cursor = connection.cursor()
            cursor.execute(f"CREATE TABLE stored (id INT, x {sql_type}, pain TEXT)")
            marks = "?, ?" if is_sqlite else "%s, %s"
            cursor.executemany(f"INSERT INTO stored VALUES ({marks}, 'yes')", list(enumerate(cells)))
            cursor.execute(f"CREATE VIEW people AS {view}")
            connection.commit()
        keys = f'database = "{location}"\ntable = "people"\nkey = ["id"]\noutputs = ["pain"]'
        return declare(f"[people]\n{keys}\ninputs.x = {field}\n{more}")

    return table


def test_words_for_missing_among_numbers_are_missing_and_not_zero(table):
    cells = ["20", " 25.0 ", "1e1", "40", "+61", "NA", "n/a ", "?", "", None]
    found = surveyed(table("TEXT", cells, "{ cuts = [25], missing = true }"))
    assert [found.support({"x": value}) for value in (YOUNG, OLD, None)] == pytest.approx([0.3, 0.2, 0.5])


def test_missing_numbers_are_outside_a_survey_that_does_not_ask_for_them(table):
    found = surveyed(table("TEXT", ["20", "40", "50", "60", "NA"], "{ cuts = [25] }"))
    assert (found.population, found.support({"x": YOUNG})) == (4, 0.25)


def test_a_float_is_binned_as_it_is_written_and_nan_is_missing(table):
    cells = [0.1, 0.2, float("nan"), float("inf")]
    found = surveyed(table("REAL", cells, "{ cuts = [0.1], missing = true }"))
    assert [found.support({"x": value}) for value in (*bins([0.1]), None)] == [0.25, 0.25, 0.5]


@pytest.mark.parametrize("cell", ["25,5", "<5", "40 years", "2024-01-13"])
def test_a_cell_that_is_no_number_is_refused_by_name(table, cell):
    with pytest.raises(SourceError, match=f"“x” holds “{cell}”"):
        surveyed(table("TEXT", ["20", cell], "{ cuts = [25] }"))


@pytest.mark.parametrize(
    ("cells", "values", "supports"),
    [
        (["1", "1.0", "2.0", "NA"], [1, 2], [0.5, 0.25, 0.25]),
        (["True", "true", "FALSE", ""], [True, False], [0.5, 0.25, 0.25]),
        (["NA", "DE", "?", "NULL"], ["NA", "DE"], [0.25, 0.25, 0.5]),
        (["?", "yes", "yes", None], ["?", "yes"], [0.25, 0.5, 0.25]),
    ],
)
def test_each_record_of_a_table_loaded_from_csv_is_in_one_cell(table, cells, values, supports):
    found = surveyed(table("TEXT", cells, f"{{ values = {json.dumps(values)}, missing = true }}"))
    assert found.population == 4
    assert [found.support({"x": value}) for value in (*values, None)] == supports


def test_a_statement_that_never_ends_is_cut_off(table):
    endless = (
        "WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id, 1 AS x, 'yes' AS pain FROM n"
    )
    with pytest.raises(SourceError, match=r"more than 0\.2 s"):
        surveyed(table("INT", [], "{ values = [1] }", endless, "limits.reply_seconds = 0.2"))


@pytest.mark.parametrize("method", ["GET", "POST"])
@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_keeps_the_terms_of_the_search(server, declare, people, method, status):
    server.faults = [answering(status, Location="/moved")]
    declared = declare(server.declaration(method=f'"{method}"'))
    with open_source(declared) as source:
        assert source.count({"sex": "Female"}) == (people["sex"][:400] == "Female").sum()


def test_see_other_is_followed_only_if_each_search_has_its_own_result(server, declare, people):
    declared = declare(server.declaration(method='"POST"', inputs='{ sex = { values = ["Female", "Male"] } }'))
    server.faults = [answering(303, Location="/result?sex=Female"), None, answering(303, Location="/result?sex=Male")]
    assert surveyed(declared).support({"sex": "Male"}) == (people["sex"][:400] == "Male").mean()
    server.faults = [answering(303, Location="/result"), None] * 2
    with pytest.raises(SourceError, match="different searches to one address"):
        surveyed(declared)


def test_one_deadline_covers_a_request_with_its_redirects(server, declare):
    def slowly_on(handler):
        time.sleep(0.2)
        handler.reply(307, headers={"Location": "/next"})

    server.faults = [slowly_on] * 4
    limits = "{ reply_seconds = 0.5, attempts = 1, requests_per_second = 1000 }"
    with pytest.raises(SourceError, match=r"more than 0\.5 s"):
        surveyed(declare(server.declaration(limits=limits)))


@pytest.mark.parametrize("status", [204, 404])
def test_a_status_for_an_empty_search_counts_as_none(server, declare, status):
    def unless_empty(handler):
        found = server.search(handler.asked)
        handler.reply(*((200, json.dumps(found).encode()) if found["hits"] else (status,)))

    server.faults = [unless_empty] * 100
    found = surveyed(declare(server.declaration(inputs=WITH_AN_EMPTY_SEARCH)))
    assert (found.population, found.fetched, found.support({"sex": "Other"})) == (400, 40, 0)


def test_an_address_that_finds_nothing_is_named_and_counted_again_later(server, declare):
    declared = declare(server.declaration())
    survey = Survey(declared.form())
    server.faults = [answering(404)] * 100
    with pytest.raises(SourceError, match=r"finds nothing .* address"):
        surveyed(declared, survey=survey)
    server.faults = []
    assert surveyed(declared, survey=survey).population == 400


@pytest.mark.parametrize("empty", [NOTHING, answering(404)], ids=["200", "404"])
@pytest.mark.parametrize("before", [0, 2, 5, 6, 12])
@pytest.mark.parametrize("paging", [{}, {"paging": '{ page = "page", first_page = 1, page_size = 10 }'}], ids=len)
def test_a_short_spell_of_empty_replies_changes_nothing(server, declare, people, empty, before, paging):
    server.faults = [None] * before + [empty] * 5
    found = surveyed(declare(server.declaration(**paging)))
    assert (found.population, found.fetched, found.biased_cells) == (400, 40, [])
    assert found.support({"sex": "Male"}) == pytest.approx((people["sex"][:400] == "Male").mean())


def test_after_a_long_spell_of_empty_pages_the_survey_can_go_on(server, declare):
    declared = declare(server.declaration())
    survey = Survey(declared.form())
    server.faults = [None] * 12 + [NOTHING] * 100
    with pytest.raises(SourceError, match="empty pages"):
        surveyed(declared, survey=survey)
    server.faults = []
    found = surveyed(declared, survey=survey)
    assert (found.fetched, found.biased_cells) == (40, [])


def test_a_stored_survey_that_empty_pages_had_ended_goes_on(people):
    form = Form(INPUTS, OUTPUTS)
    source = FrameSource(people)
    counts = [Reply("count", cell, source.count(form.query(cell)), []) for cell in range(form.size)]
    plan = Reply("plan", 0, 0, [], [(cell, 0, 1) for cell in range(form.size)])
    survey = Survey(form, replies=[*counts, plan, *(Reply("fetch", cell, 0, []) for cell in range(form.size))])
    list(survey.run(source, 60))
    assert (survey.estimate().fetched, survey.estimate().biased_cells) == (60, [])


@pytest.mark.parametrize("headers", [{"Retry_After": "100"}, {"X_RateLimit_Remaining": "0", "X_RateLimit_Reset": None}])
def test_a_403_that_asks_for_a_pause_is_waited_out(server, declare, headers):
    pauses = []
    server.faults = [answering(403, **{name: value or int(time.time()) + 100 for name, value in headers.items()})]
    with open_source(declare(server.declaration()), sleep=pauses.append) as source:
        assert source.count({}) == 400
    assert pauses == [pytest.approx(100, abs=5)]


def test_a_source_that_ignores_an_input_gives_no_estimate():
    class Deaf(FrameSource):
        def _matching(self, conditions):
            return super()._matching(())

    source = Deaf(pd.DataFrame({"sex": ["Female", "Male", "Male", "Male"] * 20, "pain": "yes"}))
    survey = Survey(source.form(["sex"], ["pain"]))
    with pytest.raises(SourceError, match="ignores the input"):
        list(survey.run(source, 40))
    with pytest.raises(SourceError, match="ignores the input"):
        survey.estimate()
