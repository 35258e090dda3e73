import re

from playwright.sync_api import expect


def test_an_expert_compares_records_and_names_groups_and_an_analyst_finds_more(tab, clinic):
    (dataset_id, simulated), page = clinic, tab.page
    page.goto(f"/datasets/{dataset_id}/groups/")
    expect(page.get_by_role("heading", name=re.compile(r"\d groups in 400 records"))).to_be_visible()
    page.get_by_label("How many").select_option("3")
    tab.press("Regroup")
    expect(page.get_by_role("heading", name="3 groups in 400 records")).to_be_visible()

    tab.page.get_by_role("main").get_by_role("link", name="Same kind?").click()
    for given in range(6):
        expect(page.locator("#answered")).to_contain_text(f"compared {given} ")
        rows = [int(row) for row in re.findall(r"\d+", page.locator(".pair thead").inner_text())]
        tab.read_card()
        page.keyboard.press("y" if simulated.truth[rows[0]] == simulated.truth[rows[1]] else "n")
    expect(page.locator("#answered")).to_contain_text("compared 6 ")
    tab.look("same-kind")
    tab.read_card()
    tab.press("Can't say")
    expect(page.locator("#saved")).to_have_text("Skipped.")
    for given in (6, 5):
        tab.read_card()
        page.keyboard.press("u")
        expect(page.locator("#saved")).to_contain_text("Undone: ")
        expect(page.locator("#answered")).to_contain_text(f"compared {given} ")
    expect(page.locator(".pair thead")).to_contain_text(f"Record {rows[0]}")

    for first, second, verdict in [(1, 2, "The same kind"), (2, 3, "The same kind"), (1, 3, "Different kinds")]:
        page.goto(f"/datasets/{dataset_id}/same-kind/{first}/{second}/")
        tab.press(verdict)
    expect(page.get_by_role("heading", name="Answers that contradict each other")).to_be_visible()

    tab.press("Name group 1", "link")
    page.get_by_label("What do you call such records?").fill("worn knee")
    page.get_by_label("Usually").check()
    tab.look("name-group")
    tab.press("Name the group")
    expect(page.get_by_role("heading", name="Group 1 worn knee")).to_be_visible()
    tab.look("groups")
    tab.press("Take back")
    expect(page.get_by_role("heading", name="Answers that contradict each other")).to_have_count(0)
    tab.press("Browse its records", "link")
    expect(page.get_by_role("link", name="Group 1")).to_be_visible()

    tab.press("More like these", "link")
    tab.press("Yes, record")
    expect(page.get_by_role("link", name="Browse or export the best")).to_be_visible()
    tab.look("more-like-these")
