from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm, BaseUserCreationForm, UsernameField

from oracle_ui.accounts.models import User


class NameField(UsernameField):
    def to_python(self, value: Any) -> str:
        return User.normalize_username(super().to_python(value))


class SignInForm(AuthenticationForm):
    username = NameField(widget=forms.TextInput(attrs={"autofocus": True}))
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": f"Wrong username or password. {settings.AXES_FAILURE_LIMIT} wrong tries lock the account.",
    }


class NewAccountForm(BaseUserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        field_classes = {"username": NameField}


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What is it for?")
