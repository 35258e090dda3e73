import threading

from playwright.sync_api import expect

from tests.support.census import SearchServer, answering, census


def test_an_admin_watches_a_survey_imports_its_sample_and_rehearses(tab, site, clinic):
    page, looked = tab.page, threading.Event()
    page.goto("/")
    tab.press("Surveys", "link")
    expect(page.get_by_role("heading", name="No source is declared")).to_be_visible()

    with SearchServer(census(2000)) as server:
        limits = "{ requests_per_second = 1000, reply_seconds = 300 }"
        declared = server.declaration(title='"People (synthetic)"', max_results="600", limits=limits)
        (site.home / "sources.toml").write_text(declared)
        pause, refusal = answering(429, Retry_After=3), answering(403)
        server.faults = [None] * 70 + [pause, lambda handler: looked.wait(300) and refusal(handler)]
        page.reload()
        page.get_by_label("Records to fetch").fill("300")
        tab.press("Start the survey")
        expect(page.locator("#running .funnel")).to_be_visible()
        expect(page.locator("#findings-so-far")).to_contain_text("income is <=50K")
        page.route("**/surveys/*/", lambda route: route.abort())  # the page holds still while it is looked at
        tab.look("survey-running")
        page.unroute_all()
        looked.set()
        expect(page.get_by_role("alert")).to_contain_text("Check its credentials")
        page.get_by_text("cut short").click()
        tab.look("survey-failed")
        tab.press("Go on")
        expect(page.get_by_text("finished")).to_be_visible()
    tab.press("Pairs", "link")
    expect(page.locator("li.itemset").first).to_contain_text(" and ")
    tab.press("Import as a dataset")
    expect(page.get_by_text("A weighted sample of 2,000 records")).to_be_visible()

    page.goto(f"/surveys/?dataset={clinic[0]}")
    page.get_by_role("group", name="The form searches by").get_by_label("age").check()
    page.get_by_role("group", name="Learn about").get_by_label("knee pain").check()
    page.locator("#rehearse").get_by_label("Records to fetch").fill("100")
    tab.look("surveys")
    tab.press("Start the rehearsal")
    expect(page.get_by_text("finished")).to_be_visible()
    tab.look("survey-rehearsal")
    tab.press("Delete")
    expect(page.get_by_role("row")).to_have_count(2)
