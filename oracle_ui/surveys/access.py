"""Which sources and surveys a person may use. `mining.deep_web` is imported late: it loads SciPy."""

from contextlib import suppress
from typing import TYPE_CHECKING

from django.conf import settings
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from oracle_ui.accounts.authentication import signed_in
from oracle_ui.accounts.models import User
from oracle_ui.errors import Conflict
from oracle_ui.surveys.models import Survey, SurveyQuerySet

if TYPE_CHECKING:
    from mining.deep_web.sources.declarations import Declaration


def sources_for(user: User) -> dict[str, "Declaration"]:
    """Admins may use every declared source, and others those that list them as `users`."""
    from mining.deep_web import SurveyError
    from mining.deep_web.sources.declarations import read_declarations

    try:
        declared = read_declarations(settings.SURVEY_SOURCES)
    except SurveyError as error:
        raise Conflict(
            str(error) if user.is_admin else "The file of sources has a fault. Tell whoever runs this server."
        ) from None
    return {name: source for name, source in declared.items() if user.is_admin or user.username in source.users}


def surveys_for(user: User) -> SurveyQuerySet:
    return Survey.objects.visible_to(user, [] if user.is_admin else source_names_for(user))


def source_names_for(user: User) -> list[str]:
    """While the file has a fault, it grants nothing."""
    if settings.SURVEY_SOURCES.exists():  # most installs have none, and need not load the reader
        with suppress(Conflict):
            return list(sources_for(user))
    return []


def survey_for(request: HttpRequest | Request, survey_id: int) -> Survey:
    return get_object_or_404(surveys_for(signed_in(request)), id=survey_id)
