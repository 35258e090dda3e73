"""The screens by which labels leave: the SQL, an export, a profile, and the best of More like these."""

import pytest
from playwright.sync_api import expect

from tests.support.clinic import knee_clinic

LONG_LABELS = ["osteoarthritis of the knee, confirmed by imaging", "other"]


@pytest.fixture(scope="module")
def labeled(api):
    content = knee_clinic()[0].replace(b"moderate", b"moderate_on_most_days_of_the_last_month")
    dataset_id = api.upload(content, LONG_LABELS)
    api.settled(dataset_id)
    for text, label in zip(("aged 55 or over", "aged under 55"), LONG_LABELS, strict=True):
        api.ok("POST", f"datasets/{dataset_id}/answers/", json={"text": text, "label": label, "share": "almost_always"})
    api.settled(dataset_id)
    return dataset_id


def test_the_sql_is_shown_once_a_database_is_chosen(tab, labeled):
    tab.page.goto(f"/datasets/{labeled}/sql/")
    expect(tab.page.get_by_role("heading", name="label by label")).to_be_visible()
    expect(tab.page.get_by_role("textbox")).to_have_count(0)
    tab.press("MariaDB", "link")
    expect(tab.page.get_by_role("textbox", name="SQL")).to_contain_text("`age`")
    tab.look("sql")


def test_a_download_that_cannot_be_made_is_a_page(tab, labeled):
    tab.page.goto(f"/datasets/{labeled}/export/?label=other&q=bmi+over+30&max_confidence=0.99&sort=-confidence")
    tab.look("export")
    with tab.page.expect_download():
        tab.press("CSV", "link")
    tab.page.goto(f"/api/datasets/{labeled}/export.csv?label=gout")
    expect(tab.page.get_by_role("alert")).to_contain_text("There is no label “gout”")
    tab.look("no-file")


@pytest.mark.parametrize("width", [390, 1024, 1280])
def test_a_profiles_figures_stay_inside_their_cells_and_cards(tab, api, labeled, width):
    label = api.ok("GET", f"datasets/{labeled}/labels/")[0]["id"]
    tab.page.set_viewport_size({"width": width, "height": 800})
    tab.page.goto(f"/datasets/{labeled}/labels/{label}/profile/")
    overflows = tab.page.locator(".card, .card td, .card th:not(:has(.unseen))").evaluate_all(
        "parts => parts.map(part => part.scrollWidth - part.clientWidth)"
    )
    assert set(overflows) == {0}
    tab.look("long-profile")


def test_a_mark_keeps_the_page_and_the_place(tab, api, labeled):
    page = tab.page
    api.ok("POST", f"datasets/{labeled}/like/", json={"row": 7, "interesting": True})
    page.goto(f"/datasets/{labeled}/like/?page=2")
    rows = page.get_by_role("region", name="Records to mark").locator("tbody tr")
    for marked, place in enumerate((17, 17, 19), 1):
        expect(page.get_by_role("link", name="Browse or export the best")).to_be_visible()
        rows.nth(place).get_by_role("button", name="No, record").click()
        expect(page.get_by_text(f"{marked} marked not interesting")).to_be_attached()
        expect(page.get_by_text("21–40 of the best")).to_be_attached()
        expect(rows.nth(place)).to_be_in_viewport()
    tab.press("Browse or export the best", "link")
    expect(page.get_by_text("Best first")).to_be_visible()
    tab.look("ranked")
