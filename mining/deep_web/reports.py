"""A survey's findings as plain JSON, for the command, the page and the API."""

from collections.abc import Iterable
from typing import Any

from learners.rules import Rule, Vocabulary, describe
from mining.deep_web.estimates import Estimate, Itemset


def report_of(
    estimate: Estimate, itemsets: Iterable[Itemset], vocabulary: Vocabulary, most_cells: int | None = None
) -> dict[str, Any]:
    def worded(rule: Rule) -> dict[str, Any]:
        return {"text": describe(rule, vocabulary), "conditions": rule.to_dicts()}

    return {
        "population": estimate.population,
        "fetched": estimate.fetched,
        "count_requests": estimate.count_requests,
        "fetch_requests": estimate.fetch_requests,
        "warning": estimate.bias_warning,
        "biased_cells": [
            {**worded(cell.rule), "records": cell.records, "reach": cell.reach}
            for cell in estimate.biased_cells[:most_cells]
        ],
        "itemsets": [
            {**worded(rule), "support": support, "low": low, "high": high, "biased": biased}
            for rule, support, low, high, biased in itemsets
        ],
    }
