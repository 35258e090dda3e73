import csv
import io
import re

import pytest
from playwright.sync_api import expect

from tests.support.browsing import Tab
from tests.support.clinic import knee_clinic
from tests.support.install import Install
from tests.support.services import wait_for


@pytest.fixture
def new_install(browser, tmp_path):
    with Install(tmp_path / "home", demo=True) as install:
        yield install


def test_an_export_straight_after_an_answer_reflects_it(api, clinic):
    question = api.next_question(clinic[0])
    api.ok("POST", f"questions/{question['id']}/answer/", json={"label": question["label"], "share": "usually"})
    assert api.get(f"datasets/{clinic[0]}/export.csv").text.count('"model"') == 400


def test_first_admin_uploads_and_invites_an_expert_answers_and_the_admin_exports(browser, new_install, tab):
    link = wait_for(lambda: re.search(r"http\S+/welcome/\S+", new_install.log.read_text()))[0]
    with Tab(browser, new_install.url, screenshots=tab.screenshots) as admin:
        page = admin.page
        page.goto(link)
        admin.look("first-admin")
        admin.choose_password("Create the account", "Admin")
        expect(page.get_by_role("link", name="Knee clinic (synthetic)")).to_be_visible()
        expect(page.get_by_role("link", name="Breast cancer (Wisconsin)")).to_be_visible()

        admin.press("Upload a table", "link")
        admin.look("upload")
        page.get_by_label("File").first.set_input_files(
            {"name": "visits.csv", "mimeType": "text/csv", "buffer": knee_clinic()[0]}
        )
        admin.press("Upload and preview")
        page.locator("[name=label]").nth(0).fill("osteoarthritis")
        page.locator("[name=label]").nth(1).fill("other")
        page.locator("[name=definition]").nth(0).fill("Confirmed on X-ray at this visit.")
        expect(page.get_by_label("Kind of knee pain")).to_have_value("ordered")
        expect(page.get_by_label("Use of patient id")).to_have_value("private")
        page.get_by_label("Use of sex").select_option("ignored")
        admin.look("preview")
        admin.press("Import 400 records")

        admin.press("Invite", "link")
        admin.press("Make an invitation link")
        invitation = page.locator("#secret").input_value()
        admin.look("people")

        with Tab(browser, new_install.url, screenshots=tab.screenshots) as expert:
            expert.page.goto(invitation)
            expert.look("join")
            expert.choose_password("Create an account and join", "expert")
            for given, key in enumerate("515151"):
                expect(expert.page.locator("#answered")).to_contain_text(f"given {given} ")
                expert.read_card()
                expert.page.keyboard.press(key if expert.page.locator("[data-share]").count() else "b")
            expect(expert.page.locator("#effect")).to_contain_text("answer")
            expert.look("answer")
            expect(expert.page.get_by_role("link", name="Export")).to_have_count(0)

        admin.press("Overview", "link")
        expect(page.locator("#dashboard:not([data-refresh])")).to_be_visible()
        admin.look("overview")
        admin.press("Records", "link")
        page.get_by_role("navigation", name="Labels").get_by_role("link", name="osteoarthritis").click()
        admin.look("records")
        count = int(re.search(r"\d+", page.get_by_role("link", name=re.compile(r"Export \d")).inner_text())[0])
        page.get_by_role("link", name=re.compile(r"Export \d")).click()
        admin.look("export")
        with page.expect_download() as download:
            admin.press("CSV", "link")
        rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
        assert len(rows) == count > 0
        assert {row["label"] for row in rows} == {"osteoarthritis"}
        admin.press("Datasets", "link")
        admin.look("datasets")
