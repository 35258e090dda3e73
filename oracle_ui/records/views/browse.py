"""The table of records. All its state is in the address, so any view can be shared as a link."""

import json
from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from learners.rules import Rule, describe, parse
from learners.tables import Kind
from oracle_ui.api import validated
from oracle_ui.datasets.access import dataset_page, render_for
from oracle_ui.datasets.models import Can, Column, Membership
from oracle_ui.datasets.store import cells_by_row
from oracle_ui.errors import InvalidInput
from oracle_ui.labeling.groups import example_rule
from oracle_ui.pages import showing_refusals
from oracle_ui.records.labels import current_labels
from oracle_ui.records.models import Source
from oracle_ui.records.selection import BY_COLUMN, Selection
from oracle_ui.records.serializers import PageInput, view_of

OPERATORS = ("is", "is not", "over", "at least", "under", "at most", "contains", "is missing")
FIRST_COLUMNS = 30
KEPT_BY_THE_FORM = ("label", "undetermined", "conditions", "subset", "sort")
PAGING = ("after", "before", "at")


@dataset_page(Can.BROWSE)
def browse(request: HttpRequest, member: Membership) -> HttpResponse:
    columns = list(member.dataset.columns.all())
    shown = [column for column in columns if str(column.position) in request.GET.getlist("show")]
    context: dict[str, Any] = {"columns": columns, "shown": shown or columns[:FIRST_COLUMNS], "operators": OPERATORS}
    context |= {"sources": Source.labels[1:], "example": example_rule(member.dataset)}
    context["kept"] = [(name, request.GET[name]) for name in KEPT_BY_THE_FORM if name in request.GET]
    with showing_refusals(request):
        data = validated(PageInput, request.GET)
        if "operator" in request.GET:
            return redirect(_tidied(request, columns, data.get("conditions", Rule())))
        context |= _table(request, member, data, context["shown"])
    return render_for(request, member, "records/browse.html", **context)


def browse_address(dataset_id: int, rule: Rule) -> str:
    """Return the address of the records that a rule covers."""
    query = QueryDict(mutable=True)
    query["conditions"] = json.dumps(rule.to_dicts())
    return f"{reverse('records', args=[dataset_id])}?{query.urlencode()}"


def _table(request: HttpRequest, member: Membership, data: dict[str, Any], shown: list[Column]) -> dict[str, Any]:
    selection = Selection(member.dataset, current_labels(member.dataset), view_of(data))
    page = selection.page(data["page_size"], data.get("after"), data.get("before"), data.get("at"))
    selection.labels.show(member, page.rows)
    cells, sort = cells_by_row(member.dataset, page.rows), selection.sort
    layout = [("number" if column.kind == Kind.NUMBER else "", column.position) for column in shown]
    keys = [("Row", "row"), ("Confidence", "confidence"), *((column, BY_COLUMN + column.name) for column in shown)]
    given = data.get("conditions", Rule()).conditions
    return {
        "selection": selection,
        "page": page,
        "records": [(row, selection.labels.of(row), _cells(cells[row], layout)) for row in page.rows if row in cells],
        "total": sum(selection.facets.values()),
        "headers": [
            {
                "title": title,
                "style": "number" if not isinstance(title, Column) or title.kind == Kind.NUMBER else "",
                "order": {key: "ascending", f"-{key}": "descending"}.get(sort, "none"),
                "address": _address(request, sort=f"-{key}" if sort == key else key),
            }
            for title, key in keys
        ],
        "chips": [
            (
                describe(Rule((condition,)), selection.vocabulary).split(" ", 1)[1],
                _address(request, conditions=json.dumps([one.to_dict() for one in given if one != condition])),
            )
            for condition in given
        ],
    }


def _cells(cells: list[str], layout: list[tuple[str, int]]) -> SafeString:
    """A template loop over every cell would be most of the page's time."""
    return format_html_join("", '<td class="{}">{}</td>', ((style, cells[at][:200]) for style, at in layout))


def _tidied(request: HttpRequest, columns: list[Column], rule: Rule) -> str:
    """Return a short address for what the form sent: a new filter joins the others, and blank fields go."""
    dropped = [name for name, value in request.GET.items() if not value] + ["column", "operator", "value"]
    if request.GET.getlist("show") == [str(column.position) for column in columns[:FIRST_COLUMNS]]:
        dropped.append("show")
    conditions = rule.to_dicts() + (_new_filter(request, columns).to_dicts() if request.GET.get("column") else [])
    return _address(request, **dict.fromkeys(dropped) | {"conditions": json.dumps(conditions)})


def _new_filter(request: HttpRequest, columns: list[Column]) -> Rule:
    """Read a column, an operator and a value with the one parser."""
    operator, value = request.GET["operator"], request.GET.get("value", "").strip()
    column = next((column for column in columns if str(column.position) == request.GET.get("column")), None)
    if column is None or operator not in OPERATORS:
        raise InvalidInput("Choose a column and an operator from the lists.")
    if operator == "is missing":
        value = ""
    elif column.kind not in (Kind.NUMBER, Kind.DATE):
        value = f"“{value}”"
    title = " ".join(str(column).replace("“", " ").replace("”", " ").split())
    return parse(f"“{title}” {operator} {value}", {column.name: replace(column.term, title=title)}).rule


def _address(request: HttpRequest, **changes: str | None) -> str:
    """Return the first page of this view with some parameters changed."""
    query = request.GET.copy()
    for name, value in (dict.fromkeys(PAGING) | changes).items():
        query.setlist(name, [] if value in (None, "[]") else [str(value)])
    return f"{request.path}?{query.urlencode()}"
