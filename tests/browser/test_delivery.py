"""When the server is away, slow or failing, the expert sees it, and the waiting answer is kept."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import PHONE
from tests.support.clinic import LABELS, knee_clinic

ANSWERS = "**/api/questions/*/answer/"


def fail_with(page, status, address=ANSWERS):
    """Return the list that collects the requests."""
    requests = []

    def fail(route):
        requests.append(route.request)
        route.fulfill(status=status, body="<h1>Error</h1>")

    page.route(address, fail)
    return requests


@pytest.mark.parametrize("status", [502, 503, 504])
def test_passing_trouble_is_retried_and_shows_on_a_phone(bench, status):
    bench.page.set_viewport_size(PHONE)
    fail_with(bench.page, status)
    bench.press("2")
    expect(bench.page.get_by_role("alert")).to_contain_text("unavailable")
    expect(bench.page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    bench.page.unroute_all(behavior="wait")
    assert bench.given(1)[0]["share"] == "rarely"
    expect(bench.page.get_by_role("alert")).to_be_hidden()


@pytest.mark.parametrize(("status", "choice", "stored"), [(500, "Try again", 1), (200, "Discard it", 0)])
def test_a_failure_or_a_strange_reply_is_not_retried_until_the_expert_says_so(tab, bench, status, choice, stored):
    requests = fail_with(bench.page, status)
    bench.press("2")
    expect(bench.page.get_by_role("alert")).to_contain_text("The server failed")
    tab.look("server-failed")
    bench.page.wait_for_timeout(600)  # a retry would have come by now
    assert len(requests) == 1
    bench.page.unroute_all(behavior="wait")
    tab.press(choice)
    bench.given(stored)
    bench.page.reload()
    bench.given(stored)


def test_a_failure_to_give_the_next_question_is_told_apart_from_a_lost_answer(tab, bench):
    fail_with(bench.page, 500, "**/datasets/*/answer/")
    bench.press("2")
    expect(bench.page.get_by_role("alert")).to_contain_text("failed to give the next question")
    expect(bench.page.locator("#saved")).to_contain_text("Saved")
    bench.page.unroute_all(behavior="wait")
    tab.press("Try again")
    bench.given(1)


def test_a_server_that_hangs_is_reported_and_no_earlier_saved_shows_meanwhile(tab, api, clinic):
    page, held = tab.page, []
    page.goto(f"/datasets/{clinic[0]}/spot-check/")
    tab.read_card()
    page.keyboard.press("a")
    tab.read_card()
    page.route(ANSWERS, lambda route: held.append(route))
    page.keyboard.press("b")
    expect(page.get_by_role("alert")).to_contain_text("slow to respond")
    expect(page.locator("#saved")).to_be_hidden()
    page.keyboard.press("a")
    expect(page.locator("#ignored")).to_contain_text("wasn't finished")
    held[-1].continue_()
    expect(page.locator("#saved")).to_contain_text("other")
    assert [answer["label"] for answer in api.answers(clinic[0])] == ["other", "osteoarthritis"]


def test_closing_the_tab_asks_first_and_the_answer_waits_for_a_page_of_its_own_dataset(tab, api, bench):
    elsewhere = api.upload(knee_clinic(30)[0], LABELS)
    api.settled(elsewhere)
    bench.page.route(ANSWERS, lambda route: route.abort())
    bench.press("2")
    expect(bench.page.get_by_role("alert")).to_contain_text("can't be reached")
    with bench.page.expect_event("close"), bench.page.expect_event("dialog") as prompt:
        bench.page.close(run_before_unload=True)
    assert prompt.value.type == "beforeunload"

    page = bench.page.context.new_page()
    page.goto(f"/datasets/{elsewhere}/answer/")
    page.locator("[data-card]").wait_for()
    expect(page.locator("#saved")).to_be_hidden()
    assert api.answers(bench.at) == []
    page.goto(f"/datasets/{bench.at}/history/")
    expect(page.get_by_role("listitem")).to_contain_text("rarely")
    assert [answer["share"] for answer in api.answers(bench.at)] == ["rarely"]


def test_a_share_is_not_sent_for_conditions_that_were_never_read_back(bench):
    bench.press("d")
    bench.page.get_by_role("button", name="Add a condition").click()
    bench.page.locator("[data-drop]").first.wait_for()
    bench.page.route("**/group/reading/", lambda route: route.abort())
    bench.page.locator("[data-drop]").first.click()
    bench.page.get_by_role("button", name="Usually").click()
    expect(bench.page.locator("#ignored")).to_contain_text("answered nothing")
    bench.page.unroute_all(behavior="wait")
    expect(bench.page.get_by_role("alert")).to_be_hidden()
    bench.given(0)
