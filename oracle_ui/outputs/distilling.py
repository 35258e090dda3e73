"""A short decision list that imitates the model. It is a finding, so only jobs come here."""

from typing import Any

import numpy as np
import pandas as pd

from learners.tables import Kind, typed_frame
from mining.decision_lists import decision_list
from oracle_ui.datasets.columns import LISTED_KINDS
from oracle_ui.datasets.models import Column
from oracle_ui.datasets.store import Pool, sample_positions
from oracle_ui.labeling.setup import Setup
from oracle_ui.records.labels import NO_LABEL
from oracle_ui.records.relabeling import current_array


def decision_lines(setup: Setup, _: int) -> dict[str, Any]:
    """Return the list with label positions, so that renaming a label doesn't outdate it."""
    given = current_array(setup.dataset)["model"][setup.pool.rows]
    if (given == NO_LABEL).all():
        return {}
    frame, drawn = setup.pool.frame(setup.used_columns), sample_positions(len(given))
    found = decision_list(frame.iloc[drawn], given[drawn])
    named = {name for rule, _ in found.lines for name in rule.columns}
    return {
        "lines": [[rule.to_dicts(), position] for rule, position in found.lines],
        "otherwise": found.otherwise,
        "agreement": float(np.mean(found.predict(frame) == given)),
        "records": len(given),
        "storage": [[one.name, _storage(setup.pool, one)] for one in setup.used_columns if one.name in named],
    }


def _storage(pool: Pool, column: Column) -> dict[str, Any]:
    """Say how the cells as typed differ from their values: by other spellings, or by numbers that mean missing."""
    if column.kind in LISTED_KINDS:
        typed = pool.text(column).group_by(column.name).aggregate([])
        values = typed_frame(typed, [column.format])[column.name]
        spellings = pd.Series(typed[0].to_pylist()).groupby(values, observed=True).agg(sorted)
        return {"spellings": spellings.to_dict()}
    codes = pd.Series(column.format.missing_codes, dtype="str")
    if column.kind == Kind.DATE:
        return {"missing_codes": pd.to_datetime(codes, errors="coerce", format="mixed").dropna().astype(str).tolist()}
    return {"missing_codes": pd.to_numeric(codes, errors="coerce").dropna().tolist()}
