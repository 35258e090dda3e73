from playwright.sync_api import expect

from tests.support import findings


def test_an_analyst_finds_records_and_rules_and_sends_one_to_the_experts(api, tab):
    visits = api.upload(findings.visits(), ["thyroid", "other"], name="Visits")
    api.settled(api.upload(findings.patients(), ["yes", "no"], name="Patients"))
    api.settled(visits)
    page = tab.page
    page.goto(f"/datasets/{visits}/peculiar/")
    expect(page.locator(".findings li").first).to_contain_text("TSH 478, where 99% are under")
    tab.press("Ask the experts")
    expect(page.get_by_text("Sent. The next expert")).to_be_visible()
    assert api.next_question(visits)["row"] == 7
    tab.look("peculiar")
    tab.press("Values", "link")
    tab.look("peculiar-values")

    page.get_by_role("link", name="Rules", exact=True).click()
    expect(page.locator(".exception")).to_contain_text("Except those where urgent is yes → stay is week")
    tab.look("rules")
    tab.press("Across tables", "link")
    page.get_by_label("names the same as").select_option(label="id in Patients")
    tab.press("Link")
    expect(page.locator(".findings li").first).to_contain_text("diagnosis is bipolar")
    tab.look("linked-rules")
    tab.press("Open in Patients", "link")
    expect(page.get_by_text("12 records").first).to_be_visible()


def test_patterns_are_counted_marked_and_added_as_columns(api, tab):
    data, file = {"name": "Genes", "labels": ["long", "short"]}, ("genes.fasta", findings.genes())
    genes = api.ok("POST", "datasets/", data=data, files={"file": file})["id"]
    api.settled(genes)
    page = tab.page
    page.goto(f"/datasets/{genes}/sequences/")
    page.get_by_label("Patterns").fill("CAG\nTATAWA")
    page.get_by_label("IUPAC").check()
    page.get_by_label("this many matches").fill("28")
    page.get_by_label("Clusters").fill("2")
    tab.press("Count")
    expect(page.locator("mark").filter(has_text="CAG" * 30)).to_have_count(1)
    tab.look("sequences")
    tab.press("Add the counts as columns")
    expect(page.get_by_text("Added CAG count, TATAWA count.")).to_be_visible()
    tab.press("Cluster 2", "link")
    expect(page.get_by_role("columnheader", name="CAG count")).to_be_visible()
