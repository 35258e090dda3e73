"""Mined rules: association, exception and peculiarity rules, within one table and across linked ones."""

from mining.rules.findings import Finding, MiningError, Thresholds
from mining.rules.linked import Link, linked_report
from mining.rules.report import itemset_report, mine_rules, rules_report

__all__ = [
    "Finding",
    "Link",
    "MiningError",
    "Thresholds",
    "itemset_report",
    "linked_report",
    "mine_rules",
    "rules_report",
]
