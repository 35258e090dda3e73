from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from oracle_ui.accounts.models import ApiToken, PasswordLink, User
from oracle_ui.accounts.services import add_user, create_token, password_link
from oracle_ui.datasets.members import disable_user
from oracle_ui.datasets.models import Invitation

PASSWORD = "a long test password"
NEW_ACCOUNT = {"username": "Newcomer", "password1": PASSWORD, "password2": PASSWORD}
NEW_PASSWORD = {"new_password1": PASSWORD, "new_password2": PASSWORD}


@pytest.fixture
def nurse():
    user = add_user("nurse")
    user.set_password(PASSWORD)
    user.save()
    return user


def sign_in(password, name="nurse"):
    return Client().post("/sign-in/", {"username": name, "password": password})


def invitation_to(team, role="expert"):
    return team.admin.ok("post", f"{team.api}invitations/", {"role": role})["url"]


def test_the_first_link_creates_one_admin(client):
    link = password_link(None)
    client.post(link, NEW_ACCOUNT)
    assert Client().post(link, NEW_ACCOUNT | {"username": "second"}).status_code == 404
    assert list(User.objects.values_list("username", "is_admin")) == [("newcomer", True)]


def test_a_wrong_password_warns_and_five_lock_the_account_until_a_reset(nurse):
    assert "Wrong username or password" in sign_in("wrong").text
    for name in ("nurse", "Nurse", "NURSE", "nursE"):
        sign_in("wrong", name)
    assert sign_in(PASSWORD).status_code == 429
    Client().post(password_link(nurse), NEW_PASSWORD)
    assert sign_in(PASSWORD, "Nurse").status_code == 302


def test_a_new_user_has_no_password_that_works():
    assert not add_user("nurse").has_usable_password()


def test_a_password_link_works_once(nurse):
    link = password_link(nurse)
    assert [Client().post(link, NEW_PASSWORD).status_code for _ in range(2)] == [302, 404]


def test_an_invitation_works_once_and_gives_its_role(clinic):
    link = invitation_to(clinic, "analyst")
    assert Client().post(link, NEW_ACCOUNT).status_code == 302
    assert Client().post(link, NEW_ACCOUNT | {"username": "second"}).status_code == 404
    assert clinic.dataset.members.get(user__username="newcomer").role == "analyst"


def test_links_expire_after_seven_days(clinic, nurse):
    links = invitation_to(clinic), password_link(nurse)
    assert [Client().get(link).status_code for link in links] == [200, 200]
    for model in (Invitation, PasswordLink):
        model.objects.update(created=timezone.now() - timedelta(days=7, minutes=1))
    assert [Client().get(link).status_code for link in links] == [404, 404]


def test_an_admin_who_opens_their_own_invitation_does_not_use_it_up(clinic):
    link = invitation_to(clinic)
    clinic.admin.submit(link)
    assert Client().get(link).status_code == 200


def test_a_former_admins_invitations_die_with_their_role(clinic):
    link, other = invitation_to(clinic, "admin"), clinic.add("other", "admin")
    other.ok("delete", f"{clinic.api}members/{clinic.dataset.members.get(user=clinic.admin.user).id}/")
    assert clinic.admin.get(link).status_code == 404


def test_the_last_admin_stays(clinic):
    response = clinic.admin.put(f"{clinic.api}members/{clinic.dataset.members.get().id}/", {"role": "expert"})
    assert (response.status_code, clinic.dataset.members.get().role) == (400, "admin")


def test_a_token_is_stored_hashed_and_can_be_revoked(admin):
    secret = create_token(admin.user, "notebook")
    program, token = Client(headers={"Authorization": f"Token {secret}"}), ApiToken.objects.get()
    assert secret not in str(vars(token))
    assert program.get("/api/datasets/").status_code == 200
    admin.submit(f"/account/tokens/{token.id}/revoke/")
    assert program.get("/api/datasets/").status_code == 401


def test_a_session_cannot_write_without_the_csrf_token(clinic):
    browser = Client(enforce_csrf_checks=True)
    browser.cookies = clinic.admin.cookies
    assert browser.delete(clinic.api).status_code == 403


def test_a_disabled_user_has_no_way_in(admin, clinic):
    invitation = invitation_to(clinic)
    link, headers = password_link(admin.user), {"Authorization": f"Token {create_token(admin.user, 'notebook')}"}
    disable_user(admin.user)
    assert admin.get("/api/datasets/").status_code == Client().get("/api/datasets/", headers=headers).status_code == 401
    assert Client().get(link).status_code == Client().get(invitation).status_code == 404
