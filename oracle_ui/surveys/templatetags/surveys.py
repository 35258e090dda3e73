from django import template
from django.utils.text import get_text_list

from oracle_ui.accounts.models import User
from oracle_ui.surveys.access import source_names_for
from oracle_ui.surveys.models import browsed_by

register = template.Library()


@register.filter
def analyses(user: User) -> bool:
    """Those who only answer questions are spared the link to surveys."""
    return user.is_admin or browsed_by(user).exists() or bool(source_names_for(user))


@register.filter
def listed(names: list[str]) -> str:
    return get_text_list(list(names), "and")


@register.filter
def hundredths(share: float) -> str:
    """A share in percent, to one decimal and without the sign."""
    return f"{100 * share:.1f}"
