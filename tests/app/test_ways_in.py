"""After a reset or a new password, only the account's owner has a way in."""

from importlib import import_module

import pytest
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.apps import apps
from django.test import Client

from oracle_ui.accounts.identities import identity
from oracle_ui.accounts.services import create_token, password_link
from oracle_ui.datasets.members import reset_user
from tests.support.team import Person

OLD, NEW = "the old long password", "a new long password"
BACKEND = "django.contrib.auth.backends.ModelBackend"
migration = import_module("oracle_ui.accounts.migrations.0002_identities_by_issuer")


@pytest.fixture
def ways_in(admin):
    """Give the admin a way in of each kind, and return a function that names those which still work."""
    admin.user.set_password(OLD)
    admin.user.save()
    admin.force_login(admin.user, BACKEND)
    elsewhere = Client()
    elsewhere.force_login(admin.user, BACKEND)
    program = Client(headers={"Authorization": f"Token {create_token(admin.user, 'notebook')}"})
    link = password_link(admin.user)
    SocialAccount.objects.create(user=admin.user, provider="oidc", uid="someone")

    def ways_in():
        admin.user.refresh_from_db()
        works = {
            "password": admin.user.check_password(OLD),
            "session": elsewhere.get("/api/datasets/").status_code == 200,
            "token": program.get("/api/datasets/").status_code == 200,
            "link": Client().get(link).status_code == 200,
            "sign-on": SocialAccount.objects.exists(),
        }
        return {name for name in works if works[name]}

    assert len(ways_in()) == 5
    return ways_in


def test_a_reset_leaves_its_link_as_the_only_way_in(admin, ways_in):
    link = reset_user(admin.user)
    assert ways_in() == set()
    owner = Client()
    owner.post(link, {"new_password1": NEW, "new_password2": NEW})
    assert owner.get("/api/datasets/").status_code == 200


@pytest.mark.parametrize(("choice", "left"), [({"revoke": "on"}, set()), ({}, {"token", "sign-on"})])
def test_a_new_password_ends_the_other_ways_in_unless_its_owner_keeps_them(admin, ways_in, choice, left):
    assert admin.get("/account/").context["password_form"]["revoke"].value() is True
    admin.submit("/account/", {"old_password": OLD, "new_password1": NEW, "new_password2": NEW, **choice})
    assert ways_in() == left
    assert admin.get("/api/datasets/").status_code == 200


def test_stored_sign_ons_get_their_own_issuer_and_lose_names_and_addresses(admin, settings):
    settings.SOCIALACCOUNT_PROVIDERS = {
        "openid_connect": {"APPS": [{"settings": {"server_url": "https://now.example/"}}]}
    }
    claims = {"name": "Sample Person", "email": "person@example.org"}
    stored = {
        "1": {"userinfo": claims, "id_token": claims | {"iss": "https://now.example"}},
        "2": {"userinfo": claims, "id_token": claims | {"iss": "https://former.example"}},
        "3": claims,
    }
    for subject, extra_data in stored.items():
        SocialAccount.objects.create(user=admin.user, provider="oidc", uid=subject, extra_data=extra_data)
    EmailAddress.objects.create(user=admin.user, email=claims["email"])
    migration.key_by_issuer(apps, None)
    issuers = {"1": "https://now.example", "2": "https://former.example", "3": "https://now.example"}
    expected = [(identity(issuer, subject), {}) for subject, issuer in issuers.items()]
    assert list(SocialAccount.objects.order_by("id").values_list("uid", "extra_data")) == expected
    assert not EmailAddress.objects.exists()


def test_only_sessions_that_hold_an_id_token_end_with_the_upgrade(admin):
    signed_on = Person("signed-on")
    session = signed_on.session
    session[migration.ID_TOKENS] = {"oidc": {"id_token": "with a name and an address"}}
    session.save()
    migration.end_single_sign_on_sessions(apps, None)
    assert [person.get("/api/datasets/").status_code for person in (admin, signed_on)] == [200, 401]
