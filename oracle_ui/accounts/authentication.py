from typing import cast

from django.http import HttpRequest
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from oracle_ui.accounts.models import ApiToken, User, digest


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = ApiToken.objects.select_related("user").filter(digest=digest(key)).first()
        if token is None:
            raise AuthenticationFailed("This token is unknown or has been revoked.")
        return token.user, token


def signed_in(request: HttpRequest | Request) -> User:
    """Return the caller. Middleware and the API's default permission have already turned strangers away."""
    return cast(User, request.user)
