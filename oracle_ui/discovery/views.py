import json
import re
from contextlib import suppress
from itertools import product

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from rest_framework.serializers import Serializer

from learners.tables import Kind
from oracle_ui.api import validated
from oracle_ui.datasets.access import dataset_page, render_for
from oracle_ui.datasets.models import Can, Column, Membership
from oracle_ui.discovery import serializers
from oracle_ui.discovery.analyses import Json, State, discard, readable_datasets, start, state_of
from oracle_ui.discovery.asking import ask_experts
from oracle_ui.discovery.models import Topic
from oracle_ui.pages import showing_refusals
from oracle_ui.records.labels import current_labels

RULE_TABS = {
    "labels": ("About labels", lambda rule: rule["concludes_label"]),
    "association": ("Association", lambda rule: rule["kind"] == "association" and not rule["concludes_label"]),
    "exceptions": ("With exceptions", lambda rule: rule["exceptions"]),
    "peculiarity": ("Peculiarity", lambda rule: rule["kind"] == "peculiarity"),
}
SHARES = ("support", "confidence", "min_coverage")  # typed as percentages


@dataset_page(Can.BROWSE)
def peculiar(request: HttpRequest, member: Membership) -> HttpResponse:
    state = _started(request, member, Topic.PECULIAR, serializers.PeculiarSettings)
    if request.method == "POST":
        return redirect(request.get_full_path())
    show = request.GET.get("show") if request.GET.get("show") in ("values", "entities") else "records"
    labels, records = current_labels(member.dataset), state.result["records"] if state.result else []
    if show == "records":
        labels.show(member, [record["row"] for record in records])
    return render_for(
        request,
        member,
        "discovery/peculiar.html",
        state=state,
        show=show,
        records=[(record, labels.of(record["row"])) for record in records],
        groupings=[column for column in member.dataset.columns.all() if column.kind != Kind.TEXT],
    )


@dataset_page(Can.BROWSE)
def rules(request: HttpRequest, member: Membership) -> HttpResponse:
    state = _started(request, member, Topic.RULES, serializers.RuleSettings)
    if request.method == "POST":
        return redirect(request.get_full_path())
    found = state.result["rules"] if state.result else []
    tabs = {key: (title, [rule for rule in found if belongs(rule)]) for key, (title, belongs) in RULE_TABS.items()}
    show = request.GET.get("show", "")
    show = show if show in tabs else next((key for key, (_, listed) in tabs.items() if listed), "association")
    return render_for(request, member, "discovery/rules.html", state=state, tabs=tabs, show=show, rules=tabs[show][1])


@dataset_page(Can.BROWSE)
def linked(request: HttpRequest, member: Membership) -> HttpResponse:
    state = state_of(member, Topic.LINKED)
    links = state.settings["links"] if state.settings else []
    if request.method == "POST":
        links = [link for at, link in enumerate(links) if str(at) != request.POST.get("remove")]
        if "left" in request.POST:
            ends = [part for side in ("left", "right") for part in request.POST.get(side, "").partition(":")[::2]]
            links.append(dict(zip(("dataset", "key", "other", "other_key"), ends, strict=True)))
        with showing_refusals(request):
            if links:
                start(member, Topic.LINKED, validated(serializers.LinkedSettings, {"links": links}))
            else:
                discard(member.analyses.filter(topic=Topic.LINKED))
        return redirect("linked-rules", member.dataset_id)
    datasets = {one.id: one for one in readable_datasets(member).prefetch_related("columns").order_by("name", "id")}
    joined = {member.dataset_id, *(link[side] for link in links for side in ("dataset", "other"))}
    keys = {one: sorted(one.columns.all(), key=lambda column: column.kind != Kind.ID) for one in datasets.values()}
    ours = [(dataset, columns) for dataset, columns in keys.items() if dataset.id in joined]
    others = [(dataset, columns) for dataset, columns in keys.items() if dataset.id not in joined]
    return render_for(
        request,
        member,
        "discovery/linked.html",
        state=state,
        links=[(datasets[link["dataset"]], link["key"], datasets[link["other"]], link["other_key"]) for link in links],
        joined=ours,
        others=others,
        suggested=_likely_keys(*([column for _, columns in side for column in columns] for side in (ours, others))),
    )


@dataset_page(Can.BROWSE)
def sequences(request: HttpRequest, member: Membership) -> HttpResponse:
    typed = None
    if request.method == "POST":
        typed = _fields(request) | {"patterns": _patterns(request.POST.get("patterns", ""))}
        with showing_refusals(request):
            start(member, Topic.PATTERNS, validated(serializers.PatternSettings, typed))
            discard(member.analyses.filter(topic=Topic.COUNT_COLUMNS).exclude(result=None, error=""))
            return redirect("sequences", member.dataset_id)
    state = state_of(member, Topic.PATTERNS)
    columns = [column for column in member.dataset.columns.all() if column.kind not in (Kind.NUMBER, Kind.DATE)]
    return render_for(
        request,
        member,
        "discovery/sequences.html",
        state=state,
        form=typed or state.settings or {},
        columns=_longest_first(member, columns),
        adding=state_of(member, Topic.COUNT_COLUMNS),
        most_columns=serializers.MOST_COUNT_COLUMNS,
    )


@require_POST
@dataset_page(Can.MANAGE)
def add_count_columns(request: HttpRequest, member: Membership) -> HttpResponse:
    with showing_refusals(request):
        searched = state_of(member, Topic.PATTERNS).settings or {}
        start(member, Topic.COUNT_COLUMNS, validated(serializers.CountColumnSettings, searched))
    return redirect("sequences", member.dataset_id)


@require_POST
@dataset_page(Can.BROWSE)
def ask(request: HttpRequest, member: Membership) -> HttpResponse:
    wish: Json = request.POST.dict()
    with suppress(KeyError, ValueError, RecursionError):
        wish["conditions"] = json.loads(wish["conditions"])
    with showing_refusals(request):
        ask_experts(member, **validated(serializers.QuestionWish, wish))
        messages.success(request, "Sent. The next expert to ask for a question gets this one.")
    back = request.POST.get("next", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
    return redirect(back) if is_ours else redirect("mined-rules", member.dataset_id)


def _started(request: HttpRequest, member: Membership, topic: Topic, wanted: type[Serializer]) -> State:
    """Start an analysis when its form is sent, and on the first visit, so that the page needs no click."""
    state = state_of(member, topic)
    if request.method == "POST" or state.status == "idle":
        with showing_refusals(request):
            return start(member, topic, validated(wanted, _fields(request)))
    return state


def _fields(request: HttpRequest) -> Json:
    fields: Json = {name: value for name, value in request.POST.items() if value}
    for name in fields.keys() & SHARES:
        with suppress(ValueError):
            fields[name] = round(float(fields[name]) / 100, 10)
    return fields


def _patterns(text: str) -> list[str]:
    return [pattern.strip() for pattern in re.split(r"[\r\n,;]+", text) if pattern.strip()]


def _likely_keys(ours: list[Column], others: list[Column]) -> tuple[Column, ...]:
    """Suggest a link: two id columns, of the same name if there are such."""
    pairs = product(*([column for column in side if column.kind == Kind.ID] for side in (ours, others)))
    return min(pairs, key=lambda pair: pair[0].name.casefold() != pair[1].name.casefold(), default=())


def _longest_first(member: Membership, columns: list[Column]) -> list[Column]:
    first = list(member.dataset.records.order_by("row").values_list("cells", flat=True)[:5])
    return sorted(columns, key=lambda column: -sum(len(cells[column.position]) for cells in first))
