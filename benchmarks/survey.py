"""Error, coverage, requests and speed of surveys, on the set-ups of docs/surveys.md.

    python -m benchmarks.survey {accuracy,ceiling,order,tenth,speed,datasette,interfaces} DATA_FOLDER [--seeds N]

The folder holds adult.csv and mushroom.csv, and for `accuracy` hypothyroid.csv.
"""

import argparse
import itertools
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy as np
import pandas as pd

from learners import Rule, read_table
from mining.deep_web import Form, FrameSource, Method, Survey, bins, estimate_supports
from mining.deep_web.form import Query, rule_of
from mining.deep_web.sources.declarations import read_declarations
from mining.deep_web.sources.opening import open_source

CUTS = {"age": [25, 35, 50], "hours-per-week": [34, 40]}
SET_UPS = {
    "census 1": ("adult", ["sex", "marital-status", "age"], ["income", "relationship", "hours-per-week"]),
    "census 2": ("adult", ["education", "sex"], ["income", "occupation", "hours-per-week"]),
    "mushroom": ("mushroom", ["odor", "habitat"], ["class", "gill-size", "bruises?"]),
    "thyroid": ("hypothyroid", ["referral source", "sex", "TSH measured"], ["T3 measured", "TT4 measured", "psych"]),
    "many cells": ("adult", ["education", "occupation", "marital-status", "age"], ["income", "relationship"]),
}
FIRST_SEED = 1000  # the method's constants were chosen on lower seeds


class SetUp:
    """A table behind a form, with its true supports. It is a source that costs next to no time."""

    def __init__(self, table: pd.DataFrame, inputs: list[str], outputs: list[str]) -> None:
        self.table, self.outputs = table[inputs + outputs], outputs
        self.cuts = {name: CUTS[name] for name in outputs if name in CUTS}
        self.items = self.table.astype(object).where(self.table.notna(), None)
        for name in CUTS.keys() & self.table.keys():
            self.items[name] = np.array(bins(CUTS[name]), object)[np.searchsorted(CUTS[name], self.table[name])]
        self.inputs = {name: sorted(set(self.items[name]), key=str) for name in inputs}
        self.cells = defaultdict(list)
        for cell, record in zip(self.items[inputs].itertuples(index=False), self.table.to_dict("records"), strict=True):
            self.cells[tuple(cell)].append(record)

    def count(self, query: Query) -> int:
        return len(self.cells.get(tuple(query.values()), ()))

    def fetch(self, query: Query, offset: int, limit: int) -> list[dict[str, Any]]:
        return self.cells[tuple(query.values())][offset : offset + limit]

    def supports(self, least: float, lengths: range) -> dict[Rule, float]:
        """Return the true supports of the itemsets that hold an output, since all others are counted exactly."""
        found = {}
        for length in lengths:
            for names in itertools.combinations(self.items, length):
                if set(names) & set(self.outputs):
                    for values, count in (
                        pd.Series(self.items[list(names)].itertuples(index=False)).value_counts().items()
                    ):
                        if count / len(self.table) >= least:
                            found[rule_of(dict(zip(names, values, strict=True)))] = count / len(self.table)
        return found

    def trials(self, rules: list[Rule], budget: int, seeds: int, **options: Any) -> tuple[np.ndarray, str]:
        """Return seeds × rules × (support, low, high), and the mean requests."""
        figures, fetches = [], []
        for seed in range(FIRST_SEED, FIRST_SEED + seeds):
            found = estimate_supports(self, self.inputs, self.outputs, budget, seed, cuts=self.cuts, **options)
            figures.append([(one.support, one.low, one.high) for one in found.measure(rules)])
            fetches.append(found.fetch_requests)
        return np.array(figures), f"{found.count_requests} + {np.mean(fetches):.0f}"


def set_ups(folder: Path, names: list[str]) -> Iterator[tuple[str, SetUp]]:
    for name in names:
        file, inputs, outputs = SET_UPS[name]
        yield name, SetUp(pd.read_csv(folder / f"{file}.csv"), inputs, outputs)


def covered(figures: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return (figures[..., 1] - 1e-12 <= truth) & (truth <= figures[..., 2] + 1e-12)


def gain_row(set_up: SetUp, seeds: int, budget: int = 1000, **options: Any) -> str:
    """Random sampling's error is known exactly, so only ours is measured."""
    values, itemsets = set_up.supports(0, range(1, 2)), set_up.supports(0.05, range(2, 4))
    truth = np.array([*values.values(), *itemsets.values()])
    figures, requests = set_up.trials([*values, *itemsets], budget, seeds, **options)
    single, size = truth[: len(values)], len(set_up.table)
    errors = ((figures[:, : len(values), 0] - single) ** 2).sum(axis=1)
    gain = (single @ (1 - single)) / budget * (size - budget) / (size - 1) / errors.mean()
    inside = covered(figures, truth)
    return (
        f"{gain:.2f} ± {gain * errors.std() / errors.mean() / seeds**0.5:.2f} | "
        f"{inside[:, : len(values)].mean():.1%} | {inside[:, len(values) :].mean():.1%} | {requests} |"
    )


def accuracy(folder: Path, options: argparse.Namespace) -> None:
    print("| set-up | method | gain | values covered | itemsets covered | requests |")
    for name, set_up in set_ups(folder, options.set_up or list(SET_UPS)):
        for method in options.method or Method:
            print(f"| {name} | {method} | {gain_row(set_up, options.seeds, method=method)}", flush=True)


def ceiling(folder: Path, options: argparse.Namespace) -> None:
    """The gains of fixed allotments, from the whole table and with replacement."""
    print("| set-up | proportional | Neyman |")
    for name, set_up in set_ups(folder, options.set_up or list(SET_UPS)):
        codes = set_up.items.apply(lambda column: pd.factorize(column)[0])
        cells = [cell for _, cell in codes.groupby(list(set_up.inputs))]
        whole, *within = (
            sum(1 - (part[output].value_counts(normalize=True) ** 2).sum() for output in set_up.outputs)
            for part in (codes, *cells)
        )
        shares = np.array([len(cell) for cell in cells]) / len(codes)
        print(f"| {name} | {whole / (shares @ within):.2f} | {whole / (shares @ np.sqrt(within)) ** 2:.2f} |")


def order(folder: Path, options: argparse.Namespace) -> None:
    file, inputs, outputs = SET_UPS["census 2"]
    table = pd.read_csv(folder / f"{file}.csv")
    drift = (table["income"] == ">50K") + np.random.default_rng(0).normal(0, 1.6, len(table))
    orders = {"sorted by outputs": table.sort_values(outputs), "drifting": table.iloc[np.argsort(drift)]}
    print("| order | max_run | gain | values covered | itemsets covered | requests |")
    for (name, ordered), run in itertools.product(orders.items(), (25, 1)):
        print(f"| {name} | {run} | {gain_row(SetUp(ordered, inputs, outputs), options.seeds, max_run=run)}", flush=True)


def tenth(folder: Path, options: argparse.Namespace) -> None:
    print("| set-up | itemsets | mean relative error | covered | requests |")
    for name, set_up in set_ups(folder, ["census 1", "census 2"]):
        supports = set_up.supports(0.1, range(1, 7))
        truth = np.array(list(supports.values()))
        figures, requests = set_up.trials(list(supports), len(set_up.table) // 10, options.seeds)
        error = (abs(figures[..., 0] - truth) / truth).mean()
        print(f"| {name} | {len(truth)} | {error:.2%} | {covered(figures, truth).mean():.1%} | {requests} |")


class Grid:
    """A generated source of a million records or more, whose cells differ in size and in their outputs."""

    def count(self, query: Query) -> int:
        return 20 + hash(tuple(query.values())) % 200

    def fetch(self, query: Query, offset: int, limit: int) -> list[dict[str, Any]]:
        draws = [hash((*query.values(), at)) // 7 for at in range(offset, offset + limit)]
        return [{"x": f"v{draw % (2 + query['a'] % 5)}", "y": f"v{draw // 64 % 3}", "z": draw % 997} for draw in draws]


def speed(folder: Path, options: argparse.Namespace) -> None:
    print("| cells | records | CPU a query, replanning included | longest replanning | itemsets at 0.01 |")
    for last, budget in [(1, 1000), (1, 10_000), (10, 10_000)]:
        survey = Survey(Form({"a": range(100), "b": range(100), "c": range(last)}, ["x", "y", "z"]))
        spent, before = [], time.process_time()
        for reply in survey.run(Grid(), budget):
            if reply.kind == "fetch":
                spent.append(time.process_time() - before)
            if reply.kind != "plan":
                before = time.process_time()
        found = survey.estimate().frequent_itemsets(0.01)
        print(
            f"| {survey.form.size:,} | {budget:,} | {np.mean(spent) * 1e3:.2f} ms | {max(spent) * 1e3:.0f} ms | "
            f"{len(found)} in {time.process_time() - before:.2f} s |"
        )


def over_datasette(folder: Path, options: argparse.Namespace) -> None:
    from tests.support.census import datasette

    table = pd.read_csv(folder / "adult.csv")
    with tempfile.TemporaryDirectory() as scratch, datasette(table, scratch) as address:
        (file := Path(scratch) / "sources.toml").write_text(f"""[census]{address}
            limits.requests_per_second = 1000
            outputs = ["income", "relationship", "hours-per-week"]
            cuts.hours-per-week = {CUTS["hours-per-week"]}
            inputs.sex.values = {sorted(set(table["sex"]))}
            inputs.marital-status.values = {sorted(set(table["marital-status"]))}
            inputs.age = {{ cuts = {CUTS["age"]}, gt = "age__gt", lte = "age__lte" }}
        """)
        declared, start = read_declarations(file)["census"], time.perf_counter()
        survey = Survey(declared.form(), seed=FIRST_SEED)
        with open_source(declared) as source:
            requests = sum(reply.kind != "plan" for reply in survey.run(source, 1000))
    found = [one for one in survey.estimate().frequent_itemsets(0.1) if one.low < one.high]
    truth = np.array([one.rule.matches(table).mean() for one in found])
    figures = np.array([(one.support, one.low, one.high) for one in found])
    print(
        f"{requests} requests in {time.perf_counter() - start:.1f} s; {len(found)} estimated itemsets, mean relative "
        f"error {(abs(figures[:, 0] - truth) / truth).mean():.1%}, {covered(figures, truth).mean():.0%} covered"
    )


def interfaces(folder: Path, options: argparse.Namespace) -> None:
    """Wall-clock times of a rehearsal on the census table, so that no source's pace is in them."""
    from tests.support.install import Install
    from tests.support.services import wait_for

    file, (_, inputs, outputs) = (folder / "adult.csv").resolve(), SET_UPS["census 1"]
    flags = [*(f"--input={name}" for name in inputs), *(f"--output={name}" for name in outputs)]

    def in_python(budget: int) -> None:
        source = FrameSource(read_table(file))
        survey = Survey(source.form(inputs, outputs))
        list(survey.run(source, budget))
        survey.estimate().frequent_itemsets()

    def by_command(budget: int) -> None:
        site.agq("survey", file, *flags, f"--budget={budget}")

    def by_api(budget: int) -> None:
        body = {"dataset": dataset, "inputs": inputs, "outputs": outputs, "budget": budget}
        at = f"surveys/{api.ok('POST', 'surveys/', json=body)['id']}/"
        wait_for(lambda: api.ok("GET", at)["status"] == "finished", 120, every=0.1)

    with tempfile.TemporaryDirectory() as scratch, Install(Path(scratch) / "home") as site:
        api = site.admin()
        api.settled(dataset := api.upload(file.read_bytes(), ["yes", "no"]))
        print("| interface | 1,000 records | 10,000 records |")
        for name, call in {"Python": in_python, "command": by_command, "API": by_api}.items():
            call(10)
            print(f"| {name} |", *(f"{timeit(partial(call, budget), number=1):.2f} s |" for budget in (1000, 10_000)))


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "order": order, "tenth": tenth, "speed": speed, "datasette": over_datasette}
    parts |= {"ceiling": ceiling, "interfaces": interfaces}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--set-up", action="append", choices=SET_UPS)
    parser.add_argument("--method", action="append", choices=list(Method))
    arguments = parser.parse_args()
    parts[arguments.part](arguments.folder, arguments)
