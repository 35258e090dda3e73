"""Two equal requests at the same moment, on a real server and both databases."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.support.install import Install

PASSWORD, ANOTHER = "a long test password", "another long password"


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def site(request, tmp_path_factory):
    env = {}
    if request.param == "postgresql":
        env["DATABASE_URL"] = request.getfixturevalue("postgresql").new_database()
    with Install(tmp_path_factory.mktemp("site"), **env) as install:
        install.api = install.admin()
        install.dataset_id = install.api.upload("a,b\n1,x\n2,y\n3,x\n", ["yes", "no"])
        install.api.settled(install.dataset_id)
        yield install
    assert "Traceback" not in (log := install.log.read_text()), log


def invitation(site):
    return site.api.ok("POST", f"datasets/{site.dataset_id}/invitations/", json={"role": "analyst"})["url"]


def send_twice(browser, address, fields, page=None, accept="text/html"):
    """Return the page that each request leads to, with the session that got there."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(page or address).text)[1]

    def send(_):
        twin = requests.Session()
        twin.cookies.update(browser.cookies)
        reply = twin.post(address, {"csrfmiddlewaretoken": token, **fields}, headers={"Accept": accept})
        reply.browser = twin
        return reply

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(send, range(2)))


def all_signed_in(replies):
    return all(reply.status_code == 200 and "Sign out" in reply.text for reply in replies)


def test_both_requests_of_a_double_click_end_as_one_would(site):
    account, sign_in = f"{site.url}/account/", f"{site.url}/sign-in/"
    new_account = {"username": "nurse", "password1": PASSWORD, "password2": PASSWORD}
    replies = send_twice(requests.Session(), invitation(site), new_account)
    assert all_signed_in(replies)

    replies = send_twice(replies[1].browser, account, {"name": "notebook"})
    assert [reply.text.count(">Revoke<") for reply in replies] == [1, 1]

    revoke = re.search(r'action="(/account/tokens/\d+/revoke/)"', replies[0].text)[1]
    assert all_signed_in(send_twice(replies[1].browser, site.url + revoke, {}, page=account))

    change = {"old_password": PASSWORD, "new_password1": ANOTHER, "new_password2": ANOTHER}
    replies = send_twice(replies[1].browser, account, change)
    assert all_signed_in(replies)
    assert not any("errorlist" in reply.text for reply in replies)

    replies = send_twice(replies[1].browser, f"{site.url}/sign-out/", {}, page=account)
    assert [reply.url for reply in replies] == [sign_in, sign_in]
    assert all_signed_in(send_twice(replies[1].browser, sign_in, {"username": "nurse", "password": ANOTHER}))

    new_password = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    assert all_signed_in(send_twice(requests.Session(), site.api.password_link, new_password))


def test_of_two_programs_that_race_for_a_link_one_joins_and_the_other_is_refused(site):
    new_account = {"username": "racer", "password1": PASSWORD, "password2": PASSWORD}
    replies = send_twice(requests.Session(), invitation(site), new_account, accept="*/*")
    assert sorted("Sign out" in reply.text for reply in replies) == [False, True]
    assert max(reply.status_code for reply in replies) < 500
