"""The API refuses what it would otherwise pass over, and takes back the objects that it gave."""

import html
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from oracle_ui.datasets.models import Dataset
from tests.app.test_access import METHODS, routes, world  # noqa: F401
from tests.support.findings import visits
from tests.support.team import run_jobs


def table(name="table.csv"):
    return SimpleUploadedFile(name, b"a,b\n1,x\n2,y\n3,x\n")


def refusal(response):
    assert response.status_code == 400, response.content
    return response.json()["detail"]


def test_every_call_refuses_an_unknown_parameter_and_an_unknown_field(world, routes):  # noqa: F811
    admin = world.people["admin"]
    calls = [route for route in routes if route.name.startswith("api-") and route.name != "api-schema"]
    for route in calls:
        address = reverse(route.name, args=route.arguments)
        for method in (method for method in METHODS if getattr(route, method) is not None):
            assert "no parameter “colour”" in refusal(admin.generic(method, f"{address}?colour=red")), route.name
            if method == "get":
                continue
            if (route.name, method) == ("api-columns", "post"):
                response = admin.post(address, [{"name": "age", "colour": "red"}])
            else:
                response = getattr(admin, method)(address, {"colour": "red"}, format="multipart")
            assert "no field “colour”" in refusal(response), route.name


def test_a_misspelled_filter_exports_nothing_and_is_told_the_right_names(labeled):
    detail = refusal(labeled.admin.get(f"{labeled.api}export.csv?lable=other"))
    assert "“lable”" in detail
    assert " label," in detail


def test_a_repeated_part_or_parameter_is_refused_unless_it_is_a_list(labeled):
    admin = labeled.admin
    two_files = {"file": [table("first.csv"), table("second.csv")], "labels": ["yes", "no"]}
    assert "“file” takes one value" in refusal(admin.post("/api/datasets/", two_files, format="multipart"))
    assert "“label” takes one value" in refusal(admin.get(f"{labeled.api}records/?label=other&label=osteoarthritis"))
    assert Dataset.objects.count() == 1
    indexed = {"file": table(), "labels[0]": "yes", "labels[1]": "no"}
    assert admin.post("/api/datasets/", indexed, format="multipart").json()["label_counts"] == {"yes": 0, "no": 0}


def test_an_unknown_field_is_found_at_any_depth(clinic):
    admin = clinic.admin
    assert "“cost”" in refusal(admin.patch(f"{clinic.api}decisions/", {"labels": [{"name": "other", "cost": 5}]}))
    upload = {"file": table(), "labels": ["yes", "no"], "columns": json.dumps([{"name": "a", "missing": ["9"]}])}
    assert "“missing”" in refusal(admin.post("/api/datasets/", upload, format="multipart"))
    assert "half of a character" in refusal(admin.patch(clinic.api, '{"\\ud800": 1}', content_type="application/json"))


def test_a_field_that_can_only_be_read_is_refused_by_itself(clinic):
    address = f"{clinic.api}labels/{clinic.dataset.labels.first().id}/"
    assert "“known_rate”" in refusal(clinic.admin.patch(address, {"name": "arthritis", "known_rate": 0.3}))


def test_an_empty_body_is_welcome_where_none_is_needed(clinic):
    assert clinic.admin.generic("get", f"{clinic.api}records/", "{}", "application/json").status_code == 200


def test_an_object_can_be_sent_back_as_it_was_read(labeled, expert):
    admin, api = labeled.admin, labeled.api
    labeled.answer(person=expert)
    labels = admin.ok("get", f"{api}labels/")
    assert admin.ok("patch", f"{api}labels/{labels[1]['id']}/", labels[1] | {"name": "rest"})["name"] == "rest"
    admin.ok("patch", f"{api}decisions/", {"labels": [labels[0] | {"miss_cost": 2}]})
    admin.ok("post", f"{api}columns/", admin.ok("get", f"{api}columns/"))
    member = admin.ok("get", f"{api}members/")[1]
    assert admin.ok("put", f"{api}members/{member['id']}/", member | {"role": "admin"})["role"] == "admin"
    seat = admin.ok("get", f"{api}agreement/")["experts"][0]
    admin.ok("put", f"{api}experts/{seat['id']}/", seat)
    answer = admin.ok("get", f"{api}answers/")["results"][-1]
    assert admin.ok("put", f"/api/answers/{answer['id']}/", answer | {"share": "usually"})["share"] == "usually"
    admin.ok("post", f"{api}answers/", labeled.records()[5] | {"label": "rest"})
    question = labeled.question()
    admin.ok("post", f"/api/questions/{question['id']}/answer/", question | {"share": "usually"})


def test_a_dataset_that_is_sent_back_changes_what_was_changed_in_it(clinic):
    dataset = clinic.status()
    dataset["name"] = "Knees"
    dataset["settings"]["check_rate"] = 0.2
    changed = clinic.admin.ok("patch", clinic.api, dataset)
    assert (changed["name"], changed["settings"]["check_rate"]) == ("Knees", 0.2)


def test_what_an_analysis_found_can_be_sent_on_as_it_is(admin):
    team = admin.upload(visits())

    def analysis(call, settings):
        admin.ok("post", f"{team.api}{call}/", settings)
        run_jobs()
        return admin.ok("get", f"{team.api}{call}/")

    peculiar = analysis("peculiar", {})["result"]
    patterns = analysis("patterns", {"column": "drug", "patterns": ["a"], "min_count": 1})
    for found in (peculiar["records"][0], peculiar["values"][0]["values"][0], patterns["result"]["records"][0]):
        admin.ok("post", f"{team.api}ask-experts/", found)
    admin.ok("post", f"{team.api}count-columns/", patterns["settings"])
    admin.ok("post", f"{team.api}erase/", peculiar["entities"][0] | {"expected": 4})


@pytest.mark.parametrize("view", ["", "?label=other&page_size=10&sort=-confidence&show=1&show=2&after=3"])
def test_every_download_that_a_view_of_the_records_leads_to_works(labeled, view):
    def links(address, leading_to):
        return map(html.unescape, re.findall(rf'href="({leading_to}[^"]*)"', labeled.admin.get(address).text))

    labeled.release()
    *_, export_page = links(f"{labeled.pages}records/{view}", f"{labeled.pages}export/")
    downloads = [*links(export_page, "/api/"), *links(f"{labeled.pages}releases/", "/api/")]
    assert len(downloads) >= 6
    assert {labeled.admin.get(address).status_code for address in downloads} == {200}
