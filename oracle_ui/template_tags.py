"""Tags and filters that every template has."""

import json

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from oracle_ui.datasets.models import Label
from oracle_ui.digests import digest
from oracle_ui.wording import counted, percent

register = template.Library()


register.filter(percent)
register.filter(counted)


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, title: str, view: str, *also: str) -> str:
    """Link to one of the dataset's pages, marked as current on that page and on the `also` pages."""
    match = context.request.resolver_match
    current = "page" if match and match.url_name in (view, *also) else "false"
    address = reverse(view, args=[context["dataset"].id])
    return format_html('<a href="{}" aria-current="{}">{}</a>', address, current, title)


@register.simple_tag
def shown_values(edited: object, *fields: str) -> str:
    """Hidden inputs by which `pages.edits` tells which of an object's fields a person has changed."""
    digests = [[digest(field, getattr(edited, field))] for field in fields]
    return format_html_join("", '<input type="hidden" name="shown" value="{}">', digests)


@register.filter
def as_json(value: object) -> str:
    return json.dumps(value)


@register.simple_tag
def label_name(label: Label | None) -> str:
    """A label's name with its colour."""
    if label is None:
        return format_html('<span class="muted">{}</span>', "undetermined")
    return format_html('<span class="label {}">{}</span>', label.colour, label.name)


@register.simple_tag
def bar(share: float, colour: str = "", start: float = 0) -> str:
    """A bar filled from `start` up to `share`. It only repeats a figure that stands beside it."""
    rectangle = format_html('<rect x="{}" width="{}" height="100%"/>', f"{start:.1%}", f"{max(share - start, 0):.1%}")
    return format_html('<svg class="bar {}" aria-hidden="true">{}</svg>', colour, rectangle)


@register.filter
def scaled(share: float) -> str:
    """A share as an SVG length."""
    return f"{share:.2%}"


@register.filter
def points(difference: float) -> str:
    """A difference between two shares."""
    return f"{100 * difference:+.1f} points".replace("-", "−")
