import json
import math
from typing import Any

from django import template
from django.urls import reverse

from learners.rules import Rule
from oracle_ui.records.views.browse import browse_address

register = template.Library()

Json = dict[str, Any]


@register.simple_tag
def records_of(dataset_id: int, conditions: list[Json]) -> str:
    return browse_address(dataset_id, Rule.from_dicts(conditions))


@register.inclusion_tag("discovery/_ask.html", takes_context=True)
def ask_experts(context: template.RequestContext, dataset_id: int, subject: list[Json] | int, label: str = "") -> Json:
    """A button that sends a rule's conditions, or a row, to the experts."""
    return {
        "csrf_token": context["csrf_token"],
        "address": reverse("ask-experts", args=[dataset_id]),
        "field": "row" if isinstance(subject, int) else "conditions",
        "subject": json.dumps(subject),
        "label": label or "",
        "next": context.request.get_full_path(),
    }


@register.inclusion_tag("discovery/_spread.html")
def spread(chart: Json) -> Json:
    """Draw a column's records, with what is peculiar marked. Heights are square roots, so that one record shows."""
    width, tallest = 100 / len(chart["bars"]), max(chart["bars"]) or 1
    heights = [round(max(100 * math.sqrt(count / tallest), 5)) if count else 0 for count in chart["bars"]]
    bars = [
        {
            "x": f"{at * width:.2f}",
            "middle": f"{(at + 0.46) * width:.2f}",
            "height": height,
            "pin": min(height + 45, 110),
            "marked": at in chart["marked"],
        }
        for at, height in enumerate(heights)
    ]
    return {"bars": bars, "width": f"{width * 0.92:.2f}", "low": chart["low"], "high": chart["high"]}


@register.filter
def as_percentage(share: object) -> str:
    """A share as a form's field takes it."""
    return f"{share * 100:g}" if isinstance(share, int | float) else ""
