import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr

import mining
from learners.rules import Rule, Term
from learners.tables import Kind
from mining.peculiarity import (
    attribute_factors,
    entity_column,
    functional_relation,
    peculiar_report,
    peculiarity_scores,
    record_factors,
    records,
    relevance,
)
from mining.peculiarity.columns import columns_of, roundest

DRAWS = {
    "normal": lambda rng, size: rng.normal(50, 10, size),
    "uniform": lambda rng, size: rng.random(size),
    "exponential": lambda rng, size: rng.exponential(size=size),
    "lognormal": lambda rng, size: rng.lognormal(0, 1.5, size),
    "cauchy": lambda rng, size: rng.standard_cauchy(size),
    "poisson": lambda rng, size: rng.poisson(2, size),
    "mostly zero": lambda rng, size: rng.exponential(size=size) * (rng.random(size) < 0.1),
    "two modes": lambda rng, size: rng.normal(size=size) + 20 * (rng.random(size) < 0.3),
}


def clinic(size=1000):
    rng = np.random.default_rng(0)
    height = rng.normal(170, 10, size).round()
    return pd.DataFrame(
        {
            "height": height,
            "weight": (height - 100 + rng.normal(0, 2, size)).round(),
            "TSH": rng.gamma(4, 0.5, size).round(1),
            "ward": rng.choice(["east", "west", "north"], size),
            "seen": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 365, size), unit="D"),
        }
    )


def flagged(report):
    return {column["column"]: [value["text"] for value in column["values"]] for column in report["values"]}


@pytest.mark.parametrize("draw", DRAWS)
@pytest.mark.parametrize(("size", "tolerance"), [(300, 1e-9), (20_000, 0.005)])
def test_attribute_factors_follow_the_plain_formula(draw, size, tolerance):
    values = DRAWS[draw](np.random.default_rng(1), size).astype(float)
    checked = np.r_[:200, np.argsort(values)[[0, 1, 5, -50, -2, -1]]]
    plain = np.sqrt(np.abs(values[checked, None] - values)).sum(axis=1)
    assert attribute_factors(pd.Series(values))[checked] == pytest.approx(plain, rel=tolerance)


@pytest.mark.parametrize("draw", ["normal", "poisson"])
@pytest.mark.parametrize("neighbours", [1, 7, 500])
def test_local_factors_follow_the_plain_formula(draw, neighbours):
    values = DRAWS[draw](np.random.default_rng(1), 200).astype(float)
    plain = np.sort(np.sqrt(np.abs(values[:, None] - values)), axis=1)[:, : neighbours + 1].sum(axis=1)
    assert attribute_factors(pd.Series(values), neighbours) == pytest.approx(plain)


def test_values_of_a_category_are_zero_or_one_apart_and_missing_cells_have_no_factor():
    cells = pd.Series(["a", "a", "a", "b", None], dtype="category")
    np.testing.assert_equal(attribute_factors(cells), [1, 1, 1, 3, np.nan])
    np.testing.assert_equal(attribute_factors(cells, 2), [0, 0, 0, 2, np.nan])
    np.testing.assert_equal(attribute_factors(pd.Series([0, 1, None, 5.0]), 1), [1, 1, np.nan, 2])


def plain_record_factors(frame, share):
    points = records.Space(list(columns_of(frame)), len(frame)).points(slice(None))
    nearest = np.sort(cdist(points, points), axis=1)[:, 1 : round(share * len(frame)) + 1]
    return np.sqrt(nearest).mean(axis=1)


@pytest.mark.parametrize("share", [1 / 16, 1])
def test_record_factors_follow_the_plain_formula(share):
    frame = clinic(400)
    assert record_factors(frame, share) == pytest.approx(plain_record_factors(frame, share), rel=1e-3)


def test_scores_against_a_sample_rank_records_as_the_plain_formula_does(monkeypatch):
    monkeypatch.setattr(records, "MOST_REFERENCES", records.FEWEST_REFERENCES)
    frame = clinic(2500)
    assert spearmanr(peculiarity_scores(frame), plain_record_factors(frame, 1 / 16)).statistic > 0.9


def test_records_that_are_peculiar_in_one_way_do_not_hide_each_other():
    cells = np.random.default_rng(0).normal(size=(110, 4))
    cells[:10] = 8 + cells[:10] / 2
    assert set(np.argsort(-peculiarity_scores(pd.DataFrame(cells)))[:10]) == set(range(10))


def test_planted_records_come_first_each_with_its_reason():
    frame = clinic()
    frame.loc[3, "TSH"] = 478
    frame.loc[5, ["height", "weight"]] = 159, 81  # each is ordinary alone
    frame.loc[7, "seen"] = pd.Timestamp("2004-05-06")
    why = {record["row"]: record["reasons"][0]["text"] for record in peculiar_report(frame, top=3)["records"]}
    assert why.keys() == {3, 5, 7}
    assert why[3] == "TSH 478, where 99% are under 5.4"
    assert "where similar records typically have" in why[5]
    assert why[7].startswith("seen 2004-05-06, where 99% are after 2024-01-0")


@pytest.mark.parametrize("draw", DRAWS)
def test_every_claim_about_most_records_is_true(draw):
    values = DRAWS[draw](np.random.default_rng(2), 400)
    for record in peculiar_report(pd.DataFrame({"x": values}), top=40)["records"]:
        text = record["reasons"][0]["text"]
        if "% are" in text:
            share, _, side, limit = text.split()[3:]
            short = values < float(limit) if side == "under" else values > float(limit)
            assert short.mean() >= int(share[:-1]) / 100, text
            assert not short[record["row"]], text


def test_reasons_use_display_names_units_and_value_names():
    frame = pd.DataFrame({"t": [*np.linspace(36, 38, 199), 99], "w": ["a"] * 199 + ["z"]})
    terms = {"t": Term("temperature", Kind.NUMBER, "°C"), "w": Term("ward", Kind.CATEGORY, value_names={"z": "ICU"})}
    first = peculiar_report(frame, vocabulary=terms)["records"][0]["reasons"][0]
    assert first["text"] == "temperature 99 °C, where 99% are under 38 °C"
    assert (first["chart"]["bars"][-1], first["chart"]["marked"], sum(first["chart"]["bars"])) == (1, [19], 200)
    assert peculiar_report(frame[["w"]], vocabulary=terms)["records"][0]["reasons"][0]["text"] == (
        "ward is ICU, as in no other record"
    )


@pytest.mark.parametrize("size", [500, 20_000])
def test_under_one_percent_of_independent_random_values_are_flagged(size):
    rng = np.random.default_rng(size)
    frame = pd.DataFrame({name: draw(rng, size) for name, draw in DRAWS.items()})
    frame["zipf"] = pd.Categorical(rng.zipf(1.8, size).clip(max=100))
    frame["even"] = pd.Categorical(rng.integers(0, 40, size))
    shares = {column["column"]: column["records"] / size for column in peculiar_report(frame, top=1)["values"]}
    assert max(shares.values()) < 0.01
    assert not shares.keys() & {"normal", "uniform", "even"}


def test_far_rare_and_in_between_values_are_flagged_and_open_their_records():
    frame = clinic()
    frame["dose"] = np.random.default_rng(3).normal(size=1000).round(2) + np.tile([0, 40], 500)
    frame.loc[1, "dose"] = 20
    frame.loc[2, "height"] = 17
    frame.loc[10:29, "weight"] = 999
    frame.loc[4, "ward"] = "wset"
    report = peculiar_report(frame)
    assert flagged(report) == {"dose": ["20"], "height": ["17"], "weight": ["999"], "ward": ["wset"]}
    for value in (value for column in report["values"] for value in column["values"]):
        assert Rule.from_dicts(value["conditions"]).matches(frame).sum() == value["records"]


def test_one_wild_value_is_flagged_in_a_tiny_table():
    assert flagged(peculiar_report(pd.DataFrame({"age": [31, 45, 52, 38, 47, 60, 29, 41, 55, 455]}))) == {
        "age": ["455"]
    }


def test_an_entity_with_several_peculiar_records_comes_first():
    frame = clinic().assign(patient_id=[f"P{row // 5}" for row in range(1000)])
    frame.loc[35:39, "TSH"] += 8
    frame.loc[100, "TSH"] += 9
    assert entity_column(frame) == "patient_id"
    first = peculiar_report(frame, entities=frame["patient_id"])["entities"][0]
    assert (first["entity"], first["records"], first["record"]["row"] // 5) == ("P7", 5, 7)
    assert entity_column(frame.assign(patient_id=range(1000))) is None


def test_scores_ignore_units_ids_and_text_and_equal_records_score_alike():
    frame = pd.concat([clinic(300), clinic(300).head(1)])
    scores = mining.peculiarity_scores(frame)
    other = frame.assign(height=frame["height"] * 1e9 + 1e12, id=range(301), note=[f"a b c {n}" for n in range(301)])
    assert peculiarity_scores(other) == pytest.approx(scores, rel=1e-3)
    assert scores[0] == pytest.approx(scores[-1], rel=1e-5)


def test_one_enormous_value_does_not_hide_a_large_one():
    frame = clinic()
    frame.loc[[1, 2], "TSH"] = 1e200, 40
    assert list(np.argsort(-peculiarity_scores(frame))[:2]) == [1, 2]


@pytest.mark.parametrize(
    "columns",
    [
        {},
        {"x": []},
        {"x": [1.0]},
        {"x": [1, 2]},
        {"x": [7] * 5, "y": [None] * 5},
        {"x": [1, np.inf, 3, np.nan, 9], "y": [True, False, True, True, True]},
        {0: pd.array([1, None, 3, 4], "Int64"), 1: pd.array([1.5, 2, None, 9], object)},
        {"x": pd.to_datetime(["2024-01-01", None, "2024-03-01", "1900-01-01"], utc=True)},
        {"x": pd.Categorical(["low", "high", None, "mid"], ["low", "mid", "high", "unused"], ordered=True)},
        {"x": pd.Categorical(np.arange(600) % 200), "y": [1, None] * 300},
    ],
)
def test_any_frame_gets_one_finite_score_a_row_and_a_report(columns):
    frame = pd.DataFrame(columns)
    scores = peculiarity_scores(frame)
    assert scores.shape == (len(frame),)
    assert np.isfinite(scores).all()
    assert json.loads(json.dumps(peculiar_report(frame), allow_nan=False))["rows"] == len(frame)


def test_relevance_multiplies_both_conditional_probabilities():
    first, second = np.arange(100) < 4, np.arange(100) < 8
    assert relevance(first, second) == 0.5
    assert relevance(first, second, min_count=5) == 0


@pytest.mark.parametrize(
    ("function", "formula"),
    [
        (lambda x: 2 * x - 3, "y ≈ 2 × x − 3"),
        (lambda x: 5 * x**2, "y ≈ 5 × x^2"),
        (lambda x: 3 * np.exp(x / 2), "y ≈ 3 × e^(0.5 × x)"),
    ],
)
def test_a_functional_relation_is_found(function, formula):
    x = np.arange(1.0, 20)
    assert functional_relation(x, function(x)).formula("x", "y") == formula


def test_one_far_point_makes_no_relation():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    assert functional_relation([*x, 1000], [*y, 1000]) is None


@pytest.mark.parametrize(("start", "end", "number"), [(61.3, 63, 62), (0.52, 0.47, 0.5), (-1, 3, 0), (-17, -26, -20)])
def test_the_roundest_number_lies_in_the_range(start, end, number):
    assert roundest(start, end) == number
