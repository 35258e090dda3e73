"""Every route × every method × every kind of person."""

import pkgutil
import re
from copy import deepcopy
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver, resolve, reverse
from rest_framework.test import APIClient

from tests.app import routes as tables
from tests.support.team import Person

METHODS = ("get", "post", "put", "patch", "delete")
PRIVATE = re.compile(r"patient id|\bK00\d{3}\b")  # whole words, or a random token would hold one now and then


@pytest.fixture
def world(labeled, expert, analyst):
    outsider = Person("outsider", admin=True)
    outsider.upload("a,b\n1,x\n2,y\n3,x\n")
    people = {"admin": labeled.admin, "expert": expert, "analyst": analyst, "outsider": outsider, "nobody": APIClient()}
    return SimpleNamespace(team=labeled, people=people)


@pytest.fixture
def routes(world):
    modules = [import_module(f"{tables.__name__}.{found.name}") for found in pkgutil.iter_modules(tables.__path__)]
    return [route for module in modules for route in module.routes(world)]


def names_in(patterns):
    for pattern in patterns:
        yield from names_in(pattern.url_patterns) if isinstance(pattern, URLResolver) else [pattern.name]


def try_out(person, method, address):
    """Make a call and undo whatever it did."""
    cookies = deepcopy(person.cookies)
    with transaction.atomic():
        response = getattr(person, method)(address, format="multipart")
        body = response.getvalue().decode(errors="replace")
        transaction.set_rollback(True)
    person.cookies = cookies
    return response, body


def is_turned_away(response):
    return response.status_code in (401, 403, 404) or response.get("Location", "").startswith("/sign-in/?next=")


def test_every_route_and_every_api_method_is_listed(routes):
    assert sorted(route.name for route in routes) == sorted(names_in(get_resolver().url_patterns))
    for route in routes:
        if view := getattr(resolve(reverse(route.name, args=route.arguments)).func, "cls", None):
            offered = [method for method in METHODS if hasattr(view, method)]
            assert offered == [method for method in METHODS if getattr(route, method) is not None], route.name


def test_each_route_lets_in_just_the_listed_people_and_shows_experts_nothing_private(world, routes):
    wrong = []
    for route in routes:
        for method in (method for method in METHODS if getattr(route, method) is not None):
            for name, person in world.people.items():
                response, body = try_out(person, method, reverse(route.name, args=route.arguments))
                leaks = name not in tables.BROWSING and bool(PRIVATE.search(body))
                if is_turned_away(response) == (name in getattr(route, method)) or leaks:
                    wrong.append((route.name, method, name, response.status_code, leaks))
    assert wrong == []


def test_a_dataset_of_others_looks_like_one_that_does_not_exist(world):
    theirs, none = (world.people["outsider"].get(address) for address in (world.team.api, "/api/datasets/999999/"))
    assert (theirs.status_code, theirs.content) == (none.status_code, none.content)
    assert "Clinic" not in world.people["outsider"].get("/").text


def test_pages_carry_a_strict_content_security_policy_and_stay_out_of_caches(clinic):
    response = clinic.admin.get(clinic.pages)
    assert "default-src 'none'" in response["Content-Security-Policy"]
    assert "unsafe" not in response["Content-Security-Policy"]
    assert "no-store" in response["Cache-Control"]
