"""What the Rules page, its API and `agq rules` all show."""

from collections.abc import Callable
from heapq import nlargest

import numpy as np
import pandas as pd

from learners.rules import Condition, Rule, Values, Vocabulary, describe, vocabulary_of
from learners.tables import Kind, kind_of
from learners.tables.errors import quoted
from mining.itemsets import TooManyItemsets, pack, search
from mining.peculiarity.columns import Levels, columns_of
from mining.rules.common import common_rules
from mining.rules.findings import Finding, MiningError, Thresholds
from mining.rules.items import thirds_of
from mining.rules.rare import peculiarity_rules
from mining.rules.sentences import Json, finding_report


def mine_rules(
    frame: pd.DataFrame,
    thresholds: Thresholds | None = None,
    *,
    label: str | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> list[Finding]:
    """Return association rules, with their exceptions inside them, and then peculiarity rules; the strongest first.

    The column `label` is never a condition. Rules that conclude it come first, and count only labeled records.
    """
    thresholds = thresholds or Thresholds()
    if label is not None and label not in frame.columns:
        raise MiningError(f"There is no column {quoted(label)}.")
    kinds = {name: kind_of(cells) for name, cells in frame.items()}
    frame = frame[[name for name, kind in kinds.items() if kind not in (Kind.TEXT, Kind.ID) or name == label]]
    # A sample may look like another kind of column than the whole does, and codes compare faster than text.
    frame = frame.astype({name: "category" for name in frame if kinds[name] == Kind.CATEGORY or name == label})
    rare = peculiarity_rules(frame, thresholds, label)
    progress(0.2)
    unlabeled = frame if label is None else frame.drop(columns=label)
    known = [finding for finding in rare if label not in finding.then.columns]
    common = common_rules(unlabeled, thresholds, known=known, progress=lambda done: progress(0.2 + 0.6 * done))
    if label is not None:
        known = [finding for finding in rare if label in finding.then.columns]
        common = common_rules(frame[frame[label].notna()], thresholds, label=label, known=known) + common
    return common + rare


def rules_report(
    frame: pd.DataFrame,
    thresholds: Thresholds | None = None,
    *,
    label: str | None = None,
    vocabulary: Vocabulary | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> Json:
    findings = mine_rules(frame, thresholds, label=label, progress=progress)
    vocabulary = vocabulary or vocabulary_of(frame if label is None else frame.astype({label: "category"}))
    return {"rows": len(frame), "rules": [finding_report(finding, vocabulary, label) for finding in findings]}


def itemset_report(frame: pd.DataFrame, support: float, *, max_length: int | None = None, top: int = 30) -> Json:
    """Count the combinations of values that `support` of the records hold, and list the `top` commonest."""
    least = Thresholds(support).support * len(frame) * (1 - 1e-12)
    items: list[Condition] = []
    for column in columns_of(frame):
        if isinstance(column, Levels):
            items += [Values(column.name, (column.levels[code],)) for code in np.flatnonzero(column.counts >= least)]
        else:
            items += thirds_of(column)
    covers = np.array([pack(item.test(frame[item.column])) for item in items], np.uint64, ndmin=2)
    try:
        batches = list(search(covers, least, max_length=max_length))
    except TooManyItemsets as error:
        raise MiningError(str(error)) from None
    best = ((int(counts[at]), sets[at]) for sets, counts in batches for at in np.argsort(-counts, kind="stable")[:top])
    vocabulary, itemsets = vocabulary_of(frame), []
    for records, numbers in nlargest(top, best, key=lambda entry: (entry[0], -len(entry[1]))):
        rule = Rule(tuple(items[number] for number in numbers))
        itemsets.append({"conditions": rule.to_dicts(), "text": describe(rule, vocabulary), "records": records})
    return {"rows": len(frame), "count": sum(len(counts) for _, counts in batches), "itemsets": itemsets}
