"""Who a person is at an OpenID Connect provider, and nothing else about them."""

import json
from typing import Any

from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider

from oracle_ui.accounts.models import digest


def identity(issuer: str, subject: str) -> str:
    """A subject is unique only within its issuer. The pair is hashed, because a subject may be a mail address."""
    return digest(json.dumps([issuer.rstrip("/"), subject]))


class Provider(OpenIDConnectProvider):
    def wk_server_url(self, url: str) -> str:
        return super().wk_server_url(url.rstrip("/"))

    def extract_uid(self, data: dict[str, Any]) -> str:
        if "id_token" not in data:
            raise OAuth2Error("The provider sent no ID token.")
        return identity(data["id_token"]["iss"], super().extract_uid(data))

    def extract_extra_data(self, data: dict[str, Any]) -> dict[str, Any]:
        """Keep none of the provider's claims. That also keeps its ID token out of the session."""
        return {}
