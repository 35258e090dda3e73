from ipaddress import ip_network

import pytest
from django.test import Client, RequestFactory

from oracle_ui.accounts.lockouts import BROWSERS_PER_PROXY, client_address
from tests.app.test_accounts import PASSWORD, nurse  # noqa: F401

pytestmark = pytest.mark.usefixtures("nurse")
SIGNED_IN, LOCKED = 302, 429


def sign_in(password, browser=None, forwarded=""):
    form = {"username": "nurse", "password": password}
    return (browser or Client()).post("/sign-in/", form, headers={"X-Forwarded-For": forwarded}).status_code


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("192.0.2.1", "192.0.2.9", "192.0.2.1"),
        ("10.0.0.1", "192.0.2.9", "192.0.2.9"),
        ("10.0.0.1", "192.0.2.66, 192.0.2.9, 10.0.0.2", "192.0.2.9"),
        ("10.0.0.1", "192.0.2.9:5000", "192.0.2.9"),
        ("10.0.0.1", "2001:db8::1", "2001:db8::1"),
        ("10.0.0.1", "[2001:db8::1]:5000", "2001:db8::1"),
        ("10.0.0.1", "192.0.2.66, unknown", "10.0.0.1"),
        ("10.0.0.1", "", "10.0.0.1"),
    ],
)
def test_only_declared_proxies_are_believed(settings, peer, forwarded, client):
    settings.PROXIES = [ip_network("10.0.0.0/8")]
    assert client_address(RequestFactory().get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)) == client


def test_behind_a_declared_proxy_only_the_guessers_address_is_locked(settings):
    settings.PROXIES = [ip_network("127.0.0.1")]
    for _ in range(5):
        sign_in("wrong", forwarded="192.0.2.66")
    assert sign_in(PASSWORD, forwarded="192.0.2.9") == SIGNED_IN
    assert sign_in(PASSWORD, forwarded="192.0.2.66") == LOCKED


def test_a_made_up_address_gains_no_tries():
    for number in range(5):
        sign_in("wrong", forwarded=f"192.0.2.{number}")
    assert sign_in(PASSWORD, forwarded="192.0.2.9") == LOCKED


def test_behind_an_undeclared_proxy_a_guesser_locks_only_their_own_browser(settings):
    settings.PUBLIC_URL = "https://agq.example.org"
    guesser = Client()
    for _ in range(100):
        sign_in("wrong", guesser)
    assert sign_in(PASSWORD) == SIGNED_IN
    assert sign_in(PASSWORD, guesser) == LOCKED


@pytest.mark.parametrize(("public_url", "tries"), [("", 5), ("https://agq.example.org", 5 * BROWSERS_PER_PROXY)])
def test_ever_new_browsers_run_out_of_tries_but_cannot_lock_a_known_one(settings, public_url, tries):
    settings.PUBLIC_URL = public_url
    own = Client()
    sign_in(PASSWORD, own)
    own.post("/sign-out/")
    assert [sign_in("wrong") for _ in range(tries)][-2:] == [200, LOCKED]
    assert sign_in(PASSWORD, own) == SIGNED_IN
    assert sign_in(PASSWORD) == LOCKED


def test_a_known_browser_has_five_tries_too():
    own = Client()
    sign_in(PASSWORD, own)
    own.post("/sign-out/")
    for _ in range(5):
        sign_in("wrong", own)
    assert sign_in(PASSWORD, own) == LOCKED
