import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

from learners.rules import Rule, check, vocabulary_of
from mining.rules import Link, MiningError, Thresholds, itemset_report, linked_report, mine_rules, rules_report
from mining.rules.significance import surprise


def noise(size, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            **{name: rng.choice(list("wxyz"), size) for name in "abc"},
            "age": rng.integers(18, 90, size),
            "level": rng.normal(size=size),
            "dose": np.where(rng.random(size) < 0.03, np.nan, rng.lognormal(size=size)),
            "smoker": rng.random(size) < 0.3,
            "drug": pd.Categorical(rng.zipf(2, size).clip(max=30).astype(str)),
        }
    )


def plant(frame, where, share=1.0, **cells):
    chosen = where & (np.random.default_rng(9).random(len(frame)) < share)
    for name, value in cells.items():
        frame.loc[chosen, name] = value


def texts(frame, **options):
    return [rule["text"] for rule in rules_report(frame, **options)["rules"]]


@pytest.mark.parametrize(("size", "seed"), [*product([30, 300, 3000], range(3)), (40_000, 0)])
def test_independent_columns_give_no_rule(size, seed):
    assert mine_rules(noise(size, seed), label="a" if seed else None) == []


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_association_is_the_only_rule(seed):
    frame = noise(3000, seed)
    plant(frame, (frame.a == "x") & (frame.b == "y"), 0.9, c="z")
    assert texts(frame) == ["Records where a is x and b is y → c is z"]


def test_a_planted_bound_is_found_between_the_first_cuts():
    frame = noise(3000)
    plant(frame, (frame.age >= 60) & frame.smoker, 0.95, c="z")
    assert texts(frame) == ["Records aged 60 or over where smoker is True → c is z"]


def test_two_conditions_that_matter_only_together_are_found():
    frame = noise(2000).assign(flag=np.arange(2000) % 2 == 0, half=lambda frame: frame.a < "y")
    frame["odd"] = frame.flag ^ frame.half
    assert mine_rules(frame.drop(columns="a"), label="odd")[0].when.columns == {"flag", "half"}


@pytest.mark.parametrize("seed", range(3))
def test_an_exception_stands_inside_the_rule_it_breaks(seed):
    frame = noise(4000, seed)
    plant(frame, frame.a == "x", 0.95, c="z")
    plant(frame, (frame.a == "x") & (frame.drug == "2"), c="w")
    [rule] = rules_report(frame)["rules"]
    [exception] = rule["exceptions"]
    assert rule["text"] == "Records where a is x → c is z"
    assert (exception["kind"], exception["text"]) == ("exception", "Except those where drug is 2 → c is w")
    assert exception["hits"] == exception["covered"] == ((frame.a == "x") & (frame.drug == "2")).sum()
    assert exception["total"] == rule["covered"]


@pytest.mark.parametrize("size", [600, 50_000])
def test_rare_values_that_go_together_make_one_peculiarity_rule(size):
    frame = noise(size)
    plant(frame, frame.index < 12, a="rare", b="odd", level=np.linspace(9, 11, 12))
    [finding] = mine_rules(frame)
    assert (finding.kind, finding.hits, finding.relevance) == ("peculiarity", 12, 1)
    assert finding.when.columns | finding.then.columns == {"a", "b", "level"}


def test_peculiar_numbers_show_their_formula():
    frame = noise(2000)
    far = np.linspace(20, 40, 15)
    plant(frame, frame.index < 15, level=far, dose=10 * far + 5)
    [rule] = rules_report(frame)["rules"]
    assert rule["relation"] in ("dose ≈ 10 × level + 5", "level ≈ 0.1 × dose − 0.5")


def test_the_label_is_only_concluded_and_only_labeled_records_count():
    frame = noise(2000)
    frame["label"] = np.where(frame.age >= 70, "old", "young")
    frame.loc[1500:, "label"] = None
    rules = rules_report(frame, label="label")["rules"]
    assert {rule["text"] for rule in rules} == {
        "Records aged 70 or over → label is old",
        "Records aged under 70 → label is young",
    }
    assert {(rule["concludes_label"], rule["total"], rule["confidence"]) for rule in rules} == {(True, 1500, 1)}


def test_every_rule_is_valid_and_its_counts_are_those_of_the_one_matcher():
    frame = noise(3000)
    frame["seen"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(frame.age * 4, unit="D")
    frame["pain"] = pd.cut(frame.level, [-9, -1, 0, 1, 9], labels=["none", "mild", "moderate", "severe"])
    plant(frame, frame.age.between(40, 49), c="z")
    plant(frame, frame.dose.isna(), b="unknown")
    rules = json.loads(json.dumps(rules_report(frame), allow_nan=False))["rules"]
    assert len(rules) > 4
    for rule in rules + [exception for broken in rules for exception in broken["exceptions"]]:
        when, then = (check(Rule.from_dicts(rule[side]), vocabulary_of(frame)) for side in ("when", "then"))
        assert when.matches(frame).sum() == rule["covered"]
        assert (when.matches(frame) & then.matches(frame)).sum() == rule["hits"] >= 0.7 * rule["covered"]


def test_a_column_that_says_whether_another_is_filled_gives_no_rule_about_its_values():
    frame = noise(3000)
    frame["measured"] = (frame.a != "x") | (frame.age < 30)
    frame["level"] = frame.level.where(frame.measured)
    rules = rules_report(frame)["rules"]
    assert rules[0]["text"] == "Records where level is missing → measured is False"
    assert not any(rule["exceptions"] or "level" in rule["text"].replace("level is missing", "") for rule in rules)


def test_a_rare_label_is_found_in_a_narrow_band():
    frame = noise(4000)
    frame["label"] = np.where((frame.level >= 1.7) & (frame.a != "x"), "ill", "well")
    assert any(text.startswith("Records with level 1.7 or more → label is ill") for text in texts(frame, label="label"))


def test_a_long_rule_does_not_hide_a_short_one_on_other_columns():
    frame = noise(4000)
    frame["label"] = (frame.a == "x") & (frame.b == "y")
    frame["sign"] = frame.label & frame.smoker
    assert "Records where sign is True → label is True" in texts(frame, label="label")


def test_thresholds_apply():
    frame = noise(3000)
    plant(frame, frame.a == "x", 0.75, c="z")
    assert len(mine_rules(frame)) == 1
    assert mine_rules(frame, Thresholds(confidence=0.95)) == mine_rules(frame, Thresholds(support=0.5)) == []


@pytest.mark.parametrize("settings", [{"support": 0}, {"support": np.nan}, {"confidence": 0.2}, {"top": 0}])
def test_senseless_thresholds_are_refused(settings):
    with pytest.raises(MiningError):
        Thresholds(**settings)


@pytest.mark.parametrize("frame", [noise(0), noise(1), noise(3), noise(50)[["a"]], noise(50).assign(a=None)])
def test_too_little_data_gives_no_rule(frame):
    assert mine_rules(frame) == mine_rules(frame, label="a") == []


@pytest.mark.parametrize("table", [(100, 10, 10, 5), (5000, 300, 900, 100), (40, 5, 5, 5), (100, 50, 50, 20)])
def test_surprise_stays_just_under_that_of_fishers_test(table):
    total, covered, concluded, hits = table
    exact = -hypergeom.logsf(hits - 1, total, concluded, covered)
    assert exact - 0.1 <= surprise(*table) <= exact + 1e-9


def test_itemsets_are_counted_and_an_explosion_is_refused():
    frame = pd.DataFrame({"a": list("xxxy"), "b": list("ppqq")})
    report = itemset_report(frame, 0.5)
    assert (report["count"], report["itemsets"][0]["text"]) == (4, "Records where a is x")
    with pytest.raises(MiningError, match="Raise the support"):
        itemset_report(pd.DataFrame({f"c{n}": list("xy") * 5 for n in range(40)}), 0.1)


def hospital(seed=0, patients=1500):
    rng = np.random.default_rng(seed)
    # A few patients have hundreds of records in both tables, and so some of every rare value.
    busy = np.where(np.arange(patients) % 100 == 99, 150.0, 1.0)
    keys = lambda size: rng.choice(patients, size, p=busy / busy.sum())  # noqa: E731
    tables = {
        "wards": noise(300, seed + 3).assign(patient=np.arange(300)),
        "patients": noise(patients, seed).assign(id=[f"{number:05}" for number in range(patients)]),
        "labs": noise(8000, seed + 1).assign(patient=keys(8000)),
        "orders": noise(8000, seed + 2).assign(patient=keys(8000).astype(float)),
    }
    return tables, [Link("patients", "id", other, "patient") for other in ("wards", "labs", "orders")]


@pytest.mark.parametrize("seed", range(3))
def test_independent_linked_tables_give_no_rule(seed):
    assert linked_report(*hospital(seed))["rules"] == []


def test_a_rule_across_two_tables_comes_first_and_so_do_its_tables():
    tables, links = hospital()
    labs = tables["labs"]
    firsts = labs.drop_duplicates("patient").head(15)
    labs.loc[firsts.index, "level"] = np.linspace(12, 14, 15)
    tables["patients"].loc[firsts.patient[:14], "a"] = "rare"
    report = linked_report(tables, links)
    [rule] = report["rules"]
    assert rule["text"] == "In patients, a is rare → in labs, level 12 or more"
    assert (rule["hits"], rule["covered"], rule["total"]) == (14, 14, labs.patient.nunique())
    assert [table["table"] for table in report["tables"]][:2] == ["patients", "labs"]


def test_a_rule_is_followed_through_a_table_in_between():
    tables, links = hospital()
    both = np.intersect1d(tables["labs"].patient, tables["orders"].patient)[:12]
    for name, cell in (("labs", "positive"), ("orders", "isolation")):
        tables[name].loc[tables[name].patient.isin(both) & ~tables[name].patient.duplicated(), "b"] = cell
    [rule] = linked_report(tables, links)["rules"]
    assert ({rule["table"], rule["other"]}, rule["hits"]) == ({"labs", "orders"}, 12)


def test_tables_that_share_no_key_say_so():
    tables = {"one": noise(100).assign(key="a"), "two": noise(100).assign(key="b")}
    report = linked_report(tables, [Link("one", "key", "two", "key")])
    assert [(table["rows"], table["linked"]) for table in report["tables"]] == [(100, 0), (100, 0)]


@pytest.mark.parametrize(
    ("links", "message"),
    [
        ([], "at least one"),
        ([Link("one", "a", "one", "b")], "to itself"),
        ([Link("one", "a", "three", "a")], "no table “three”"),
        ([Link("one", "a", "two", "nope")], "no column “nope”"),
        ([Link("one", "a", "two", "a"), Link("two", "b", "one", "b")], "only one pair"),
    ],
)
def test_bad_links_are_refused(links, message):
    with pytest.raises(MiningError, match=message):
        linked_report({"one": noise(5), "two": noise(5)}, links)
