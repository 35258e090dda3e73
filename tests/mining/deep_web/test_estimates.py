import itertools
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest

from learners.rules import Rule
from mining import estimate_supports
from mining.deep_web import FrameSource, Method, SurveyError, bins
from tests.support.census import INPUTS, OUTPUTS


class Cells:
    """A quick source, for tests that need many surveys."""

    def __init__(self, table, inputs):
        self.inputs, self.cells = {name: sorted(set(table[name])) for name in inputs}, defaultdict(list)
        for record in table.to_dict("records"):
            self.cells[tuple(record[name] for name in inputs)].append(record)

    def count(self, query):
        return len(self.cells[tuple(query.values())])

    def fetch(self, query, offset, limit):
        return self.cells[tuple(query.values())][offset : offset + limit]


def trials(table, inputs, itemset, budget, seeds, **options):
    """Return the root mean squared error, the share of intervals that cover, and the mean error."""
    source, truth = Cells(table, inputs), (table[list(itemset)] == pd.Series(itemset)).all(axis=1).mean()
    outputs = [name for name in itemset if name not in inputs]
    surveys = (estimate_supports(source, source.inputs, outputs, budget, seed, **options) for seed in range(seeds))
    supports, lows, highs = np.array([survey.measure([itemset])[0][1:4] for survey in surveys]).T
    return (
        np.sqrt(((supports - truth) ** 2).mean()),
        ((lows <= truth) & (truth <= highs)).mean(),
        supports.mean() - truth,
    )


@pytest.fixture(scope="module")
def found(people):
    inputs = {**INPUTS, "age": bins([30, 50])}
    return estimate_supports(FrameSource(people), inputs, [*OUTPUTS, "hours", "workclass"], 800)


def test_the_papers_worked_example_gives_a_quarter():
    prices = {"a": [4000, 9000], "b": [5000, 7000], "c": [6000, 9000], "d": [8000, 9500]}
    table = pd.DataFrame([{"make": make, "price": price} for make in prices for price in prices[make]])
    result = estimate_supports(FrameSource(table), {"make": list(prices)}, ["price"], 8, cuts={"price": [5000]})
    assert result.support({"price": bins([5000])[0]}) == pytest.approx(0.25)


@pytest.mark.parametrize("method", Method)
def test_a_budget_beyond_the_source_gives_the_exact_supports(people, method):
    table = people[:150]
    result = estimate_supports(FrameSource(table), INPUTS, OUTPUTS, 1000, method=method)
    assert result.fetched == 150
    itemsets = result.frequent_itemsets(0.1)
    for rule, support, low, high, _ in itemsets:
        assert (support, low, high) == pytest.approx([rule.matches(table).mean()] * 3)
    names = [*INPUTS, *OUTPUTS]
    subsets = [list(subset) for size in range(1, 5) for subset in itertools.combinations(names, size)]
    assert len(itemsets) == sum((table.value_counts(subset) >= 15).sum() for subset in subsets)


def test_frequent_itemsets_are_near_the_truth_and_read_as_sentences(people, found):
    itemsets = found.frequent_itemsets(0.1)
    assert [one.support for one in itemsets] == pytest.approx(sorted((one.support for one in itemsets), reverse=True))
    assert max(len(one.rule.conditions) for one in itemsets) >= 4
    assert max(abs(one.support - one.rule.matches(people).mean()) for one in itemsets) < 0.05
    sentences = [found.describe(one.rule) for one in itemsets]
    assert {"Records aged over 50", "Records where sex is Male and income is >50K"} <= set(sentences)
    assert (
        2 <= sum(sentence.startswith("Records with hours") and "where" not in sentence for sentence in sentences) <= 4
    )
    assert max(len(one.rule.conditions) for one in found.frequent_itemsets(0.1, max_length=2)) == 2


def test_inputs_alone_are_counted_exactly(people, found):
    truth = ((people["sex"] == "Male") & (people["age"] > 30)).mean()
    assert found.interval({"sex": "Male", "age": pd.Interval(30, np.inf)}) == pytest.approx((truth, truth))


def test_supports_add_up(found):
    parts = [found.support({"income": ">50K", "workclass": value}) for value in ("Private", "Public", None)]
    assert sum(parts) == pytest.approx(found.support({"income": ">50K"}))
    assert found.support({"income": ">50K"}) + found.support({"income": "<=50K"}) == pytest.approx(1)


def test_a_value_or_rule_can_be_given_in_any_form(people, found):
    assert found.support({"hours": "40"}) == found.support({"hours": np.int64(40)}) == pytest.approx(0.47, abs=0.05)
    over = found.support(Rule.parse("hours over 45 and sex is Male", people))
    assert over == found.support({"hours": pd.Interval(45, np.inf), "sex": "Male"}) > 0


def test_a_value_never_seen_may_still_be_rare(found):
    low, high = found.interval({"relationship": "Cousin"})
    assert found.support({"relationship": "Cousin"}) == low == 0
    assert 0.002 < high < 0.02


@pytest.mark.parametrize(
    ("itemset", "message"),
    [
        ({"height": 2}, "neither an input nor an output"),
        ({"age": 40}, "only by its bins"),
        ({"age": pd.Interval(35, 60)}, "only by its bins"),
        ({"hours": "many"}, "not a number"),
        ({"income": pd.Interval(0, 1)}, "doesn't hold numbers"),
    ],
)
def test_what_the_sample_cannot_answer_is_refused(found, itemset, message):
    with pytest.raises(SurveyError, match=message):
        found.support(itemset)


def test_dates_are_binned_and_nested_fields_are_reached():
    days = pd.date_range("2024-01-01", periods=80).strftime("%Y-%m-%d")
    source = Cells(pd.DataFrame({"ward": "A", "visit": [{"day": day} for day in days]}), ["ward"])
    result = estimate_supports(source, source.inputs, ["visit.day"], 80)
    supports = {result.describe(one.rule): one.support for one in result.frequent_itemsets(0.2)}
    assert supports["Records with visit.day on or before 2024-01-20"] == pytest.approx(0.25)


def test_the_weights_undo_the_uneven_sampling(people, found):
    sample = found.sample
    assert list(sample.columns) == [*people.columns, "sampling weight"]
    assert sample["sampling weight"].sum() == pytest.approx(len(people))
    assert sample["sampling weight"].max() > 1.1 * sample["sampling weight"].min()
    weighted = np.average(sample["income"] == ">50K", weights=sample["sampling weight"])
    assert weighted == pytest.approx(found.support({"income": ">50K"}), abs=0.002)


def test_act_beats_proportional_beats_random_where_most_cells_are_pure():
    random = np.random.default_rng(0)
    shelf = np.repeat(np.arange(10), 500)
    table = pd.DataFrame({"shelf": shelf, "sold": np.where(shelf < 1, random.random(5000) < 0.5, shelf % 2 == 0)})
    act, proportional, direct = (
        trials(table, ["shelf"], {"sold": True}, 300, 25, method=method)[0] for method in ("act", "proportional", "dir")
    )
    assert act < 0.75 * proportional < 0.4 * direct


@pytest.mark.parametrize("order", ["as generated", "sorted by the output"])
def test_intervals_cover_about_95_percent_in_any_order(people, order):
    table = people if order == "as generated" else people.sort_values("income")
    error, coverage, bias = trials(table, list(INPUTS), {"income": ">50K"}, 250, 70)
    assert 0.88 <= coverage < 1
    assert abs(bias) < 0.008
    assert error < 0.031


def test_small_cells_are_not_left_out_when_cells_outnumber_records():
    shop = np.append(np.repeat(np.arange(10), 100), np.repeat(np.arange(10, 510), 2))
    table = pd.DataFrame({"shop": shop, "kind": np.where(shop < 10, "chain", "family")})
    _, coverage, bias = trials(table, ["shop"], {"kind": "family"}, 60, 20)
    assert abs(bias) < 0.04
    assert coverage >= 0.9
