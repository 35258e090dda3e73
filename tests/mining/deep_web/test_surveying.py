"""How a survey spends its budget, on sources that misbehave."""

from collections import Counter
from itertools import islice

import numpy as np
import pytest

from mining.deep_web import (
    BiasWarning,
    Form,
    FrameSource,
    Method,
    SourceError,
    Survey,
    SurveyError,
    bins,
    estimate_supports,
)
from mining.deep_web.allocation import rows_in_cell
from tests.support.census import INPUTS, OUTPUTS


class Watched(FrameSource):
    """Notes each record that it gives out, and fails at request number `fails_at`."""

    def __init__(self, table, fails_at=None, top=None):
        super().__init__(table.rename_axis("id").reset_index())
        self.given, self.counts, self.fetches, self.fails_at, self.top = [], 0, 0, fails_at, top

    def count(self, query):
        self.counts += 1
        return super().count(query)

    def fetch(self, query, offset, limit):
        self.fetches += 1
        if self.fetches == self.fails_at:
            raise KeyboardInterrupt
        records = super().fetch(query, offset, limit if self.top is None else max(0, min(limit, self.top - offset)))
        self.given += [record["id"] for record in records]
        return records


@pytest.mark.parametrize("method", Method)
def test_the_budget_is_spent_exactly_on_different_records_and_requests_are_reported(people, method):
    source = Watched(people)
    result = estimate_supports(source, {**INPUTS, "sex": ["Female", "Male", "Other"]}, OUTPUTS, 333, method=method)
    assert len(source.given) == len(set(source.given)) == result.fetched == 333
    assert (result.count_requests, result.fetch_requests) == (source.counts, source.fetches)
    assert source.counts == 9
    assert result.biased_cells == []


def test_a_seed_decides_the_sample(people):
    sources = [Watched(people) for _ in range(3)]
    for source, seed in zip(sources, (1, 1, 2), strict=True):
        estimate_supports(source, INPUTS, OUTPUTS, 60, seed)
    assert sources[0].given == sources[1].given != sources[2].given


def test_records_come_in_runs_only_while_their_order_says_nothing(people):
    def requests(table, **options):
        return estimate_supports(FrameSource(table), INPUTS, OUTPUTS, 600, **options).fetch_requests

    assert requests(people) < 300
    assert requests(people.sort_values("income")) == requests(people, max_run=1) == 600


def test_an_interrupted_survey_goes_on_without_asking_anything_twice(people, tmp_path):
    source, journal = Watched(people, fails_at=70), tmp_path / "journal.jsonl"
    with pytest.raises(KeyboardInterrupt):
        estimate_supports(source, INPUTS, OUTPUTS, 200, journal=journal)
    with journal.open("a") as file:
        file.write('["fetch", 2, 17, [{"inc')
    for budget in (200, 200, 260):
        result = estimate_supports(source, INPUTS, OUTPUTS, budget, journal=journal)
        assert len(source.given) == len(set(source.given)) == len(result.sample) == budget
    assert source.counts == 6
    assert journal.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("method", ["act", "dir"])
def test_interruptions_change_nothing_about_the_sample(people, method):
    source, form = FrameSource(people), Form(INPUTS, OUTPUTS)
    replies = []
    while some := list(islice(Survey(form, method, 3, replies).run(source, 200), 7)):
        replies += some
    assert replies == list(Survey(form, method, 3).run(source, 200))


def test_every_unseen_record_of_a_cell_is_as_likely_as_any_other():
    random, times = np.random.default_rng(0), Counter()
    for _ in range(1500):
        drawn = [at for start, n in rows_in_cell([7, 2, 30], 12, 5, 3, random) for at in range(start, start + n)]
        assert len(set(drawn)) == len(drawn) == 5
        times.update(drawn)
    assert set(times) == set(range(12)) - {2, 7}
    assert list(times.values()) == pytest.approx([750] * 10, rel=0.08)


def test_a_file_that_is_not_this_surveys_journal_is_left_alone(people, tmp_path):
    journal = tmp_path / "journal.jsonl"
    estimate_supports(FrameSource(people), INPUTS, OUTPUTS, 10, journal=journal)
    before = journal.read_bytes()
    with pytest.raises(SurveyError, match="not the journal of"):
        estimate_supports(FrameSource(people), INPUTS, ["hours"], 10, journal=journal)
    assert journal.read_bytes() == before


@pytest.mark.parametrize("declared", [True, False])
def test_cells_that_show_only_their_top_results_are_named(people, declared):
    source = Watched(people, top=450)
    if declared:
        source.max_results = 450
    with pytest.warns(BiasWarning, match="only its top results for 4 of 6 searches"):
        result = estimate_supports(source, INPUTS, OUTPUTS, 300)
    sizes = people.value_counts(list(INPUTS))
    assert [tuple(cell.query.values()) for cell in result.biased_cells] == list(sizes[sizes > 450].index)
    assert result.fetched == len(set(source.given)) == 300
    assert source.fetches < 340
    whole, partial = result.measure([{"marital status": "Divorced", "income": ">50K"}, {"income": ">50K"}])
    assert (whole.biased, partial.biased) == (False, True)


def test_a_source_that_ignores_offsets_is_taken_as_showing_its_top_results(people):
    class Stuck(Watched):
        def fetch(self, query, offset, limit):
            return super().fetch(query, 0, limit)

    source = Stuck(people)
    with pytest.warns(BiasWarning, match="6 of 6 searches"):
        result = estimate_supports(source, INPUTS, OUTPUTS, 300)
    assert len(source.given) == 300
    assert result.sample["id"].is_unique
    assert len(result.sample) > 250


def test_identical_records_are_not_mistaken_for_an_ignored_offset(people):
    source = FrameSource(people[list(INPUTS)].assign(country="Chile"))
    result = estimate_supports(source, INPUTS, ["country"], 100)
    assert (result.support({"country": "Chile"}), len(result.sample), result.biased_cells) == (
        pytest.approx(1),
        100,
        [],
    )


def test_a_count_that_is_too_high_ends_the_cell_and_not_the_survey(people):
    class Stale(Watched):
        def count(self, query):
            return super().count(query) + 30 * (query["marital status"] == "Divorced" and query["sex"] == "Male")

    with pytest.warns(BiasWarning, match="1 of 6"):
        assert estimate_supports(Stale(people[:120]), INPUTS, OUTPUTS, 500).fetched == 120


def test_an_input_that_the_source_ignores_is_noticed(people):
    class Deaf(FrameSource):
        def _matching(self, conditions):
            return super()._matching(tuple(condition for condition in conditions if condition.column != "sex"))

    with pytest.raises(SourceError, match="ignores the input “sex”"):
        estimate_supports(Deaf(people), INPUTS, OUTPUTS, 100)


def test_a_misspelt_output_is_noticed_before_the_budget_is_gone(people):
    source = Watched(people)
    with pytest.raises(SourceError, match=r"output “incom”.*“income”"):
        estimate_supports(source, INPUTS, ["incom"], 1000)
    assert len(source.given) < 200


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"inputs": {}}, "one or more inputs"),
        ({"inputs": {"sex": "Male"}}, "list of values"),
        ({"inputs": {"sex": ["Male", "Male"]}}, "count twice"),
        ({"inputs": {"age": [*bins([30]), *bins([40])]}}, "count twice"),
        ({"inputs": {"age": [*bins([30]), 5]}}, "mixes intervals"),
        ({"inputs": {"age": range(1000), "hours": range(1000)}}, "limit is 100,000"),
        ({"inputs": {"sex": ["Other"]}}, "no record with any"),
        ({"outputs": "income"}, "list of one or more outputs"),
        ({"outputs": ["sex"]}, "both an input and an output"),
        ({"cuts": {"hours": [40]}}, "not an output"),
        ({"budget": 0}, "budget"),
        ({"budget": 2.5}, "budget"),
        ({"seed": -1}, "seed"),
        ({"method": "best"}, "act, proportional, bay, dir"),
    ],
)
def test_a_survey_that_makes_no_sense_is_refused(people, changes, message):
    with pytest.raises(SurveyError, match=message):
        estimate_supports(FrameSource(people), **{"inputs": INPUTS, "outputs": OUTPUTS, "budget": 10, **changes})
