"""Forms are sent once, and keep what was typed."""

import re

import pandas as pd
from playwright.sync_api import expect

from tests.support.browsing import PASSWORD, Tab

SEND_TWICE = """(form) => {
  const sent = [];
  window.addEventListener("submit", (event) => sent.push(!event.defaultPrevented));
  form.requestSubmit();
  form.requestSubmit();
  return sent;
}"""


def test_a_double_click_joins_once(browser, site, api, clinic):
    link = api.ok("POST", f"datasets/{clinic[0]}/invitations/", json={"role": "analyst"})["url"]
    with Tab(browser, site.url) as tab:
        posted = []
        tab.page.on("request", lambda sent: sent.method == "POST" and posted.append(sent.url))
        tab.page.goto(link)
        tab.page.get_by_label("Username").fill("hasty")
        for field in tab.page.locator("[type=password]").all():
            field.fill(PASSWORD)
        tab.page.get_by_role("button", name="Create an account and join").dblclick(delay=40)
        expect(tab.page.get_by_role("button", name="Sign out")).to_be_visible()
        assert posted == [link]


def test_a_form_is_sent_once_and_works_again_after_stop_reload_and_back(tab, clinic):
    page = tab.page
    page.goto(f"/datasets/{clinic[0]}/people/")
    form, unused = page.locator("form", has_text="Make an invitation link"), page.get_by_text("unused; expires")
    page.route("**/people/", lambda route: None, times=1)  # a server that hangs
    with page.expect_request("**/people/"):
        page.evaluate("setTimeout(() => window.stop(), 500)")
        assert form.evaluate(SEND_TWICE) == [True, False]
    expect(form).not_to_have_attribute("aria-busy", "true")

    page.get_by_label("Role").first.select_option("analyst")
    tab.press("Make an invitation link")
    expect(page.get_by_text("join as an analyst")).to_be_visible()
    tab.look("invitation")
    page.reload()
    expect(unused).to_have_count(1)
    page.go_back()
    tab.press("Make an invitation link")
    expect(unused).to_have_count(2)


def test_ambiguous_text_becomes_a_date_on_the_columns_page(tab, api):
    as_text = '[{"name": "visit", "kind": "text"}]'
    dataset_id = api.upload("visit,age\n03/04/2024,50\n05/06/2024,61\n", ["yes", "no"], columns=as_text)
    api.settled(dataset_id)
    page = tab.page
    page.goto(f"/datasets/{dataset_id}/columns/")
    page.get_by_label("Kind of visit").select_option("date")
    tab.press("Save the columns")
    page.get_by_label("is 3 April 2024").check()
    tab.look("columns-reading")
    page.locator("summary", has_text="Name, unit").first.click()
    page.locator("[name=title-0]").press("Enter")
    expect(page.get_by_text("The columns are saved.")).to_be_visible()
    page.locator("summary", has_text="notation").click()
    expect(page.get_by_label("Written")).to_have_value("day_first")
    tab.look("columns-notation")


def test_a_sheet_without_a_table_loses_nothing(tab, tmp_path):
    sheets = {"Cover": {"Our study": []}, "Visits": {"age": [50, 61, 44], "ward": ["a", "b", "a"]}}
    with pd.ExcelWriter(book := tmp_path / "book.xlsx", engine="xlsxwriter") as writer:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)
    page = tab.page
    page.goto("/upload/")
    page.get_by_label("File").first.set_input_files(book)
    tab.press("Upload and preview")
    expect(page.get_by_label("Sheet")).to_have_value("Visits")
    for field, name in zip(page.locator("[name=label]").all(), ["sore", "well"], strict=True):
        field.fill(name)
    page.get_by_label("Sheet").select_option("Cover")
    tab.press("Read this sheet instead")
    expect(page.get_by_role("alert")).to_contain_text("still “Visits”")
    tab.look("preview-sheet")
    page.locator("[name=label]").first.press("Enter")
    page.wait_for_url(re.compile(r"/datasets/\d+/$"))
    expect(page.get_by_text("sore").first).to_be_visible()
