"""OpenID Connect. The provider says who someone is; only an invitation gets them an account."""

from contextlib import suppress
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from allauth.socialaccount.providers.openid_connect import views
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import Resolver404, path, resolve, reverse

from oracle_ui.accounts.models import User
from oracle_ui.datasets import members
from oracle_ui.datasets.models import Invitation

urlpatterns = [
    path("<slug:provider_id>/", views.login, name="openid_connect_login"),
    path("<slug:provider_id>/callback/", views.callback, name="openid_connect_callback"),
]


class Adapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        # A matching name or address never links an account: its owner does that, signed in, on their account page.
        if not (sociallogin.is_existing or sociallogin.state.get("process") == "connect" or _invitation(sociallogin)):
            _turn_back(request, "You have no account here yet. Open your invitation link, or ask an admin for one.")
        if sociallogin.state.get("process") == "connect" and not sociallogin.is_existing:
            SocialAccount.objects.filter(user_id=request.user.pk).delete()  # the new link takes its place

    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> User:
        name = (data.get("username") or data.get("email") or "").partition("@")[0]  # either may be an address
        sociallogin.email_addresses = []  # AGQ sends no mail, so it keeps no address
        return super().populate_user(request, sociallogin, {"username": User.normalize_username(name)})

    @transaction.atomic
    def save_user(self, request: HttpRequest, sociallogin: SocialLogin, form: Any = None) -> User:
        if (invitation := _invitation(sociallogin)) is None:
            _turn_back(request, "This invitation has just been used.")
        member = members.join(invitation, super().save_user(request, sociallogin, form))
        sociallogin.state["next"] = members.first_page(member)
        return member.user

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return reverse("account")

    def on_authentication_error(self, request: HttpRequest, *_: Any, **__: Any) -> None:
        _turn_back(request, "Single sign-on didn't work. Try again, or sign in with a password.")


def _invitation(sociallogin: SocialLogin) -> Invitation | None:
    with suppress(Resolver404):
        if (came_from := resolve(sociallogin.state.get("next") or "/")).url_name == "join":
            return Invitation.objects.opened_by(came_from.kwargs["secret"])
    return None


def _turn_back(request: HttpRequest, message: str) -> NoReturn:
    messages.error(request, message)
    raise ImmediateHttpResponse(redirect("sign-in"))
