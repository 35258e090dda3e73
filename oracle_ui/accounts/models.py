import hashlib
import secrets
from datetime import datetime, timedelta
from typing import Any, Self, TypeVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone

LINK_LIFETIME = timedelta(days=7)


class User(AbstractBaseUser):
    username = models.CharField(
        max_length=150,
        unique=True,
        validators=[UnicodeUsernameValidator()],
        error_messages={"unique": "That username is taken."},
    )
    is_admin = models.BooleanField(default=False, help_text="May upload datasets. It opens nobody else's.")

    USERNAME_FIELD = "username"

    objects = BaseUserManager["User"]()

    @classmethod
    def normalize_username(cls, username: Any) -> Any:
        """Phones capitalise the first letter, and that must not make another person."""
        return super().normalize_username(username).lower()


def digest(secret: str) -> str:
    """A fast hash is enough: these secrets are 256 random bits, not passwords."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Secret(models.Model):
    """Something proven by a random string, of which only the hash is stored."""

    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, **fields: Any) -> str:
        secret = secrets.token_hex(32)
        cls(digest=digest(secret), **fields).save()
        return secret


class ApiToken(Secret):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)

    def __str__(self) -> str:
        return self.name


_Link = TypeVar("_Link", bound="OneTimeLink")


class LinkQuerySet(models.QuerySet[_Link]):
    def unexpired(self) -> Self:
        return self.filter(created__gt=timezone.now() - LINK_LIFETIME)

    def opened_by(self, secret: str) -> _Link | None:
        return self.unexpired().filter(digest=digest(secret)).first()


class OneTimeLink(Secret):
    objects = LinkQuerySet.as_manager()

    class Meta:
        abstract = True

    @property
    def expires(self) -> datetime:
        return self.created + LINK_LIFETIME


class PasswordLink(OneTimeLink):
    """Sets a user's password or, without a user, creates the first admin."""

    user = models.ForeignKey(User, models.CASCADE, null=True)

    def __str__(self) -> str:
        return f"Password link for {self.user or 'the first admin'}"
