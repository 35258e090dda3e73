"""One `agq serve` and one Chromium for all browser tests. Each test makes a dataset of its own."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browsing import Tab
from tests.support.clinic import LABELS, knee_clinic
from tests.support.install import Install

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser(chromium_path):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path)


@pytest.fixture(scope="package")
def site(browser, tmp_path_factory):
    with Install(tmp_path_factory.mktemp("site")) as install:
        yield install
    assert "Traceback" not in (log := install.log.read_text()), log


@pytest.fixture(scope="package")
def api(site):
    """The admin's API client."""
    return site.admin()


@pytest.fixture(scope="package")
def admin_session(browser, site, api):
    with Tab(browser, site.url) as tab:
        tab.page.goto(api.password_link)
        tab.choose_password("Set the password")
        return tab.page.context.storage_state()


@pytest.fixture
def tab(browser, site, admin_session, request):
    """The admin's tab. With --screenshots, `look` saves pictures there."""
    folder = request.config.getoption("screenshots")
    with Tab(browser, site.url, admin_session, folder and Path(folder)) as tab:
        yield tab


@pytest.fixture
def clinic(api):
    """The id of 400 generated patients with no answer yet, and their simulated expert."""
    content, simulated = knee_clinic()
    dataset_id = api.upload(content, LABELS, name="Knee clinic (synthetic)", description="Adults at their first visit.")
    api.settled(dataset_id)
    return dataset_id, simulated


@pytest.fixture
def bench(tab, api, clinic):
    """The first question, which is about a group, on the screen."""
    at, page = clinic[0], tab.page
    page.goto(f"/datasets/{at}/answer/")
    page.locator("[data-share]").first.wait_for()

    def given(count):
        expect(page.locator("#desk[aria-busy=false] #answered")).to_contain_text(f"given {count} ")
        answers = api.answers(at)
        assert len(answers) == count
        return answers

    return SimpleNamespace(at=at, page=page, press=page.keyboard.press, given=given, sentence=page.locator("#sentence"))
