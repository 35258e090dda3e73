import sqlite3
from contextlib import closing

import pytest
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import expect

from tests.support.browsing import Tab
from tests.support.install import Install


@pytest.fixture
def signing_on(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")  # the local provider has no TLS
    with run_server_in_thread() as provider:
        issuer = f"http://127.0.0.1:{provider.server_port}"
        client = {"AGQ_OIDC_CLIENT_ID": "agq", "AGQ_OIDC_CLIENT_SECRET": "a test secret"}
        with Install(tmp_path / "home", AGQ_OIDC_URL=issuer, **client) as install:
            yield install


def sign_on(tab, button, subject):
    """The provider's own page loads styles from elsewhere, so its form is sent without showing it."""
    form = tab.page.locator("form", has=tab.page.get_by_role("button", name=button))
    fields = form.evaluate("form => Object.fromEntries(new FormData(form))")
    to_provider = tab.page.request.post(form.get_attribute("action"), form=fields, max_redirects=0)
    back = tab.page.request.post(to_provider.headers["location"], form={"sub": subject}, max_redirects=0)
    tab.page.goto(back.headers["location"])


def test_single_sign_on_admits_the_invited_and_the_linked_and_nobody_else(browser, signing_on):
    api = signing_on.admin()
    api.settled(dataset_id := api.upload(b"a,b\n1,2\n3,4\n5,6\n", ["yes", "no"]))
    invitation = api.ok("POST", f"datasets/{dataset_id}/invitations/", json={"role": "analyst"})["url"]
    with Tab(browser, signing_on.url) as tab:
        page = tab.page
        assert signing_on.env["AGQ_OIDC_URL"] in page.goto("/").headers["content-security-policy"]
        sign_on(tab, "Use single sign-on", "admin@example.org")
        expect(page.get_by_role("alert")).to_contain_text("no account here")

        page.goto(invitation)
        sign_on(tab, "Join with single sign-on", "admin@example.org")
        expect(page.get_by_role("link", name="Export")).to_be_visible()
        members = api.ok("GET", f"datasets/{dataset_id}/members/")
        assert [member["role"] for member in members] == ["admin", "analyst"]
        assert page.goto(invitation).status == 404

        page.goto(api.password_link)
        tab.choose_password("Set the password")
        page.goto("/account/")
        sign_on(tab, "Link this account", "owner@example.org")
        tab.press("Sign out")
        sign_on(tab, "Use single sign-on", "owner@example.org")
        expect(page.get_by_role("link", name="Upload a table")).to_be_visible()


def test_a_link_holds_for_its_issuer_alone_and_stores_nothing_of_the_person(browser, signing_on, tab):
    api = signing_on.admin()
    first_issuer = signing_on.env["AGQ_OIDC_URL"]

    def restart_with(issuer):
        signing_on.web.stop()
        signing_on.env["AGQ_OIDC_URL"] = issuer
        signing_on.web = signing_on.process("agq", "serve", "--port", signing_on.url.rpartition(":")[2], "--no-demo")
        signing_on.start_web()

    with Tab(browser, signing_on.url, screenshots=tab.screenshots) as own, run_server_in_thread() as other:
        own.page.goto(api.password_link)
        own.choose_password("Set the password")
        own.page.goto("/account/")
        sign_on(own, "Link this account", "owner@example.org")
        own.look("account-linked")
        own.press("Sign out")

        restart_with(f"http://127.0.0.1:{other.server_port}")
        sign_on(own, "Use single sign-on", "owner@example.org")
        expect(own.page.get_by_role("alert")).to_contain_text("no account here")

        restart_with(f"{first_issuer}/")
        sign_on(own, "Use single sign-on", "owner@example.org")
        own.page.goto("/account/")
        with closing(sqlite3.connect(signing_on.home / "agq.sqlite3")) as database:
            assert "example.org" not in "".join(database.iterdump())

        sign_on(own, "Replace this account's link", "new@example.org")
        own.press("Sign out")
        sign_on(own, "Use single sign-on", "owner@example.org")
        expect(own.page.get_by_role("alert")).to_contain_text("no account here")

        link = signing_on.agq("user", "reset", "admin")
        assert "/welcome/" in link
        assert api.get("datasets/").status_code == 401
        sign_on(own, "Use single sign-on", "new@example.org")
        expect(own.page.get_by_role("alert")).to_contain_text("no account here")


def test_single_sign_on_is_off_unless_configured(tab):
    assert "single sign-on" not in tab.page.goto("/account/").text()
    assert tab.page.goto("/sign-in/oidc/").status == 404
