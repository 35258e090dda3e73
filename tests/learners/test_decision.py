import numpy as np
import pytest

from learners.decision import decide, weights_for_rates
from learners.intervals import wilson
from learners.stopping import has_settled


@pytest.mark.parametrize(
    "rates", [(0.1, None), (0.3, 0.7), (None, 0.02, None), (0.5, 0.1, None, 0.15), (0.2, 0.3, 0.5)]
)
def test_weights_bring_each_label_to_its_known_rate(rates):
    probabilities = np.random.default_rng(0).dirichlet(np.arange(1, len(rates) + 1), 5000)
    chosen, _ = decide(probabilities, weights_for_rates(probabilities, rates))
    for label, rate in enumerate(rates):
        assert rate is None or np.mean(chosen == label) == pytest.approx(rate, abs=0.003)


def test_records_that_the_model_cannot_tell_apart_get_the_same_label():
    probabilities = np.array([[0.6, 0.4]] * 70 + [[0.9, 0.1]] * 30)
    assert decide(probabilities, weights_for_rates(probabilities, (0.4, None)))[0].tolist() == [1] * 70 + [0] * 30


def test_wilsons_interval_matches_a_textbook_case():
    interval = wilson(81, 263)  # Newcombe 1998, table I
    assert (interval.low, interval.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@pytest.mark.parametrize("checks", [20, 50, 200])
def test_intervals_cover_about_95_percent(checks):
    random = np.random.default_rng(0)
    truths = random.uniform(0.5, 0.99, 4000)
    intervals = (wilson(hits, checks) for hits in random.binomial(checks, truths))
    assert 0.94 < np.mean([one.low <= truth <= one.high for one, truth in zip(intervals, truths, strict=True)]) < 0.965


def test_labels_have_settled_only_after_enough_quiet_answers():
    assert [has_settled(changes) for changes in ([0] * 10, [0] * 39 + [0.3], [0.3] * 30 + [0] * 10)] == [0, 0, 1]


@pytest.mark.parametrize("floor", [0, 0.4, 0.6, 0.9])
@pytest.mark.parametrize("labels", [2, 4])
def test_a_cost_only_wins_records_for_its_label_whatever_the_floor(labels, floor):
    probabilities = np.random.default_rng(0).dirichlet(np.full(labels, 0.5), 5000)
    plain, _ = decide(probabilities, floor=floor)
    costly, _ = decide(probabilities, [5] + [1] * (labels - 1), floor)
    assert set(costly[costly != plain]) == {0}
