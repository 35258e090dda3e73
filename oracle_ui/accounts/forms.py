from typing import Any

from allauth.socialaccount.models import SocialAccount
from django import forms
from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm, BaseUserCreationForm, PasswordChangeForm, UsernameField

from oracle_ui.accounts.models import User


class NameField(UsernameField):
    def to_python(self, value: Any) -> str:
        return User.normalize_username(super().to_python(value))


class SignInForm(AuthenticationForm):
    username = NameField(widget=forms.TextInput(attrs={"autofocus": True}))
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": f"Wrong username or password. {settings.AXES_FAILURE_LIMIT} wrong tries lock this name here.",
    }


class NewAccountForm(BaseUserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        field_classes = {"username": NameField}


class ChangePasswordForm(PasswordChangeForm):
    revoke = forms.BooleanField(
        required=False,
        initial=True,
        label="Also revoke my API tokens",
        help_text="Someone who knew the old password could have added their own.",
    )

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(user, data)
        if SocialAccount.objects.filter(user=user).exists():
            self.fields["revoke"].label = "Also revoke my API tokens and unlink single sign-on"


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What is it for?")
