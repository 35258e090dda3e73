"""A short decision list that imitates the model. It is a finding, so only jobs come here."""

from dataclasses import asdict
from typing import Any

import pandas as pd
import pyarrow as pa

from learners.rules.sql import Storage
from learners.tables import Kind, typed_frame
from learners.tables.values import NOTATIONS
from mining.decision_lists import imitate
from oracle_ui.datasets.columns import LISTED_KINDS
from oracle_ui.datasets.models import Column
from oracle_ui.datasets.store import Pool
from oracle_ui.labeling.setup import Setup
from oracle_ui.records.labels import NO_LABEL
from oracle_ui.records.relabeling import current_array

MOST_HINTS = 100


def decision_lines(setup: Setup, _: int) -> dict[str, Any]:
    """Return the list with label positions, so that renaming a label doesn't outdate it."""
    entries = current_array(setup.dataset)[setup.pool.rows]
    if (entries["model"] == NO_LABEL).all():
        return {}
    hints = [answer.rule for answer in setup.answers_in_force() if answer.row is None][-MOST_HINTS:]
    found = imitate(setup.pool.frame(setup.used_columns), entries["model"], entries["confidence"], hints)
    named = {name for rule, _ in found.rules.lines for name in rule.columns}
    return {
        "lines": [[rule.to_dicts(), position] for rule, position in found.rules.lines],
        "otherwise": found.rules.otherwise,
        "agreement": found.agreement,
        "records": len(entries),
        "labels": [asdict(fidelity) for fidelity in found.labels],
        "storage": [[one.name, asdict(_storage(setup.pool, one))] for one in setup.used_columns if one.name in named],
    }


def _storage(pool: Pool, column: Column) -> Storage:
    """Say how the cells as typed differ from their values: by other spellings, or by codes that mean missing."""
    if column.kind in LISTED_KINDS:
        distinct = pool.text(column).group_by(column.name, use_threads=False).aggregate([])
        values = typed_frame(distinct, [column.format])[column.name]
        typed = pd.Series(distinct[0].to_pylist())
        spellings = typed.groupby(values, observed=True).agg(sorted).to_dict()
        return Storage(column.kind, sorted(typed[values.isna()]), spellings)
    if column.kind not in NOTATIONS:
        return Storage(column.kind, column.format.missing_codes)
    notation = NOTATIONS[column.kind]
    convention = column.format.convention or notation.CONVENTIONS[0]
    codes = pd.Series(notation.parse(pa.array(column.format.missing_codes, pa.string()), convention)).dropna()
    if column.kind == Kind.DATE:
        return Storage(column.kind, [str(code.date()) for code in codes])
    return Storage(column.kind, codes.tolist(), is_yes_or_no=column.term.values == (0, 1))
