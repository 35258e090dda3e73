"""Findings in words and as JSON."""

import re
from typing import Any

from learners.rules import Rule, Vocabulary, describe
from mining.peculiarity.reasons import percent
from mining.rules.findings import Finding

Json = dict[str, Any]


def clause(rule: Rule, vocabulary: Vocabulary) -> str:
    """Return a rule's sentence without its subject: "TSH over 30", "sex is F"."""
    sentences = (describe(Rule((condition,)), vocabulary) for condition in rule.conditions)
    return " and ".join(re.sub("^Records (with |where )?", "", sentence) for sentence in sentences)


def figures(finding: Finding) -> Json:
    shares = {name: getattr(finding, name) for name in ("confidence", "elsewhere", "lift", "relevance")}
    others = "the rule’s other records" if finding.kind == "exception" else "the others"
    return {
        "kind": finding.kind,
        "when": finding.when.to_dicts(),
        "then": finding.then.to_dicts(),
        "total": finding.total,
        "covered": finding.covered,
        "hits": finding.hits,
        **{name: round(share, 4) for name, share in shares.items()},
        "counts": f"{finding.hits:,} of {finding.covered:,} ({percent(finding.confidence)}), "
        f"against {percent(finding.elsewhere)} of {others}",
    }


def finding_report(finding: Finding, vocabulary: Vocabulary, label: str | None, broken: Finding | None = None) -> Json:
    when, then = describe(finding.when, vocabulary), clause(finding.then, vocabulary)
    if broken:
        extra = Rule(tuple(c for c in finding.when.conditions if c not in broken.when.conditions))
        when = describe(extra, vocabulary).replace("Records", "Except those", 1)
    titles = (vocabulary[rule.conditions[0].column].title for rule in (finding.when, finding.then))
    return {
        **figures(finding),
        "when_text": when,
        "then_text": then,
        "text": f"{when} → {then}",
        "concludes_label": label in finding.then.columns,
        "relation": finding.relation.formula(*titles) if finding.relation else None,
        "exceptions": [finding_report(exception, vocabulary, label, finding) for exception in finding.exceptions],
    }
