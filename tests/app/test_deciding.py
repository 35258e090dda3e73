"""Known rates, costs and the floor, together and beside labels that people gave."""

import numpy as np
import pytest

from oracle_ui.records import deciding
from tests.support.clinic import LABELS, knee_clinic

OA = "osteoarthritis"


def change(team, floor=0, other=None, **settings):
    """Save the settings, and return the preview's notes and the counts, which must be those that it gave."""
    body = {"labels": [{"name": OA, **settings}, {"name": "other", **(other or {})}], "confidence_floor": floor}
    preview = team.admin.ok("post", f"{team.api}decisions/preview/", body)
    team.admin.ok("patch", f"{team.api}decisions/", body)
    counts = team.status()["label_counts"]
    assert {shift["label"]: shift["then"] for shift in preview if shift["label"]} == counts
    return counts, {shift["label"]: shift["note"] for shift in preview}


def why(team, row):
    return team.worked_out(f"records/{row}/why/")["summary"]


def concerns(team):
    return [concern["kind"] for concern in team.worked_out("dashboard/")["concerns"]]


@pytest.fixture
def half_known(admin):
    """The file labels the first 200 of 400 patients."""
    simulated = knee_clinic()[1]
    table = simulated.table.assign(known=np.where(np.arange(400) < 200, simulated.truth, ""))
    team = admin.upload(table.to_csv(index=False), LABELS, columns=[{"name": "known", "use": "labels"}])
    team.cases = int((table["known"] == OA).sum())
    return team


def test_a_cost_under_a_floor_gives_its_label_more_often_and_undetermines_nothing(labeled):
    before, _ = change(labeled, floor=0.6)
    had_a_label = {record["row"] for record in labeled.records() if record["label"]}
    after, _ = change(labeled, floor=0.6, miss_cost=5)
    assert after[OA] > before[OA]
    assert had_a_label <= {record["row"] for record in labeled.records() if record["label"]}


def test_a_known_rate_is_a_share_of_all_records_also_where_the_file_labels_some(half_known):
    counts, notes = change(half_known, known_rate=0.5)
    assert (counts[OA], notes[OA]) == (200, "")


def test_a_known_rate_counts_the_records_that_experts_labeled(labeled):
    for record in labeled.records(label="other", sort="-confidence")[:5]:
        labeled.admin.ok("post", f"{labeled.api}answers/", {"row": record["row"], "label": OA})
    labeled.status()
    assert change(labeled, known_rate=0.1)[0][OA] == 40


@pytest.mark.parametrize("costly", [OA, "other"])
def test_a_known_rate_holds_against_a_cost_and_says_so(labeled, costly):
    cost = {"miss_cost": 5}
    counts, notes = change(labeled, known_rate=0.2, **(cost if costly == OA else {"other": cost}))
    assert counts[OA] == 80
    assert "has no effect" in notes[costly]


def test_a_rare_rate_is_met_in_a_table_larger_than_the_usual_sample(labeled, monkeypatch):
    monkeypatch.setattr(deciding, "SAMPLE", 30)
    assert change(labeled, known_rate=0.01)[0][OA] == 4


def test_a_rate_that_cannot_be_met_names_what_is_in_the_way(half_known):
    assert f"give it to {half_known.cases}" in change(half_known, known_rate=0.05)[1][OA]
    assert f"all but {200 + half_known.cases}" in change(half_known, known_rate=0.95)[1][OA]
    assert "floor" in change(half_known, floor=0.99, known_rate=0.5)[1][OA]
    assert "floor leaves some" in half_known.admin.get(f"{half_known.pages}decisions/").text


def test_why_names_a_cost_only_for_the_records_that_it_moved(labeled):
    before = labeled.labels()
    change(labeled, miss_cost=20)
    moved = next(row for row, label in enumerate(labeled.labels()) if label != before[row])
    assert why(labeled, moved).startswith(f"It has this label because of the cost of missing “{OA}” (20).")
    assert "cost" not in why(labeled, before.index(OA))


def test_why_names_the_floor_with_the_confidence_that_fell_short(labeled):
    least_sure = labeled.records(sort="confidence")[0]
    change(labeled, floor=0.8)
    expected = f"confidence of {100 * least_sure['confidence']:.1f}%, which is under the floor of 80%"
    assert expected in why(labeled, least_sure["row"])


def test_the_concern_about_an_unsupported_label_goes_with_either_remedy(clinic):
    for age in range(20, 70, 5):
        clinic.state(f"aged over {age} -> {OA}", "almost_never")
    assert "unsupported_label" in concerns(clinic)
    assert change(clinic, known_rate=0.1)[0][OA] == 40
    assert "unsupported_label" not in concerns(clinic)
    change(clinic, known_rate=None)
    assert "unsupported_label" in concerns(clinic)
    clinic.state(f"aged over 85 with severe knee pain -> {OA}")
    assert "unsupported_label" not in concerns(clinic)


def test_the_audit_log_gives_the_values_and_leaves_out_what_did_not_change(labeled):
    for _ in range(2):
        change(labeled, floor=0.6, known_rate=0.125)
    lines = labeled.admin.ok("get", f"{labeled.api}audit/")["results"]
    assert [line["detail"] for line in lines if line["action"] == "changed"] == [
        f"the known rate of {OA} from none to 12.5%; the confidence floor from none to 60%"
    ]
