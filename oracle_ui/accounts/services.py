from allauth.socialaccount.models import SocialAccount
from axes.utils import reset as lift_lock_out
from django.contrib.auth.forms import BaseUserCreationForm, SetPasswordForm
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.urls import reverse

from oracle_ui.accounts.forms import ChangePasswordForm
from oracle_ui.accounts.models import ApiToken, OneTimeLink, PasswordLink, User
from oracle_ui.errors import Conflict, InvalidInput


def find_user(name: str) -> User:
    if user := User.objects.filter(username=User.normalize_username(name)).first():
        return user
    raise InvalidInput(f"There is no user “{name}”.")


def add_user(name: str, *, admin: bool = False) -> User:
    user = User(username=User.normalize_username(name), is_admin=admin)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise InvalidInput(" ".join(error.messages)) from error
    user.save()
    return user


@transaction.atomic
def password_link(user: User | None) -> str:
    """Return the path of a new link, which replaces any earlier one. Without a user it creates the first admin."""
    PasswordLink.objects.filter(user=user).delete()
    return reverse("password-link", args=[PasswordLink.issue(user=user)])


def needs_first_admin() -> bool:
    return not User.objects.filter(is_admin=True).exists()


def use_up(link: OneTimeLink) -> None:
    """Of two requests with the same link, only one deletes its row."""
    if not type(link)._default_manager.filter(pk=link.pk).delete()[0]:
        raise Conflict("This link has just been used. If that was you, sign in.")


@transaction.atomic
def create_first_admin(link: PasswordLink, form: "BaseUserCreationForm[User]") -> User:
    use_up(link)
    form.instance.is_admin = True
    return create_account(form)


def create_account(form: "BaseUserCreationForm[User]") -> User:
    try:
        with transaction.atomic():
            return form.save()
    except IntegrityError as error:  # since the form was checked
        raise Conflict("That username has just been taken. If that was you, sign in.") from error


@transaction.atomic
def set_password(link: PasswordLink, form: "SetPasswordForm[User]") -> User:
    use_up(link)
    user = form.save()
    lift_lock_out(username=user.username)
    return user


@transaction.atomic
def change_password(form: ChangePasswordForm) -> User:
    """Other sessions end with the old password."""
    user = form.save()
    PasswordLink.objects.filter(user=user).delete()
    if form.cleaned_data.get("revoke"):
        revoke_tokens_and_sign_on(user)
    return user


def revoke_tokens_and_sign_on(user: User) -> None:
    """Whoever had the password could have made these, to get back in without it."""
    ApiToken.objects.filter(user=user).delete()
    SocialAccount.objects.filter(user=user).delete()


def create_token(user: User, name: str) -> str:
    return ApiToken.issue(user=user, name=name)
