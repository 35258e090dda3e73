from hypothesis import given, settings
from hypothesis import strategies as st

from mining.clustering import Constraints, Link

pairs = st.lists(st.integers(0, 6), min_size=2, max_size=2, unique=True).map(tuple)


def test_yeses_chain_and_a_no_extends_to_both_components():
    constraints = Constraints([Link((2, 3), False), Link((0, 1), True), Link((1, 2), True), Link((3, 4), True)])
    assert [constraints.implied(0, other) for other in (2, 4, 5)] == [True, False, None]


def test_neighbourhoods_all_differ_from_each_other():
    constraints = Constraints([Link((0, 1), False), Link((2, 0), False), Link((1, 3), True)])
    assert [constraints.members[name] for name in constraints.neighbourhoods()] == [[1, 3], [0]]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.builds(Link, pairs, st.booleans()), max_size=25))
def test_each_answer_holds_or_comes_with_a_chain_that_refutes_it(links):
    constraints = Constraints(links)
    left_out = [one.link for one in constraints.contradictions]
    for link in links:
        assert (constraints.implied(*link.pair) == link.same) != (link in left_out)
    for one in constraints.contradictions:
        assert set(one.against) <= set(links)
        assert Constraints(one.against).implied(*one.link.pair) is (not one.link.same)


def test_a_no_stands_until_more_yeses_join_the_same_components():
    constraints = Constraints([Link((0, 1), True), no := Link((0, 2), False), yes := Link((1, 2), True)])
    assert [one.link for one in constraints.contradictions] == [yes]
    constraints.add(Link((2, 0), True))
    assert [one.link for one in constraints.contradictions] == [no]
    assert constraints.implied(1, 2)
