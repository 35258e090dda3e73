import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from mining import PairwiseLearner
from mining.clustering import STRATEGIES, ClusteringError, Constraints, Link


def answer(learner, truth, questions):
    links = []
    while len(links) < questions and (pair := learner.ask()):
        links.append(Link(pair, truth[pair[0]] == truth[pair[1]]))
        learner.tell(pair, links[-1].same)
    return links


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_asks_only_open_questions_and_finds_plain_kinds(strategy, three_kinds):
    frame, truth = three_kinds
    learner = PairwiseLearner(frame, 3, strategy=strategy)
    links = answer(learner, truth, 12)
    assert len(links) == 12
    assert all(Constraints(links[:at]).implied(*link.pair) is None for at, link in enumerate(links))
    assert adjusted_rand_score(truth, learner.clusters()) == 1


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_questions_run_out_on_a_small_table(strategy):
    learner = PairwiseLearner(pd.DataFrame({"x": [1, 2, 3, 9, 10, 20]}), 3, strategy=strategy)
    assert len(answer(learner, [0, 0, 0, 1, 1, 2], 99)) <= 15
    assert learner.ask() is None


@pytest.mark.parametrize("strategy", ["spreading", "npu"])
def test_answers_overrule_the_widest_gap(strategy, misleading):
    frame, truth = misleading
    learner = PairwiseLearner(frame, 2, strategy=strategy)
    assert adjusted_rand_score(truth, learner.clusters()) < 0.1
    answer(learner, truth, 25)
    assert adjusted_rand_score(truth, learner.clusters()) > 0.85


def test_it_follows_shapes_that_no_centre_describes():
    random = np.random.default_rng(0)
    truth, angles = random.integers(2, size=600), random.uniform(0, 2 * np.pi, 600)
    radii = 1 + 2 * truth + random.normal(0, 0.1, 600)
    learner = PairwiseLearner(pd.DataFrame({"x": radii * np.cos(angles), "y": radii * np.sin(angles)}), 2)
    answer(learner, truth, 30)
    assert adjusted_rand_score(truth, learner.clusters()) > 0.9


def test_with_two_clusters_each_question_places_a_new_record(misleading):
    frame, truth = misleading
    assert len({link.pair[0] for link in answer(PairwiseLearner(frame, 2), truth, 20)}) == 20


def test_clusters_keep_every_answer_about_pairs_that_were_not_asked(misleading):
    frame, truth = misleading
    learner = PairwiseLearner(frame, 2)
    pairs = np.random.default_rng(0).permutation(400)[:120].reshape(-1, 2)
    for first, second in pairs:
        learner.tell((first, second), truth[first] == truth[second])
    clusters = learner.clusters()
    assert ((clusters[pairs[:, 0]] == clusters[pairs[:, 1]]) == (truth[pairs[:, 0]] == truth[pairs[:, 1]])).all()


def test_batches_are_about_different_records_and_may_be_answered_in_any_order(misleading):
    frame, truth = misleading
    learner = PairwiseLearner(frame, 2)
    for _ in range(6):
        batch = learner.ask_batch(5)
        assert len({first for first, _ in batch}) == 5
        for pair in reversed(batch):
            learner.tell(pair, truth[pair[0]] == truth[pair[1]])
    assert adjusted_rand_score(truth, learner.clusters()) > 0.85


def test_replaying_the_answers_gives_the_same_clusters_and_question(misleading):
    frame, truth = misleading
    live, replayed = PairwiseLearner(frame, 3), PairwiseLearner(frame, 3)
    for link in answer(live, truth, 15):
        replayed.tell(link.pair, link.same)
    assert (live.clusters() == replayed.clusters()).all()
    assert live.ask() == replayed.ask()


def test_undo_restores_the_clusters_and_the_question(misleading):
    frame, truth = misleading
    learner = PairwiseLearner(frame, 2)
    answer(learner, truth, 3)
    before = learner.clusters()
    [link] = answer(learner, truth, 1)
    learner.undo(link.pair[::-1])
    assert (learner.clusters() == before).all()
    assert learner.ask() == link.pair


def test_a_skipped_record_is_not_asked_about_again(three_kinds):
    frame, truth = three_kinds
    learner = PairwiseLearner(frame.iloc[::10], 3)
    learner.skip(skipped := learner.ask())
    assert not {row for link in answer(learner, truth[::10], 99) for row in link.pair} & set(skipped)


def test_a_contradiction_is_left_out_until_its_cause_is_undone(three_kinds):
    learner = PairwiseLearner(three_kinds[0], 3)
    for pair, same in [((0, 100), True), ((100, 170), True), ((170, 0), False)]:
        learner.tell(pair, same)
    [contradiction] = learner.contradictions
    assert [link.pair for link in contradiction.against] == [(100, 170), (0, 100)]
    assert learner.clusters()[0] == learner.clusters()[170]
    learner.undo((0, 100))
    assert not learner.contradictions
    assert learner.clusters()[0] != learner.clusters()[170]


@pytest.mark.parametrize("n_clusters", [None, 2, 5])
def test_random_answers_never_break_it(n_clusters, three_kinds):
    learner, random = PairwiseLearner(three_kinds[0].iloc[::8], n_clusters), np.random.default_rng(0)
    for _ in range(30):
        for pair in [*learner.ask_batch(2), random.choice(23, 2, replace=False)]:
            learner.skip(pair) if random.random() < 0.1 else learner.tell(pair, random.random() < 0.3)
        assert set(learner.clusters()) <= set(range(n_clusters or learner.n_clusters))


def test_a_suggested_number_rises_with_the_kinds_shown_and_a_chosen_one_does_not(three_kinds):
    frame, truth = three_kinds
    suggested, chosen = PairwiseLearner(frame), PairwiseLearner(frame, 3)
    assert suggested.n_clusters == 3
    for learner in (suggested, chosen):
        answer(learner, truth + 3 * ((truth == 0) & (frame.age > 30)).to_numpy(), 40)
    assert (len(set(suggested.clusters())), len(set(chosen.clusters()))) == (4, 3)


def test_one_wrong_no_is_found_out_and_splits_no_kind(three_kinds):
    frame, truth = three_kinds
    learner = PairwiseLearner(frame)
    answer(learner, truth, 15)
    wrong = learner.ask()
    assert truth[wrong[0]] == truth[wrong[1]]
    learner.tell(wrong, False)
    answer(learner, truth, 15)
    assert [contradiction.link.pair for contradiction in learner.contradictions] == [wrong]
    assert (learner.clusters() == truth).all()


def test_a_suggested_number_falls_when_answers_join_clusters(three_kinds):
    frame, truth = three_kinds
    learner = PairwiseLearner(frame)
    answer(learner, truth == 1, 10)
    assert learner.n_clusters == 2
    assert (learner.clusters() == (truth == 1)).all()


def test_clusters_keep_their_numbers_and_the_largest_comes_first(three_kinds):
    frame, truth = three_kinds
    learner = PairwiseLearner(frame, 3)
    learner.tell((170, 100), False)
    assert (learner.clusters() == truth).all()


def test_spare_clusters_do_not_split_the_kinds_that_answers_show(three_kinds):
    frame, truth = three_kinds
    learner = PairwiseLearner(frame, 5)
    answer(learner, truth, 20)
    assert len(set(learner.clusters())) == 5
    assert adjusted_rand_score(truth, learner.clusters()) > 0.9


def test_memory_stays_linear_on_a_large_table():
    random = np.random.default_rng(0)
    truth = random.integers(3, size=50_000)
    frame = pd.DataFrame(6 * np.eye(3)[truth] + random.normal(size=(50_000, 3)))
    tracemalloc.start()
    learner = PairwiseLearner(frame, 3)
    answer(learner, truth, 5)
    clusters, peak = learner.clusters(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60 * 2**20
    assert adjusted_rand_score(truth, clusters) > 0.99


@pytest.mark.parametrize("pair", [(0, 0), (0, 180), (-1, 2), (0, 1, 2), (0.5, 1), ("a", "b")])
def test_a_bad_pair_is_refused(pair, three_kinds):
    with pytest.raises(ClusteringError, match="two different row positions"):
        PairwiseLearner(three_kinds[0], 3).tell(pair, True)


@pytest.mark.parametrize("same", [None, "no"])
def test_an_answer_that_is_not_true_or_false_is_refused(same, three_kinds):
    with pytest.raises(ClusteringError, match="True or False"):
        PairwiseLearner(three_kinds[0], 3).tell((0, 1), same)


@pytest.mark.parametrize("n_clusters", [0, 101, 2.5])
def test_a_bad_number_of_clusters_is_refused(n_clusters, three_kinds):
    with pytest.raises(ClusteringError, match="from 1 to 100"):
        PairwiseLearner(three_kinds[0], n_clusters)
