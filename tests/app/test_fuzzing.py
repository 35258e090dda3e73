"""Whatever is sent, the reply is a refusal or a result, never a server error. All draws are seeded."""

import json
from itertools import product
from urllib.parse import quote

import pytest
import schemathesis
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings

from oracle_ui.accounts.services import create_token
from tests.support.team import run_jobs

EXAMPLES = settings(
    max_examples=8, derandomize=True, deadline=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)
ODD = ["", "\x00", "\ud800", "-1", "9" * 30, "1e999", "nan", "²", "[[", '[{"column": "age", "in": ["\\u0000"]}]']
PAGE_PARAMETERS = {
    "records/": ["q", "label", "conditions", "subset", "sort", "after", "show", "column=1&operator=over&value"],
    "export/": ["q"],
    "review/": ["after"],
    "history/": ["page"],
    "quality/": ["by"],
    "rule/": ["text"],
}
ODD_CONDITIONS = [
    {"column": column, test: value}
    for column in ("age", "knee pain", "\x00")
    for test, value in [("in", ["\x00"]), ("not_in", ["\ud800"]), ("contains", "\x00"), ("gte", 10**40), ("lt", "x")]
]


@pytest.fixture
def real(labeled):
    """Ids that exist, so that calls get past a 404."""
    ids = {
        "dataset_id": labeled.dataset.id,
        "answer_id": labeled.answer()[0]["id"],
        "question_id": labeled.question()["id"],
        "label_id": labeled.dataset.labels.first().id,
        "member_id": labeled.dataset.members.get().id,
        "release_id": labeled.release()["id"],
    }
    run_jobs()
    return ids


@pytest.fixture
def application(real):
    """As with Django's own client, the end of a request must not end the test's transaction."""
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


def test_no_call_that_the_schema_describes_or_forbids_gives_a_server_error(labeled, real, application):
    headers = {"Authorization": f"Token {create_token(labeled.admin.user, 'fuzzing')}"}
    schema = schemathesis.openapi.from_wsgi("/api/schema/", application, headers=headers)
    failures, statuses = set(), set()

    def try_out(case):
        case.path_parameters = {name: real.get(name, value) for name, value in (case.path_parameters or {}).items()}
        with transaction.atomic():
            response = case.call(headers=headers)
            transaction.set_rollback(True)
        statuses.add(response.status_code)
        if response.status_code >= 500:
            failures.add(f"{case.operation.label} {case.query} {case.body!r:.300}")

    for operation in (found.ok() for found in schema.get_all_operations()):
        valid, invalid = (operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)
        EXAMPLES(given(valid | invalid)(try_out))()
    assert failures == set()
    assert statuses >= {200, 201, 400}  # so the calls got past the door


def test_odd_parameters_in_a_pages_address_give_no_server_error(labeled):
    for page, names in PAGE_PARAMETERS.items():
        for name, value in product(names, ODD):
            query = f"{name}={quote(value, errors='surrogatepass')}"
            assert labeled.admin.get(f"{labeled.pages}{page}?{query}").status_code < 500, query


def test_odd_conditions_are_refused_or_stored_and_never_break_a_job(labeled):
    for condition in ODD_CONDITIONS:
        body = json.dumps({"conditions": [condition], "label": "other", "share": "usually"})
        assert labeled.admin.post(f"{labeled.api}answers/", body, content_type="application/json").status_code < 500
    assert labeled.status()["labels_current"]
