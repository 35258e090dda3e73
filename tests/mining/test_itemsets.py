from itertools import combinations

import numpy as np
import pytest

from mining import itemsets
from mining.itemsets import TooManyItemsets, frequent_itemsets


def by_brute_force(items, min_support, weights=None, max_length=None):
    supports = {
        itemset: np.average(items[:, itemset].all(axis=1), weights=weights)
        for length in range(1, (max_length or items.shape[1]) + 1)
        for itemset in combinations(range(items.shape[1]), length)
    }
    return {itemset: support for itemset, support in supports.items() if support >= min_support}


@pytest.mark.parametrize("seed", range(12))
def test_itemsets_equal_those_of_brute_force(seed, monkeypatch):
    monkeypatch.setattr(itemsets, "_BATCH_WORDS", [1, 16, 1 << 17][seed % 3])
    rng = np.random.default_rng(seed)
    items = rng.random((rng.integers(1, 200), 9)) < rng.random(9)
    weights = rng.random(len(items)) if seed % 2 else None
    max_length = 3 if seed > 7 else None
    found = frequent_itemsets(items, 0.05, weights=weights, max_length=max_length)
    assert found == pytest.approx(by_brute_force(items, 0.05, weights, max_length))


def test_a_support_that_is_met_exactly_counts():
    assert frequent_itemsets(np.arange(100)[:, None] < 7, 0.07) == {(0,): 0.07}


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (3, 3)])
def test_nothing_held_gives_no_itemsets(shape):
    assert frequent_itemsets(np.zeros(shape), 0.5) == {}


def test_an_explosion_is_refused():
    with pytest.raises(TooManyItemsets, match=r"more than 1,000,000 combinations.*Raise the support"):
        frequent_itemsets(np.ones((10, 60)), 0.5)


def test_a_search_that_finds_little_in_much_work_is_refused(monkeypatch):
    monkeypatch.setattr(itemsets, "MAX_WORDS", 10_000)
    with pytest.raises(TooManyItemsets, match="too many combinations"):
        frequent_itemsets(np.eye(100), 0.01)


@pytest.mark.parametrize(
    ("support", "weights", "message"),
    [(0, None, "above 0"), (1.5, None, "at most 1"), (0.5, [1], "one weight"), (0.5, [1, -1], "one weight")],
)
def test_bad_settings_are_refused(support, weights, message):
    with pytest.raises(ValueError, match=message):
        frequent_itemsets(np.ones((2, 2)), support, weights=weights)
