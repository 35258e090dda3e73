"""Every step through the API, the pages, the commands and Python, on generated tables. A simulated expert answers.

python -m benchmarks.speed [--sizes 10000x15 …] [--stacks sqlite postgresql python] [--every-page]
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks import harness
from benchmarks.harness import as_csv, duration, fetch, rounds_of_answering, seconds, spread
from learners import Learner, read_table
from learners.simulation import CountingExpert
from tests.support.clinic import LABELS
from tests.support.install import Api, Install
from tests.support.services import program

SIZES = ["10000x15", "100000x15", "1000000x15", "20000x300"]
BY_LABEL, BY_VALUE = "records/?label=osteoarthritis", "records/?q=knee pain is severe"
PAGES = [
    *("", "answer/", "rule/?text=aged 50-65 with severe knee pain", "review/", "history/", "records/", BY_LABEL),
    *(BY_VALUE, "records/?sort=column:bmi", "records/?sort=confidence", "records/?q=bmi over 30&max_confidence=0.8"),
    *("records/7/", "records/7/why/", "quality/", "quality/?by=region", "decisions/", "export/", "sql/", "releases/"),
    *("agreement/", "labels/", "columns/", "data/", "people/", "audit/", "settings/"),
    *("labels/{label}/profile/", "releases/{release}/", "releases/{release}/compare/"),
]
CALLS = [
    *("", "columns/", "answers/", "records/", BY_LABEL, BY_VALUE, "records/7/", "records/7/why/", "review/"),
    *("quality/", "quality/?by=region", "dashboard/", "agreement/", "rulebook.txt", "model.agq", "sql/", "audit/"),
    *("labels/{label}/profile/", "releases/{release}/compare/"),
]
KEY_TO_NEXT_QUESTION = """() => new Promise((resolve) => {
  const start = performance.now();
  new MutationObserver(() => document.querySelector("[data-card]") && requestAnimationFrame(
    () => resolve((performance.now() - start) / 1000))).observe(document.getElementById("desk"), {childList: true});
  const key = document.querySelector(".choices button:nth-child(2)").dataset.key;
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
})"""


def through_the_server(stack, table, simulated, every_page):
    content = as_csv(table)
    with harness.running(stack) as (install, admin):
        start = time.perf_counter()
        admin.next_question(at := admin.upload(content, LABELS))
        figures = {"import, until the first question": duration(time.perf_counter() - start)}
        figures |= answering(admin, at, simulated)
        session = harness.signed_in(admin)
        figures |= browsing(install, admin, session, at, every_page)
        figures |= exporting(admin, at, table)
        figures |= answering_beside_bulk_work(install, admin, at, simulated, content)
        figures["key press to next question, Chromium"] = spread(key_presses(install, session, at))
        figures["agq backup"] = duration(seconds(install.agq, "backup", install.home / "backup"))
        return figures | {"largest process": f"{max(harness.megabytes(install)):.0f} MB"}


def answering(admin, at, simulated):
    def until_current():
        admin.answer(at, simulated)
        return seconds(admin.settled, at, every=0.02)

    lags = [until_current() for _ in range(10)]
    figures = {
        "labels current after the first answer": duration(lags[0]),
        "and after each of the next 9": spread(lags[1:]),
    }
    for name, pause in (("a second apart", 1), ("back to back", 0)):
        figures[f"answer and next question, {name}"] = spread(rounds_of_answering(admin, at, simulated, 20, pause))
    admin.answer(at, simulated, 5, kind="spot_check")
    admin.settled(at)
    return figures


def browsing(install, admin, session, at, every_page):
    """The first visit fills caches and starts jobs, so it is timed apart."""
    ids = {"label": admin.ok("GET", f"datasets/{at}/labels/")[0]["id"]}
    ids["release"] = admin.ok("POST", f"datasets/{at}/releases/", json={"name": "first"})["id"]
    figures = {}
    for kind, client, root, paths in (
        ("page", session, install.url, PAGES),
        ("call", admin, f"{install.url}/api", CALLS),
    ):
        addresses = {path: f"{root}/datasets/{at}/{path.format(**ids)}" for path in paths}
        first = {path: seconds(fetch, client, address) for path, address in addresses.items()}
        time.sleep(5)
        later = {path: np.median([seconds(fetch, client, one) for _ in range(5)]) for path, one in addresses.items()}
        for path in paths if every_page else (BY_LABEL, BY_VALUE):
            figures[f"{kind} `{path}`"] = duration(later[path]) + every_page * f", first {duration(first[path])}"
        for name, times in ((f"slowest of {len(paths)} {kind}s", later), (f"slowest {kind}, first visit", first)):
            figures[name] = f"{duration(max(times.values()))} `{max(times, key=times.get).partition('?')[0]}`"
    return figures


def exporting(admin, at, table):
    formats = ("csv", "parquet", "xlsx")
    figures = {f"export {one}": duration(seconds(fetch, admin, f"datasets/{at}/export.{one}")) for one in formats}
    start = time.perf_counter()
    admin.ok("POST", f"datasets/{at}/records/", files={"file": ("more.csv", as_csv(table[:1000]))})
    admin.settled(at, every=0.02)
    return figures | {"append and label 1,000 records": duration(time.perf_counter() - start)}


def answering_beside_bulk_work(install, admin, at, simulated, content):
    other, figures = Api(install.url, admin.token), {}
    work = {
        "an import": lambda: other.settled(other.upload(content, LABELS), every=0.5),
        "exports": lambda: [fetch(other, f"datasets/{at}/export.csv") for _ in range(4)],
    }
    for name, action in work.items():
        with ThreadPoolExecutor() as background:
            task = background.submit(action)
            times = rounds_of_answering(admin, at, Cautious(simulated), 20, until=task.done)
            task.result()
        figures[f"answer and next question, during {name}"] = spread(times)
    return figures


class Cautious:
    """Appended records repeat the first ones, so a question about one is answered from its twin."""

    def __init__(self, simulated):
        self.simulated = simulated

    def verdict(self, question):
        row = question["row"] and question["row"] % len(self.simulated.truth)
        return self.simulated.verdict(question | {"row": row})


def key_presses(install, session, at):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        page.context.add_cookies(
            [{"name": one.name, "value": one.value, "url": install.url} for one in session.cookies]
        )
        page.goto(f"{install.url}/datasets/{at}/answer/")
        page.locator("[data-card]").wait_for()
        return [time.sleep(1) or page.evaluate(KEY_TO_NEXT_QUESTION) for _ in range(15)]


def without_a_server(table, simulated):
    with tempfile.TemporaryDirectory() as folder:
        file, model, commands = Path(folder, "table.csv"), Path(folder, "model.agq"), Install(Path(folder, "home"))
        file.write_bytes(as_csv(table))
        figures, pool = {"read_table": duration(seconds(read_table, file))}, read_table(file)
        start = time.perf_counter()
        question = (learner := Learner(pool, LABELS)).ask()
        figures["Learner and first ask"] = duration(time.perf_counter() - start)
        expert, times = CountingExpert(pool, simulated.truth, LABELS), []
        for _ in range(30):
            answer, start = expert(question), time.perf_counter()
            learner.tell(question, answer)
            question = learner.ask()
            times.append(time.perf_counter() - start)
        figures |= {"tell and ask": spread(times), "predict all": duration(seconds(learner.predict, pool))}
        model.write_bytes(learner.model().to_bytes())
        figures["agq inspect"] = duration(seconds(commands.agq, "inspect", file))
        return figures | {"agq predict": duration(seconds(commands.agq, "predict", model, file))}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=SIZES)
    parser.add_argument("--stacks", nargs="+", default=[*harness.STACKS, "python"])
    parser.add_argument("--every-page", action="store_true")
    options = parser.parse_args()
    for stack in options.stacks:
        columns = {}
        for size in options.sizes:
            generated = harness.patients(*map(int, size.split("x")))
            if stack == "python":
                columns[size] = without_a_server(*generated)
            else:
                columns[size] = through_the_server(stack, *generated, options.every_page)
        print(f"\n{stack}\n")
        harness.print_table(columns)
