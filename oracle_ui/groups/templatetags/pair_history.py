from typing import Any

from django import template
from django.core.paginator import Paginator

from oracle_ui.datasets.models import Can
from oracle_ui.groups import history
from oracle_ui.groups.models import PairState

PAGE_SIZE = 50

register = template.Library()


@register.simple_tag(takes_context=True)
def pair_history(context: template.RequestContext) -> dict[str, Any]:
    """For the History page, whose app knows nothing of this one."""
    member = context["member"]
    page = Paginator(history.answers_seen_by(member).reverse(), PAGE_SIZE).get_page(context.request.GET.get("pairs"))
    skips = member.dataset.pair_questions.filter(state=PairState.SKIPPED).select_related("expert").order_by("-id")
    skips = skips if member.may(Can.MANAGE) else skips.filter(expert=member.user)
    return {"page": page, "entries": history.entries(member, list(page)), "skips": skips[:PAGE_SIZE]}
