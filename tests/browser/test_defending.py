import re

import pytest
from playwright.sync_api import expect


@pytest.fixture
def labeled(api, clinic):
    api.answer(*clinic, 12)
    api.settled(clinic[0])
    return clinic[0]


def test_spot_checks_measure_accuracy_and_a_record_says_why(tab, api, clinic, labeled):
    page = tab.page
    page.goto(f"/datasets/{labeled}/quality/")
    expect(page.get_by_text("Accuracy is not measured")).to_be_visible()
    tab.press("Spot-check", "link")
    expect(page.get_by_role("heading", name="Which label does it have?")).to_be_visible()
    tab.look("spot-check")
    page.keyboard.press("b")
    expect(page.locator("#effect")).to_contain_text("spot check")
    api.answer(*clinic, 29, kind="spot_check")
    api.settled(labeled)

    tab.press("Quality", "link")
    page.get_by_label("Column, ignored").select_option("sex")
    tab.press("Split")
    expect(page.locator("#quality:not([data-refresh])")).to_contain_text("95% interval")
    tab.look("quality")
    page.get_by_role("link", name=re.compile(r"Record \d")).first.click()
    expect(page.locator("#why")).to_contain_text("Answers that pushed most for it")
    tab.look("record")

    page.goto(f"/datasets/{labeled}/quality/?by=sex")
    page.locator("#by").get_by_role("button", name="Ignore").click()
    expect(page.get_by_role("status")).to_contain_text("“sex” is now ignored")


def test_a_release_prints_on_one_page_and_differs_from_the_labels_under_a_known_rate(tab, api, labeled):
    page = tab.page
    page.goto(f"/datasets/{labeled}/releases/")
    page.get_by_label("Name of a new release").fill("For the audit")
    tab.press("Freeze the labels")
    expect(page.get_by_role("heading", name="Who answered what")).to_be_visible()
    tab.look("report")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1

    page.goto(f"/datasets/{labeled}/decisions/")
    page.get_by_label("Known rate of osteoarthritis").fill("10")
    tab.press("Show the effect")
    expect(page.get_by_role("row", name="osteoarthritis").get_by_role("cell").last).to_have_text("40")
    tab.look("decisions")
    tab.press("Save")
    page.locator("#dashboard").wait_for()
    api.settled(labeled)
    tab.press("Releases", "link")
    tab.look("releases")
    tab.press("Compare", "link")
    expect(page.get_by_role("link", name=re.compile(r"Record \d")).first).to_be_visible()
    tab.look("compare")


def test_the_remaining_screens_fit_a_phone_and_pass_axe(tab, api, labeled):
    label = api.ok("GET", f"datasets/{labeled}/labels/")[0]["id"]
    for path in ("sql", "agreement", "labels", "columns", "data", "audit", "settings", "delete"):
        assert tab.page.goto(f"/datasets/{labeled}/{path}/").ok
        expect(tab.page.locator("[data-refresh]")).to_have_count(0)
        tab.look(path)
    for name, path in (("profile", f"/datasets/{labeled}/labels/{label}/profile/"), ("account", "/account/")):
        assert tab.page.goto(path).ok
        tab.look(name)
