"""A form that arrives again, after a double click or a reload. tests/system has two that arrive together."""

import re
from copy import deepcopy
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from oracle_ui.accounts.forms import NewAccountForm
from oracle_ui.accounts.models import ApiToken, User
from oracle_ui.accounts.services import add_user
from oracle_ui.datasets import members
from oracle_ui.datasets.models import Invitation
from oracle_ui.errors import Conflict
from tests.app.test_accounts import NEW_ACCOUNT, PASSWORD, invitation_to


def browser(cookies=None):
    client = Client(enforce_csrf_checks=True, headers={"Accept": "text/html"})
    if cookies:
        client.cookies = deepcopy(cookies)
    return client


def filled(client, address, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(address).text)[1]
    return {"csrfmiddlewaretoken": token, **fields}


def is_signed_in(client):
    return client.get("/account/").status_code == 200


@pytest.fixture
def joined(clinic):
    """Someone who has joined, the form that they sent, and their cookies as they were before."""
    client, link = browser(), invitation_to(clinic)
    form = filled(client, link, **NEW_ACCOUNT)
    cookies = deepcopy(client.cookies)
    assert client.post(link, form).url == f"{clinic.pages}answer/"
    return client, link, form, cookies


def test_a_repeat_is_signed_in_whether_or_not_the_first_reply_got_through(clinic, joined):
    client, link, form, cookies = joined
    for sender in (client, browser(cookies)):
        assert sender.post(link, form).url == f"{clinic.pages}answer/"
        assert is_signed_in(sender)
    assert clinic.dataset.events.filter(action="joined").count() == 1


def test_another_browser_gets_no_session_from_the_same_form(joined):
    _, link, form, _ = joined
    other = browser()
    other.get("/sign-in/")
    other.post(link, form)
    assert not is_signed_in(other)


def test_a_reply_is_kept_for_seconds_and_without_the_password(joined):
    _, link, form, cookies = joined
    receipt = Session.objects.get(session_key__startswith="form:")
    assert PASSWORD not in receipt.session_data
    receipt.expire_date -= timedelta(seconds=10)
    receipt.save()
    assert browser(cookies).post(link, form).status_code == 404
    assert not Session.objects.filter(session_key__startswith="form:").exists()


def test_the_same_entries_on_a_fresh_page_or_from_a_script_are_no_repeat(admin):
    client = browser(admin.cookies)
    for _ in range(2):
        client.post("/account/", form := filled(client, "/account/", name="notebook"))
    client.post("/account/", form)
    assert ApiToken.objects.count() == 2
    client.post("/account/", form, headers={"Accept": "*/*"})
    assert ApiToken.objects.count() == 3


def test_an_invitation_names_its_role_and_a_reload_makes_no_other(clinic):
    page = clinic.admin.submit(f"{clinic.pages}people/", {"role": "analyst"})
    assert "join as an analyst" in page.text
    assert "/join/" in page.text
    assert page.request["REQUEST_METHOD"] == "GET"
    assert "/join/" not in clinic.admin.get(f"{clinic.pages}people/").text
    assert Invitation.objects.count() == 1


def test_a_token_is_shown_once_and_a_reload_makes_no_other(admin):
    page = admin.submit("/account/", {"name": "<b>notebook"})
    secret = re.search(r'id="secret"[^>]*value="(\w+)"', page.text)[1]
    assert page.request["REQUEST_METHOD"] == "GET"
    assert "<b>notebook" not in page.text
    assert secret not in admin.get("/account/").text + str(dict(admin.session))
    assert ApiToken.objects.count() == 1


def test_a_username_that_is_taken_meanwhile_leaves_the_link_unused(clinic):
    invitation_to(clinic)
    form = NewAccountForm(NEW_ACCOUNT)
    assert form.is_valid()
    add_user("newcomer")
    with pytest.raises(Conflict, match="username"):
        members.join_with_new_account(Invitation.objects.get(), form)
    assert (Invitation.objects.count(), User.objects.count()) == (1, 2)


def test_signing_out_in_a_second_tab_does_not_lead_back_to_signing_out():
    assert Client().post("/sign-out/").url == "/sign-in/"
