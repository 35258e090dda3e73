"""Key each single sign-on by its issuer too, and drop the names and mail addresses that were stored with it."""

from typing import Any

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations

from oracle_ui.accounts.identities import identity

ID_TOKENS = "socialaccount_openid_connect_sessions"


def key_by_issuer(apps: Any, _: Any) -> None:
    for account in apps.get_model("socialaccount", "SocialAccount").objects.all():
        # Before version 65.11, django-allauth didn't store the ID token.
        issuer = account.extra_data.get("id_token", {}).get("iss") or _configured_issuer()
        account.uid = identity(issuer, account.uid)
        account.extra_data = {}
        account.save(update_fields=["uid", "extra_data"])
    apps.get_model("account", "EmailAddress").objects.all().delete()


def _configured_issuer() -> str:
    provider: Any = settings.SOCIALACCOUNT_PROVIDERS.get("openid_connect")
    return provider["APPS"][0]["settings"]["server_url"].partition("/.well-known/")[0] if provider else ""


def end_single_sign_on_sessions(apps: Any, _: Any) -> None:
    """They hold an ID token, and one may be another issuer's person with the same subject."""
    for session in apps.get_model("sessions", "Session").objects.all():
        if ID_TOKENS in SessionStore().decode(session.session_data):
            session.delete()


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("account", "0001_initial"),
        ("sessions", "0001_initial"),
        ("socialaccount", "0006_alter_socialaccount_extra_data"),
    ]
    operations = [migrations.RunPython(key_by_issuer), migrations.RunPython(end_single_sign_on_sessions)]
