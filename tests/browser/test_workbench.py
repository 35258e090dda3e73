import pytest
from playwright.sync_api import expect

from tests.support.browsing import PASSWORD

RULE = "aged 50-65 with moderate or severe knee pian -> osteoarthritis"


def test_undo_brings_the_question_back_and_a_guessed_percentage_answers_it(tab, bench):
    first = bench.sentence.inner_text()
    bench.press("4")
    bench.given(1)
    bench.press("u")
    bench.given(0)
    assert bench.sentence.inner_text() == first
    for key in "egp":
        bench.press(key)
    expect(bench.page.locator("[data-panel=examples] table")).to_be_visible()
    bench.page.get_by_label("Out of 100").fill("35")
    tab.look("examples")
    bench.page.get_by_label("Out of 100").press("Enter")
    [answer] = bench.given(1)
    assert (answer["share"], answer["guess"]) == (0.35, True)


def test_an_expert_sharpens_a_question_and_sees_the_count_follow(tab, bench, clinic):
    bench.press("d")
    bench.page.get_by_role("button", name="Add a condition").wait_for()
    while (drops := bench.page.locator("[data-drop]")).count():
        drops.first.click()
    bench.page.get_by_label("Column of a further").select_option("age")
    tab.press("Add a condition")
    bench.page.get_by_label("Lower bound of age").fill("70")
    old = (clinic[1].table["age"] >= 70).sum()
    expect(bench.page.locator("[data-reading]")).to_contain_text(f"{old} records")
    tab.look("sharpen")
    bench.press("Escape")
    bench.press("5")
    [answer] = bench.given(1)
    assert (answer["conditions"], answer["matches"]) == ([{"column": "age", "gte": 70}], old)


def test_a_double_click_and_a_second_tab_answer_once(bench):
    other = bench.page.context.new_page()
    other.goto(bench.page.url)
    other.locator("[data-share]").first.wait_for()
    bench.page.get_by_role("button", name="Usually").dblclick(delay=60)
    bench.given(1)
    other.get_by_role("button", name="Rarely").click()
    expect(other.get_by_role("alert")).to_contain_text("already has a different answer")
    assert bench.given(1)[0]["share"] == "usually"


@pytest.mark.parametrize("arrives", [False, True], ids=["request lost", "reply lost"])
def test_a_dropped_connection_loses_and_doubles_nothing(bench, arrives):
    def drop(route):
        if arrives:
            route.fetch()
        route.abort()

    bench.page.route("**/api/questions/*/answer/", drop)
    bench.press("2")
    expect(bench.page.get_by_role("alert")).to_contain_text("can't be reached")
    bench.page.unroute_all(behavior="wait")
    assert bench.given(1)[0]["share"] == "rarely"


def test_an_answer_outlasts_an_expired_session(tab, bench):
    bench.page.context.clear_cookies(name="sessionid")
    bench.press("5")
    bench.page.get_by_label("Username").fill("admin")
    bench.page.get_by_label("Password").fill(PASSWORD)
    tab.look("sign-in")
    tab.press("Sign in")
    assert bench.given(1)[0]["share"] == "almost_always"


def test_a_rule_in_words_is_read_back_before_it_counts_and_can_be_changed(tab, api, clinic):
    at, page = clinic[0], tab.page
    page.goto(f"/datasets/{at}/rule/?text=shoe size over 40")
    expect(page.get_by_role("alert").filter(has_text="shoe")).to_be_visible()
    page.get_by_label("The group, in words").fill(RULE)
    page.keyboard.press("Enter")
    expect(page.locator("#sentence")).to_have_text("Records aged 50–65 with moderate or severe knee pain")
    expect(page.get_by_text("was read as")).to_contain_text("pian")
    tab.look("state-rule")
    assert api.answers(at) == []
    page.keyboard.press("5")
    page.wait_for_url("**/rule/")
    expect(page.locator("#effect")).to_contain_text("400 records a first label")

    tab.press("History", "link")
    tab.press("Change", "link")
    tab.press("Usually")
    page.wait_for_url("**/history/")
    expect(page.locator("#saved")).to_contain_text("usually")
    tab.look("history")
    assert [answer["share"] for answer in api.answers(at)] == ["usually"]


def test_a_reviewed_record_takes_the_experts_label(tab, api, clinic):
    at, page = clinic[0], tab.page
    api.answer(*clinic, 3)
    api.settled(at)
    page.goto(f"/datasets/{at}/review/")
    tab.look("review")
    page.keyboard.press("b")
    expect(page.locator("#saved")).to_contain_text("other")
    record = api.ok("GET", f"datasets/{at}/records/{api.answers(at)[0]['row']}/")
    assert (record["label"], record["source"]) == ("other", "expert")
    tab.read_card()
    with page.expect_navigation():
        page.keyboard.press("u")
    assert len(api.answers(at)) == 3
