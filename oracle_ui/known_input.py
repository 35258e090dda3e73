"""A request to the API may hold only what the OpenAPI schema lists for its call.

A serializer passes over a name that it doesn't know, and keeps the last of a repeated one, so a misspelled filter would
export every record. A view needs nothing for this check but the `extend_schema` that documents it.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, NoReturn

from django.utils.datastructures import MultiValueDict
from drf_spectacular.settings import spectacular_settings
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.settings import api_settings

from learners.tables.errors import quoted
from oracle_ui.errors import InvalidInput
from oracle_ui.storable_text import check_text

if TYPE_CHECKING:  # the REST framework loads this module while its own views are being imported
    from rest_framework.views import APIView

Schema = Mapping[str, Any]

CSRF_FIELD = "csrfmiddlewaretoken"
INDEXED = re.compile(r"(\w+)\[\d+\].*")  # a form may write a list as labels[0], labels[1]

# An export takes the parameters of the list of records, and gives every page.
EXPORTS = ("api-export", "api-release-export")

# The schema leaves the settings and the result of an analysis open. These objects in them are also valid input.
OBJECTS_OF_ANALYSES = (
    {"row", "score", "reasons"},
    {"row", "matches", "coverage", "length", "cluster", "excerpt"},
    {"conditions", "entity", "score", "records", "record"},
    {"conditions", "text", "records", "factor"},
    {"column", "patterns", "iupac", "both_strands", "min_count", "min_coverage", "clusters"},
)


class OnlyKnownInput(BasePermission):
    """A permission, because that is the one step which every view takes between authentication and its own work."""

    def has_permission(self, request: Request, view: "APIView") -> bool:
        match = request.resolver_match
        method = "get" if request.method == "HEAD" else str(request.method).lower()
        if match is None or (call := _api().calls.get((match.func, method))) is None:
            return True  # OPTIONS, or a method that the view is about to refuse
        parameters = {one["name"]: one["schema"] for one in call.get("parameters", []) if one["in"] == "query"}
        if match.url_name in EXPORTS:
            parameters.setdefault("page_size", {})
        check_text([request.path, request.query_params])
        _check_form(request.query_params, parameters, "parameter")
        _check_body(request, call)
        return True


def check_objects(objects: Any, serializer: type) -> None:
    """Check a list that came as JSON text inside a form, against the serializer of its items."""
    check_text(objects)
    _check_json(objects, {"items": _api().components[f"{serializer.__name__}Request"]})


def load_schema() -> None:
    """Call this before serving: the schema's library fails if two threads are the first to use it."""
    _api()


@dataclass(frozen=True)
class _Api:
    calls: dict[tuple[Callable[..., Any], str], Schema]  # by view function and method
    components: dict[str, Schema]
    given_objects: list[set[str]]  # the fields of each kind of object that a program may send back


@cache
def _api() -> _Api:
    generator = spectacular_settings.DEFAULT_GENERATOR_CLASS()
    document = generator.get_schema(public=True)
    components = document["components"]["schemas"]
    calls = {}
    given_objects = list(OBJECTS_OF_ANALYSES)
    for path, _, method, view_function in generator.endpoints:
        if path not in document["paths"]:
            continue
        call = document["paths"][path][method.lower()]
        calls[view_function, method.lower()] = call
        for fields in _objects_in(call["responses"], components):
            if (method == "GET" or "id" in fields) and fields not in given_objects:
                given_objects.append(fields)
    return _Api(calls, components, given_objects)


def _objects_in(part: Any, components: Mapping[str, Schema]) -> Iterator[set[str]]:
    """Yield the fields of each object that a part of the schema refers to, at any depth."""
    if isinstance(part, list):
        for inner in part:
            yield from _objects_in(inner, components)
    elif isinstance(part, dict) and "$ref" in part:
        component = _resolved(part, components)
        yield set(component.get("properties", ()))
        yield from _objects_in(component, components)
    elif isinstance(part, dict):
        yield from _objects_in(list(part.values()), components)


def _resolved(schema: Schema, components: Mapping[str, Schema]) -> Schema:
    if "allOf" in schema:  # how a reference gets a description
        schema = schema["allOf"][0]
    return components[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _check_body(request: Request, call: Schema) -> None:
    schema: Schema = {"properties": {}}
    if "requestBody" in call:
        first_format = next(iter(call["requestBody"]["content"].values()))
        schema = _resolved(first_format["schema"], _api().components)
    else:  # an empty body is welcome in any format, also where the address otherwise takes a file
        request.parsers = [parser() for parser in api_settings.DEFAULT_PARSER_CLASSES]
    check_text(request.data)
    if not isinstance(request.data, MultiValueDict):
        _check_json(request.data, schema)
    elif "properties" in schema:
        _check_form(request.data, schema["properties"], "field")


def _check_form(form: MultiValueDict[str, Any], known: Mapping[str, Schema], noun: str) -> None:
    lists = {name for name, schema in known.items() if schema.get("type") == "array"}
    passed_over = {CSRF_FIELD, *_sent_back(form, known)}
    for name, values in form.lists():
        indexed = INDEXED.fullmatch(name)
        if name in lists or name in passed_over or (indexed and indexed[1] in lists):
            continue
        if name not in known:
            _refuse(name, known, noun)
        if len(values) > 1:
            raise InvalidInput(f"The {noun} “{name}” takes one value, but was given {len(values)}.")


def _check_json(value: Any, schema: Schema) -> None:
    """Check names only. A value of the wrong type is for the serializer to refuse."""
    schema = _resolved(schema, _api().components)
    if isinstance(value, list) and "items" in schema:
        for item in value:
            _check_json(item, schema["items"])
    elif isinstance(value, dict) and "properties" in schema and "additionalProperties" not in schema:
        known = schema["properties"]
        passed_over = _sent_back(value, known)
        for name, inner in value.items():
            if name in known:
                _check_json(inner, known[name])
            elif name not in passed_over:
                _refuse(name, known, "field")


def _sent_back(given: Collection[str], known: Collection[str]) -> set[str]:
    """Return the fields that are only there because one of the API's own objects is sent back whole."""
    passed_over: set[str] = set()
    for fields in _api().given_objects:
        if fields.issubset(given) and not fields.isdisjoint(known):
            passed_over |= fields.difference(known)
    return passed_over


def _refuse(name: str, known: Collection[str], noun: str) -> NoReturn:
    raise InvalidInput(f"This call has no {noun} {quoted(name)}. It takes {', '.join(known) or 'none'}.")
