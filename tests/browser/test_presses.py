"""Every stored answer is one that the expert meant."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browsing import PHONE

# In the page, so that the second press falls on the new card however slow the test's own process is.
PRESS_AGAIN_ON_THE_NEXT_CARD = """key => {
  const main = document.querySelector("main");
  const press = () => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  new MutationObserver((_, observer) => {
    if (main.dataset.busy === "true") return;
    observer.disconnect();
    press();
  }).observe(main, { attributeFilter: ["data-busy"] });
}"""
PRESS_AS_THE_PAGE_LOADS = """addEventListener("DOMContentLoaded", () => {
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "%s", bubbles: true }));
})"""


def press_twice(tab, key):
    tab.read_card()
    tab.page.evaluate(PRESS_AGAIN_ON_THE_NEXT_CARD, key)
    tab.page.keyboard.press(key)
    expect(tab.page.locator("#ignored")).to_contain_text("ignored")


def open_page(tab, dataset_id, address):
    tab.page.goto(f"/datasets/{dataset_id}/{address}")
    tab.read_card()


def check_records(tab, count):
    for _ in range(count):
        tab.page.keyboard.press("a")
        tab.read_card()


@pytest.mark.parametrize(
    ("address", "key", "stored"), [("spot-check/", "a", "answers/"), ("same-kind/", "y", "pair-answers/")]
)
def test_a_double_press_answers_once_and_says_so_and_the_next_press_counts(tab, api, clinic, address, key, stored):
    open_page(tab, clinic[0], address)
    for _ in range(3):
        press_twice(tab, key)
    tab.look(f"double-press-{key}")
    tab.read_card()
    tab.page.keyboard.press(key)
    tab.read_card()
    expect(tab.page.locator("#ignored")).to_be_hidden()
    assert len(api.ok("GET", f"datasets/{clinic[0]}/{stored}")["results"]) == 4


@pytest.mark.parametrize(("key", "answers"), [("a", 4), ("0", 3)])
def test_a_double_press_in_review_leaves_the_next_record_alone(tab, api, clinic, key, answers):
    api.answer(*clinic, 3)
    api.settled(clinic[0])
    open_page(tab, clinic[0], "review/")
    tab.page.add_init_script(PRESS_AS_THE_PAGE_LOADS % key)
    tab.page.keyboard.press(key)
    expect(tab.page.locator("#ignored")).to_contain_text("double press")
    assert len(api.answers(clinic[0])) == answers


def test_a_double_click_or_press_on_undo_undoes_one_step(tab, api, clinic):
    open_page(tab, clinic[0], "spot-check/")
    check_records(tab, 4)
    tab.page.get_by_role("button", name="Undo").dblclick(delay=100)
    tab.read_card()
    assert len(api.answers(clinic[0])) == 3
    press_twice(tab, "u")
    assert len(api.answers(clinic[0])) == 2


def test_undo_needs_no_pause_after_an_answer(tab, api, clinic):
    open_page(tab, clinic[0], "spot-check/")
    tab.page.evaluate(PRESS_AGAIN_ON_THE_NEXT_CARD, "u")
    tab.page.keyboard.press("a")
    expect(tab.page.locator("#saved")).to_contain_text("Undone")
    assert api.answers(clinic[0]) == []


def test_a_number_never_chooses_a_label_and_a_labels_letter_outlasts_a_merge(tab, api, clinic):
    at, page = clinic[0], tab.page
    gout, _ = (api.ok("POST", f"datasets/{at}/labels/", json={"name": name}) for name in ("gout", "lupus"))
    open_page(tab, at, "spot-check/")
    page.keyboard.press("1")
    expect(page.locator("#ignored")).to_contain_text("letter")
    tab.look("many-labels")
    api.ok("POST", f"datasets/{at}/labels/{gout['id']}/merge/", json={"into": "other"})
    for _ in ("on the card from before the merge", "on the next"):
        page.keyboard.press("f")
        tab.read_card()
    assert [answer["label"] for answer in api.answers(at)] == ["lupus", "lupus"]


@pytest.mark.parametrize(
    ("address", "key"), [("spot-check/", "c"), ("records/3/", "c"), ("rule/?text=aged over 60 -> gout", "4")]
)
def test_a_card_answers_for_the_label_that_it_shows_though_another_has_taken_its_name(tab, api, clinic, address, key):
    at = clinic[0]
    gout = api.ok("POST", f"datasets/{at}/labels/", json={"name": "gout"})
    open_page(tab, at, address)
    api.ok("PATCH", f"datasets/{at}/labels/{gout['id']}/", json={"name": "crystals"})
    api.ok("POST", f"datasets/{at}/labels/", json={"name": "gout"})
    tab.page.keyboard.press(key)
    expect(tab.page.locator("#saved")).to_contain_text("crystals")
    assert [answer["label"] for answer in api.answers(at)] == ["crystals"]


def test_undo_outlasts_a_reload_and_in_an_older_tab_leaves_a_newer_answer(tab, api, bench):
    bench.press("4")
    [first] = bench.given(1)
    bench.page.reload()
    expect(bench.page.locator("#saved")).to_contain_text("usually")
    api.ok("POST", f"answers/{first['id']}/undo/")
    question = api.next_question(bench.at)
    api.ok("POST", f"questions/{question['id']}/answer/", json={"label": "other", "share": "rarely"})
    tab.read_card()
    bench.press("u")
    expect(bench.page.locator("#saved")).to_have_text(re.compile("Already undone: .*usually.* is now: .*rarely other"))
    assert bench.given(1)[0]["share"] == "rarely"
    expect(bench.page.get_by_role("button", name="Undo")).to_be_hidden()


def test_undo_in_the_history_brings_back_the_answer_before_the_change(tab, api, clinic):
    at, page = clinic[0], tab.page
    api.ok("POST", f"datasets/{at}/answers/", json={"text": "aged over 60 -> other", "share": "rarely"})
    open_page(tab, at, "history/")
    tab.press("Change", "link")
    tab.read_card()
    tab.press("Usually")
    page.wait_for_url("**/history/")
    page.reload()
    tab.read_card()
    tab.press("Undo")
    expect(page.get_by_role("listitem")).to_contain_text("rarely")
    expect(page.locator("#saved")).to_have_text(re.compile("Undone: .*usually other.* is now: .*rarely other"))
    tab.look("undone")
    assert [answer["share"] for answer in api.answers(at)] == ["rarely"]


def test_a_withdrawn_expert_sees_that_a_spot_check_does_not_count(tab, api, clinic):
    open_page(tab, clinic[0], "spot-check/")
    user_id = tab.page.locator("body").get_attribute("data-user")
    api.ok("PUT", f"datasets/{clinic[0]}/experts/{user_id}/", json={"withdrawn": True})
    tab.page.keyboard.press("a")
    expect(tab.page.locator("#told.warning")).to_contain_text("doesn't count")
    tab.look("withdrawn")


@pytest.mark.parametrize("address", ["spot-check/", "review/"])
def test_on_a_phone_the_next_card_starts_at_its_top_and_saved_is_in_view(tab, api, address):
    header = ",".join(f"finding {column}" for column in range(40))
    rows = [",".join(str((row * column) % 7) for column in range(1, 41)) for row in range(30)]
    at = api.upload("\n".join([header, *rows]).encode(), ["yes", "no"])
    api.settled(at)
    api.ok("POST", f"datasets/{at}/answers/", json={"conditions": [], "label": "yes", "share": "usually"})
    api.settled(at)
    page = tab.page
    page.set_viewport_size(PHONE)
    open_page(tab, at, address)
    first = page.locator("#sentence").inner_text()
    expect(page.get_by_role("button", name="yes")).not_to_be_in_viewport()
    tab.press("yes")
    expect(page.locator("#sentence")).not_to_have_text(first)
    tab.read_card()
    expect(page.locator("#sentence")).to_be_in_viewport()
    expect(page.locator("#saved")).to_be_in_viewport(ratio=1)
